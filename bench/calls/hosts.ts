import { execFile, execFileSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { writeAtomically } from '../../src/base/files.ts';
import { PACKAGE_ROOT } from '../../src/root.ts';
import type { Place } from '../harness.ts';

export type Host = 'claude' | 'codex';

export interface Setting {
  readonly host: Host;
  readonly sandbox: boolean;
  /** The shell's path. */
  readonly shell: string;
}

/** Is told the result of the call before, and gives the next command. */
export type Turn = (result: string | undefined) => Promise<string | undefined>;

type Step = (results: readonly { text: string }[]) => Promise<string | object | undefined>;

interface Driver {
  hasAgent(host: Host): boolean;
  drive(host: Host, box: object, steps: readonly Step[], options: object): Promise<unknown>;
}

/** The tests' driver, which has no types of its own. */
export const driver: Driver = await import(join(PACKAGE_ROOT, 'test/support/agents.ts'));

const MOST_TURNS = 1000;
const IDLE_HOOKS = { PreToolUse: [{ matcher: '*', hooks: [{ type: 'command', command: '/bin/true' }] }] };
/** With `args`, Claude Code starts no shell for the hook, as for lictor's. */
const IDLE_CLAUDE_HOOKS = { PreToolUse: [{ hooks: [{ type: 'command', command: '/bin/true', args: [] }] }] };

/** Gives the host lictor's hooks, as `lictor setup` writes them, or else one that does nothing. */
export function installHooks({ home, project, env, lictor }: Place, host: Host, withLictor: boolean): void {
  const [file, hooks] = host === 'claude' ? ['settings.json', IDLE_CLAUDE_HOOKS] : ['hooks.json', IDLE_HOOKS];
  if (withLictor) execFileSync(lictor, ['setup', '--target', host], { cwd: project, env, stdio: 'pipe' });
  else writeAtomically(join(home, `.${host}`, file), JSON.stringify({ hooks }));
}

/** Runs the real agent against a scripted model, until `turn` has no more commands. */
export async function converse(place: Place, setting: Setting, turn: Turn): Promise<void> {
  const { host, shell } = setting;
  const run = (program: string, args: string[], { env }: Pick<Place, 'env'>): Promise<unknown> => {
    const running = promisify(execFile)(program, args, { cwd: place.project, env, maxBuffer: Infinity });
    running.child.stdin?.end();
    return running;
  };
  // As from a terminal. With no SHLVL, bash takes the host's socket for a remote login's, and reads .bashrc at each call.
  const env = { ...place.env, SHELL: shell, SHLVL: '1' };
  const box = { root: dirname(place.home), tmp: place.env.TMPDIR, env, run };
  const step: Step = async (results) => {
    const cmd = await turn(results.at(-1)?.text);
    // Codex takes its shell from the user's account, unless the call names one.
    return cmd && host === 'codex' ? { name: 'exec_command', input: { cmd, shell } } : cmd;
  };
  await driver.drive(host, box, Array(MOST_TURNS).fill(step), { args: argumentsOf(setting) });
}

function argumentsOf({ host, sandbox }: Setting): string[] {
  if (host === 'claude') {
    const settings = { permissions: { allow: ['Bash'] }, sandbox: { enabled: sandbox, failIfUnavailable: true } };
    return ['--settings', JSON.stringify(settings)];
  }
  // The scratch home lies in /tmp, and a user's home cannot be written from the sandbox.
  const limits = ['-c', 'sandbox_workspace_write.exclude_slash_tmp=true'];
  return ['--dangerously-bypass-hook-trust', '-s', sandbox ? 'workspace-write' : 'danger-full-access', ...limits];
}
