import type { Step } from '../../analysis/step.ts';
import type { TracedStep } from '../../analysis/trace/model.ts';
import { canStopStart } from '../../catalog/watch-lists.ts';
import { matchesPattern, withoutVariables } from '../../match/matcher.ts';
import { ruleSetOf } from '../rules/rule-set.ts';
import type { Verdict } from '../verdict.ts';

/**
 * The steps of a call that the run-time gate would let start whatever it found on the disk or in their variables: all
 * their words are known, no rule is about those words, and they only read the files that they name. A file that
 * one runs, as `psql -f` does, is judged by what it holds at the start.
 */
export function clearedSteps({ steps, findings, config }: Verdict): Step[] {
  // Where a path leads may change during the call.
  if (config?.jail !== 'off' || ruleSetOf(config).watchesEffects) return [];
  const noticed = new Set(
    findings.filter(({ source, action }) => source !== 'mode' && action !== 'allow').map(({ step }) => step),
  );
  const { bash } = ruleSetOf(config);
  // A script may start the same words with other variables.
  const dependsOnVariable = (step: Step): boolean =>
    bash.candidates(step).some(({ patterns }) => patterns.some(({ asksForVariable }) => asksForVariable));
  return (steps as readonly TracedStep[]).filter(
    (step) => !noticed.has(step) && isBeyondRules(step) && !dependsOnVariable(step),
  );
}

function isBeyondRules(step: TracedStep): boolean {
  const { word, program, args, frame, known, usage, effects } = step;
  const isKnown = word?.kind === 'literal' && word.text === program && args.every(({ kind }) => kind === 'literal');
  if (!isKnown || known.entries.length === 0 || frame.elsewhere || step.wraps || step.privileged || step.shared)
    return false;
  return (
    effects.every(({ kind, redirect }) => redirect || kind === 'read') &&
    known.rules
      .filter(canStopStart)
      .every(({ patterns }) => patterns?.every((each) => !matchesPattern(withoutVariables(each), usage)))
  );
}
