import type { Step } from '../../analysis/step.ts';
import type { Env } from '../../base/paths.ts';
import type { Admission } from '../admit/admit.ts';
import type { PlannedCaller } from '../caller.ts';
import type { RunPlan } from '../plan.ts';

/** Output that goes to a terminal only to stay line-buffered must bring on no pager, and no colours or redrawing. */
const PLAIN_TERMINAL: Env = { TERM: 'dumb', PAGER: 'cat', GIT_PAGER: 'cat', MANPAGER: 'cat', SYSTEMD_PAGER: 'cat' };

/**
 * A command that sets or reads one of those variables, or minds the terminal wherever its own output goes. `tput` and
 * `clear` fail on a dumb one, which ends a `set -e` script, and `nohup` moves what would be printed there.
 */
const MINDS_TERMINAL = /\$\{?TERM\b|\bTERM=|PAGER\b|\btput\b|^(?:\S*\/)?(?:clear|reset|nohup)\b/;

/** A carriage return or an escape that the command spells out is wanted, and a terminal's output is cleaned of them. */
const SPELT_CODE = /\\(?:r|e|033|x1b|u001b)/i;

const EDITOR_VARIABLES = ['GIT_EDITOR', 'GIT_SEQUENCE_EDITOR', 'VISUAL', 'EDITOR'];
const EDITOR = '(?:n?vim?|nano|pico|emacs|micro|hx|helix|kak|joe)';
const WAITING_EDITOR = new RegExp(String.raw`^(?:\S*/)?${EDITOR}(?:\s+-\w)*$`);
const NAMES_EDITOR = new RegExp(String.raw`(?:^|(?:editor|visual)=['"]?)(?:\S*/)?${EDITOR}(?:$|[\s'"])`, 'i');

/** What a shell whose output is captured writes to, and the variables that keep it from waiting for a person. */
export function capturedStreams(
  { job, decision: { verdict } }: Admission,
  { env, merged: isOneFile }: PlannedCaller,
): Pick<RunPlan, 'streams' | 'settings'> {
  // Output is held back until its size is known, which loses its timing. One stream keeps the order.
  const merged = isOneFile || job.ticket?.host?.joinsStreams;
  const mentions = (pattern: RegExp): boolean =>
    verdict.steps.some(({ command }) => command && pattern.test(command.source));
  // With no keys on stdin, vim waits for them on stderr: for ever on a pipe, while the terminal gives it an error.
  const stderr = mentions(NAMES_EDITOR) ? 'terminal' : 'pipe';
  const needsPipe =
    job.ticket?.live || verdict.steps.some(mindsTerminal) || mentions(MINDS_TERMINAL) || SPELT_CODE.test(job.label);
  const isTerminal = !needsPipe || (merged && stderr === 'terminal');
  return {
    streams: [isTerminal ? 'terminal' : 'pipe', merged ? 'same-as-stdout' : stderr],
    settings: {
      ...(!verdict.steps.some(({ shared }) => shared) && withoutEditors(env)),
      ...(isTerminal && PLAIN_TERMINAL),
    },
  };
}

/** A terminal would change what it prints, or be held open by a job that outlives the call. */
function mindsTerminal({ pipes, shared, command }: Step): boolean {
  return shared || Boolean(command?.background) || (pipes && command?.stdout === 'caller');
}

function withoutEditors(env: Env): Env {
  const waiting = EDITOR_VARIABLES.filter((name) => WAITING_EDITOR.test(env[name] ?? ''));
  return Object.fromEntries(waiting.map((name) => [name, 'false']));
}
