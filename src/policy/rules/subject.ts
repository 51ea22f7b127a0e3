import type { Call } from '../../analysis/call.ts';
import type { Finding } from '../../analysis/finding.ts';
import type { Effect, Step } from '../../analysis/step.ts';
import { stops } from '../../base/action.ts';
import { type AnyAction, permits } from '../../config/rule-actions.ts';
import type { WrittenRule } from '../../config/sections/rules.ts';
import type { Strictness } from '../../match/arguments.ts';
import type { CallSite } from '../../match/command-pattern.ts';
import type { Word } from '../../shell/model.ts';
import { show } from '../../shell/words.ts';
import { findingOf } from './actions.ts';
import type { Push } from './pushes.ts';

/** A call, as the rules see it. */
export interface Subject extends CallSite {
  readonly call: Call;
  readonly steps: readonly Step[];
  readonly pushes?: ReadonlyMap<Step, Push>;
}

/** The user's rules of one kind, compiled. */
export interface RuleMatcher {
  findings(subject: Subject): Finding[];
}

export interface Touch {
  readonly step: Step;
  readonly effect: Effect;
  readonly target: string;
}

export function subjectOf(call: Call, steps: readonly Step[], project: string): Subject {
  const searched = (): string[] => (call.env.PATH ?? '').split(':').filter((folder) => folder.startsWith('/'));
  return { call, steps, project, searched };
}

export function touchesOf({ steps }: Subject, kinds: readonly Effect['kind'][]): Touch[] {
  return steps.flatMap((step) =>
    step.effects
      .filter(({ kind }) => kinds.includes(kind))
      .map((effect) => ({ step, effect, target: show(effect.target) })),
  );
}

/** The finding of one rule, if it has one. A rule that would stop what an unknown word may turn out to be asks. */
export function weigh(
  rule: WrittenRule,
  action: AnyAction | undefined,
  matches: (strictness: Strictness) => boolean,
  about: Partial<Finding>,
): Finding[] {
  if (!action || action === 'rewrite') return [];
  if (matches(permits(action) ? 'exact' : 'alike')) return [findingOf(rule, action, about)];
  if (!stops(action) || !matches('possible')) return [];
  const { reason, ...finding } = findingOf(rule, 'ask', about);
  const instead = 'Write the command out in full, with no variable, substitution or shortened flag.';
  return [{ ...finding, reason: `It may match this rule, which cannot be told before it runs. ${reason}`, instead }];
}

export function isUnknown(word: Word | undefined): boolean {
  return word?.kind === 'unknown';
}
