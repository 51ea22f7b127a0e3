import type { Facts } from '../../analysis/facts/facts.ts';
import type { Finding } from '../../analysis/finding.ts';
import type { TracedStep } from '../../analysis/trace/model.ts';
import type { Tracer } from '../../analysis/trace/tracer.ts';
import { inputOf } from '../../analysis/trace/wrapped.ts';
import { pathsOf } from '../../base/paths.ts';
import { ANY_PROGRAM, type CatalogPattern, type CatalogRule, UNKNOWN_PROGRAM } from '../../catalog/format.ts';
import { fitsAny, matchesPattern, matchesWords } from '../../match/matcher.ts';
import type { Word } from '../../shell/model.ts';
import { show, sketch } from '../../shell/words.ts';
import { assignmentsOf, loadedBy } from './assignments.ts';
import { pathsCaught } from './path-rules.ts';
import { underSettings } from './settings.ts';

/** No more of a text is searched than its start and end: a heredoc may hold megabytes. */
const MOST_SEARCHED = 4096;
const LATEST_STEPS = 30;
const OWN_CATALOG = 'lictor';

/** What the catalogs' rules say about a step. */
export async function ruleObjections(step: TracedStep, tracer: Tracer): Promise<Finding[]> {
  const { facts } = tracer;
  const guesses = step.work === 'unknown' || step.local ? facts.library.program(UNKNOWN_PROGRAM).rules : [];
  const objections: Finding[] = [];
  const { loads, exports } = step.usage.traits;
  const takesFiles = loads || exports || step.usage.parts.some(({ role }) => role === 'variables');
  const maySet = takesFiles || assignmentsOf(step).length > 0;
  for (const rules of [step.known.rules, guesses, facts.library.program(ANY_PROGRAM).rules]) {
    for (const rule of rules) {
      if (rule.sets && !maySet) continue;
      if (!isInForce(rule, facts) || !holds(rule, step, tracer)) continue;
      const { id, action, reason, instead } = rule;
      const objection = underSettings(
        { rule: id, action, reason, instead, step, about: subjectOf(rule) },
        facts.config,
        rule,
      );
      const caught = objection ? (rule.paths ? pathsCaught(rule, step, objection, facts) : [objection]) : [];
      // Finding out whose step it is takes a look at other processes, which most steps are spared.
      if (!objection || caught.length === 0) continue;
      if (objection.action !== 'deny' && sparesTools(rule) && tracer.starter === 'tool') continue;
      if (rule.paths || !rule.loses) objections.push(...caught);
      else objections.push(...(await (await import('./git-rules.ts')).withLosses(rule.loses, step, objection, tracer)));
    }
  }
  return objections;
}

/** Whether an unknown word could turn out to be the flag that makes one of the program's rules match. */
export function mayMatchRule({ known, usage, work }: TracedStep): boolean {
  if (!usage.vague || work === 'read' || work === 'query') return false;
  const patterns = known.rules.flatMap((rule) => (rule.runtime ? (rule.patterns ?? []) : []));
  return patterns.some(
    (pattern) =>
      pattern.words.length > 0 && pattern.flags?.some(({ absent }) => !absent) && matchesWords(pattern, usage.operands),
  );
}

/** A tool's own step is stopped only for what cannot be taken back. */
function sparesTools({ runtime, loses }: CatalogRule): boolean {
  return runtime === 'project' || (loses !== undefined && !loses.includes('remote'));
}

function subjectOf({ catalog, sets }: CatalogRule): Finding['about'] {
  if (catalog === OWN_CATALOG) return 'switches';
  return sets && 'variables';
}

function isInForce(rule: CatalogRule, { call, paths }: Facts): boolean {
  if (call.kind === 'shell' || call.kind === 'tool') return true;
  if (call.kind !== 'exec') return rule.tools === true;
  // A test suite may work the switches of another lictor, in a home of its own.
  return rule.runtime && (!rule.switch || rule.paths !== undefined || pathsOf(call.env).state === paths.state);
}

function holds(rule: CatalogRule, step: TracedStep, tracer: Tracer): boolean {
  const { library } = tracer.facts;
  if (rule.paths && step.effects.length === 0) return false;
  if (rule.typed && step.frame.script !== undefined) return false;
  if (rule.does && !rule.sets && !rule.does.includes(step.work)) return false;
  if (rule.patterns && !rule.patterns.some((pattern) => matchesPattern(pattern, step.usage))) return false;
  if (rule.runsOutputOf && !step.codeFrom.some((source) => isOneOf(rule.runsOutputOf, source))) return false;
  if (rule.ownServers === false && step.reachesOwn) return false;
  if (rule.takesOutputOf && !suppliersOf(step, tracer).some((each) => isOneOf(rule.takesOutputOf, each))) return false;
  if (rule.pipedInto && !readersOf(step, tracer).some((reader) => isOneOf(rule.pipedInto, reader))) return false;
  const texts = rule.sets ? settingsOf(rule, step, tracer) : undefined;
  if (texts?.length === 0) return false;
  if (rule.source && !library.finds(rule, rule.source, ends(step.command?.source ?? ''))) return false;
  const { text, unlessText } = rule;
  if (!text && !unlessText) return true;
  const isFound = (texts ?? [textOfStep(step)]).some(
    (each) => (!text || library.finds(rule, text, each)) && !(unlessText && library.finds(rule, unlessText, each)),
  );
  return isFound && reachesWork(rule, step, tracer);
}

/** A variable matters to the step that sets it and, once exported, to all that follow. */
function reachesWork({ does, sets }: CatalogRule, step: TracedStep, { steps }: Tracer): boolean {
  return !does || !sets || (steps.findLast(({ work }) => does.includes(work))?.index ?? -1) >= step.index;
}

function isOneOf(patterns: readonly CatalogPattern[] = [], { program, usage }: TracedStep): boolean {
  return patterns.some(({ programs, pattern }) => fitsAny(programs, program) && matchesPattern(pattern, usage));
}

function readersOf({ command }: TracedStep, tracer: Tracer): TracedStep[] {
  return command?.stdout === 'pipe' ? tracer.readersOf(command) : [];
}

/** The steps that may have printed a step's unknown arguments. Those of a variable are sought among the latest. */
function suppliersOf({ args, command, index }: TracedStep, tracer: Tracer): TracedStep[] {
  if (!command || args.every((word) => word.kind === 'literal' || word.isJob)) return [];
  const upstream = tracer.upstream([command]).filter((each) => each.command !== command);
  if (upstream.length > 0) return upstream;
  const latest = tracer.steps.slice(Math.max(index - LATEST_STEPS, 0), index).flatMap((each) => each.command ?? []);
  return tracer.upstream(latest.filter(({ stdout }) => stdout === 'substitution'));
}

/** `NAME=value` for each of the rule's variables that the step sets. */
function settingsOf({ sets = [], typed }: CatalogRule, step: TracedStep, tracer: Tracer): string[] {
  // Any other rule meets the lines of a sourced file as steps of their own.
  const all = [...assignmentsOf(step), ...(typed ? loadedBy(step, tracer) : [])];
  return all.filter(([name]) => fitsAny(sets, name)).map(([name, value]) => ends(`${name}=${sketch(value, '$?')}`));
}

function textOfStep(step: TracedStep): string {
  const input = inputOf(step);
  const words: readonly Word[] = input ? [...step.args, input] : step.args;
  return ends(words.map(show).join(' '));
}

function ends(text: string): string {
  return text.length > 2 * MOST_SEARCHED ? `${text.slice(0, MOST_SEARCHED)}\n${text.slice(-MOST_SEARCHED)}` : text;
}
