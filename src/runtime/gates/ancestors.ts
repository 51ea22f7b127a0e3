import { resolve } from 'node:path';
import type { Ancestor, Origin } from '../../analysis/call.ts';
import { findProgram } from '../../base/search-path.ts';
import type { GateContext } from '../plan.ts';
import { folderOf, type Process, programOf } from '../processes.ts';

const WRAPPER = /(^|\/)lictor-sh(\.cjs)?$/;
const SHELL_WITH_TEXT = /^\S*sh( -\S+)* -\w*c\w* /;

/** The processes that may vouch for a program as their own step. What the system does not tell is taken from that program. */
export function ancestorsOf(line: readonly Process[], started: Origin, { isSupervised }: GateContext): Ancestor[] {
  // What stands above a wrapper is no part of its call.
  const call = line.slice(line.findLastIndex(({ argv }) => argv.slice(0, 2).some((word) => WRAPPER.test(word))) + 1);
  return (isSupervised ? belowTheAgent(call) : call).map(({ pid, argv }) => {
    const cwd = folderOf(pid) ?? started.cwd;
    return { program: programOf(pid) ?? find(argv[0] ?? '', { ...started, cwd }), argv, cwd };
  });
}

/** A supervised program's commands are calls of their own, whether it hands them to a shell or starts them itself. */
function belowTheAgent(line: readonly Process[]): readonly Process[] {
  const commands = line.map(({ argv }) => argv.join(' '));
  const shell = commands.findLastIndex((command) => SHELL_WITH_TEXT.test(command));
  return line.slice(Math.max(shell, commands.lastIndexOf(commands[0] ?? '')) + 1);
}

function find(name: string, { env, cwd }: Origin): string {
  return (name.includes('/') ? undefined : findProgram(name, env, cwd)) ?? resolve(cwd, name);
}
