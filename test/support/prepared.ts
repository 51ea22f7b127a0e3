import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ticketFile } from '../../src/decision/tickets.ts';
import { envFileText, ticketNamedIn } from '../../src/runtime/entry.ts';
import { quote } from '../../src/shell/quote.ts';
import { eventually } from './wrapper.ts';

export const hasSandbox = spawnSync('bwrap', ['--ro-bind', '/', '/', '--unshare-all', 'true']).status === 0;

/** The start of a command line that runs the rest where only the project and the temp folder can be written. */
export const sandboxOf = (box) => [
  ...['bwrap', '--ro-bind', '/', '/', '--dev', '/dev', '--unshare-pid', '--proc', '/proc'],
  ...[box.project, box.tmp].flatMap((folder) => ['--bind', folder, folder]),
];

/** Puts a command to the daemon's hook, and waits for what that prepares. Its plan is made to last, as tests are slow. */
export async function hooked(box, host, command, { env, callId, conversation = 'talk' } = {}) {
  const payload = { hook_event_name: 'PreToolUse', session_id: conversation, cwd: box.project, tool_name: 'Bash' };
  const input = JSON.stringify({
    ...payload,
    permission_mode: 'default',
    tool_use_id: callId,
    tool_input: { command },
  });
  const { stdout } = await box.lictor(['hook', host], { input, env });
  const text = JSON.parse(stdout).hookSpecificOutput.updatedInput?.command;
  if (!text) throw new Error(`${command} was not wrapped: ${stdout}`);
  const ticket = ticketFile(ticketNamedIn(text), box.paths);
  await eventually(() => existsSync(`${ticket}.sh`)).toBe(true);
  const { decision } = JSON.parse(readFileSync(ticket, 'utf8'));
  const file = ticketFile(decision, box.paths);
  const plans = () => [`${file}.plan`, `${file}.direct.plan`].filter((plan) => existsSync(plan));
  function setExpiry(time) {
    for (const plan of plans()) writeFileSync(plan, readFileSync(plan, 'latin1').replace(/\d{13}/, time), 'latin1');
  }
  const [expiresAt] = plans().map((plan) => Number(/\d{13}/.exec(readFileSync(plan, 'latin1'))));
  setExpiry(Date.now() + 600_000);
  // A plan that nobody takes is removed together with the script.
  const wasTaken = () => plans().length === 0 && existsSync(`${ticket}.sh`);
  return { text, ticket, file, decision, expiresAt, setExpiry, wasTaken, hasPlan: () => plans().length > 0 };
}

/** A script in the shape of Claude Code's, whose two streams are one file. */
export const claudeScript = (box, text, preamble = '') =>
  `exec 2>&1; export GIT_EDITOR=true; ${preamble}\n${envFileText(box.paths, {})}: && eval ${quote(text)} < /dev/null && pwd -P >| ${quote(join(box.tmp, 'cwd'))}`;
