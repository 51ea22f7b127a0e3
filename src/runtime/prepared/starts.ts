/** The starts of programs that the shim can allow by itself. */
import { basename } from 'node:path';
import type { Origin, ShellRequest } from '../../analysis/call.ts';
import type { Step } from '../../analysis/step.ts';
import { attempt } from '../../base/errors.ts';
import { readStart } from '../../base/files.ts';
import { realPath } from '../../base/real-path.ts';
import { findProgram } from '../../base/search-path.ts';
import { clearedSteps } from '../../policy/assess/cleared.ts';
import type { Verdict } from '../../policy/verdict.ts';
import { textOf } from '../../shell/words.ts';
import type { ClearedStart, RunPlan } from '../plan.ts';

const MOST_STEPS = 32;
const VERSION = /^[\d.]*$/;
/** Words that no shell expands, whatever its options. */
const LONE_COMMAND = /^[\w.-]+(?: +(?:[\w./:,@%+-][\w./:,@%+=-]*|'[^']*'|"[^"$`\\!]*"))*$/;
/** `--handover`, the shell, its flags and its script. */
const HANDOVER_ARGUMENTS = 4;
const ELF = '\x7fELF';

export function clearedStarts(verdict: Verdict, origin: Origin): ClearedStart[] {
  return clearedSteps(verdict)
    .slice(0, MOST_STEPS)
    .flatMap((step) => startsOf(step, origin));
}

/**
 * bash and zsh become a script's last program. Where that is all of it, this plan spares the second shell. It holds only
 * where the program's name leads to this plan's `shell`.
 */
export function withoutShell(
  plan: RunPlan,
  call: Origin & ShellRequest,
  cleared: readonly ClearedStart[],
): RunPlan | undefined {
  const [name = '', ...args] = cleared[0]?.argv ?? [];
  const isLone = LONE_COMMAND.test(call.command) && call.command.split(' ', 1)[0] === name;
  const path = isLone ? findProgram(name, call.env, call.cwd) : undefined;
  // Only a shell knows what to do with a script that has no interpreter.
  if (!path || attempt(() => readStart(path, ELF.length).toString('latin1')) !== ELF) return undefined;
  const settings = { ...plan.settings, LICTOR_ENTERED: undefined, LICTOR_PATH: undefined, _: path };
  return { ...plan, shell: path, name, leading: args, skipped: HANDOVER_ARGUMENTS, settings };
}

function startsOf({ program, args, command }: Step, { env, cwd }: Origin): ClearedStart[] {
  const found = findProgram(program, env, cwd);
  const path = found && realPath(found);
  const name = basename(path ?? '');
  // The gate also goes by the name of the file that a link leads to.
  if (!path || !name.startsWith(program) || !VERSION.test(name.slice(program.length))) return [];
  const argv = [program, ...args.map((word) => textOf(word) ?? '')];
  return (command?.scope.folders ?? [])
    .flatMap((folder) => textOf(folder) ?? [])
    .map((folder) => ({ cwd: folder, path, argv }));
}
