import type { Call } from '../analysis/call.ts';
import type { Finding } from '../analysis/finding.ts';
import type { Step } from '../analysis/step.ts';
import type { Paths } from '../base/paths.ts';
import { LOCATING_VARIABLES } from '../base/repository.ts';
import { oneLine, visible } from '../base/text.ts';
import type { Verdict } from '../policy/verdict.ts';
import type { Masker } from '../secrets/masker.ts';
import { showQuoted } from '../shell/words.ts';
import { blocks } from './consent.ts';

const COMMAND_WIDTH = 300;
const MOST_OTHER_REASONS = 3;

/**
 * The text of a refusal or a question. Both the user and the model may read it, as a headless host turns a question
 * into a refusal. `ending` is given where there is nobody to ask.
 */
export function messageFor(verdict: Verdict, objection: string, ending: string | undefined, masker: Masker): string {
  const advice = [
    verdict.instead && `Instead: ${visible(masker.values(verdict.instead))}`,
    verdict.action === 'deny' && whoLifts(causeOf(verdict)),
    ending,
  ];
  return [objection, ...advice.filter(Boolean)].join('\n');
}

/** The rule, the reasons and the command. Their words come from files and variables, so each is masked and stays one line. */
export function objectionTo(verdict: Verdict, masker: Masker): string {
  const step = causeOf(verdict)?.step;
  const reasons = new Set(verdict.findings.filter(blocks).map(({ reason }) => reason));
  const others = [...reasons].filter((reason) => reason !== verdict.reason).slice(0, MOST_OTHER_REASONS);
  const opening = verdict.action === 'deny' ? 'lictor refused this' : "lictor needs the user's approval for this";
  const lines = [
    `${opening} (rule ${verdict.rule}): ${masker.command(verdict.reason)}`,
    ...(step?.program ? [`Command: ${commandOf(step, masker)}`] : []),
    ...others.map((reason) => `Also: ${masker.command(reason)}`),
    ...(verdict.isUndoable ? ['This can be undone: lictor has kept a copy, which `lictor undo` brings back.'] : []),
  ];
  return lines.map(visible).join('\n');
}

function causeOf(verdict: Verdict): Finding | undefined {
  return verdict.findings.filter(blocks).find(({ rule, reason }) => rule === verdict.rule && reason === verdict.reason);
}

function commandOf({ program, args, via }: Step, masker: Masker): string {
  const shown = (text: string): string => oneLine(masker.command(text), COMMAND_WIDTH);
  const words = args.map(showQuoted);
  const command = shown([program, ...words].join(' '));
  return via.length > 0 ? `${command}  (through ${shown(via.join(' > '))})` : command;
}

function whoLifts(cause: Finding | undefined): string {
  if (cause?.once) return 'If it really is needed, make the same call again and it will pass this rule.';
  return "Only the user can lift it, in lictor's config. An agent must not work around it.";
}

/** What can be done about an `ask` that nobody was there to answer. */
export function unasked(call: Call, { starter }: Verdict, id: string, paths: Paths): string {
  if (paths.ci) return 'Nobody can be asked in this headless run, so it did not run. Go on without it, and say so.';
  const approve = `the user can run \`lictor approve ${id}\` in their own terminal, after which the same call passes once`;
  if (call.kind !== 'exec') return `Nobody can be asked here, so it did not run. To go on, ${approve}.`;
  // By itself, a step would lack the variables that point it at another repository, and the work that its tool did first.
  const standsAlone = starter === 'project' && !LOCATING_VARIABLES.some((name) => call.env[name]);
  return standsAlone
    ? `To get approval, run that command directly, in that folder; or ${approve}.`
    : `This is a step of the program that started it, so do not run it by itself. To go on, ${approve}.`;
}
