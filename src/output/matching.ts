import type { Step } from '../analysis/step.ts';
import type { MinifyRule } from '../config/sections/output.ts';
import { CommandPattern } from '../match/command-pattern.ts';

/** A pattern's first word, where that is a program's name or a choice of names. */
const PLAIN_PROGRAMS = /^(?:([a-z][\w-]*)|\{([a-z][\w,-]*)\})(?: |$)/;

/** Tells whether a `[[minify]]` rule applies to some steps, whatever they print. */
export function openMatching(): (rule: MinifyRule, steps: readonly Step[]) => boolean {
  const known = new WeakMap<MinifyRule, ((step: Step) => boolean)[]>();
  return (rule, steps) => {
    if (!rule.match) return !rule.detect;
    const tests = known.get(rule) ?? [rule.match].flat().map(testFor);
    known.set(rule, tests);
    return tests.some((test) => steps.some(test));
  };
}

/** Nearly all patterns are about other programs, and compiling them would take a new process milliseconds. */
function testFor(text: string): (step: Step) => boolean {
  const [, one, several] = PLAIN_PROGRAMS.exec(text) ?? [];
  const names = (one ?? several)?.toLowerCase().split(',');
  let pattern: CommandPattern | undefined;
  return (step) => {
    if (names && step.program && !names.includes(step.program.toLowerCase())) return false;
    pattern ??= new CommandPattern(text);
    return pattern.covers(step);
  };
}
