import type { Step } from '../analysis/step.ts';
import type { Services } from '../base/services.ts';
import type { MinifyRule } from '../config/sections/output.ts';
import type { Command } from '../shell/model.ts';
import { openOutputCatalog } from './catalog.ts';
import { openMatching } from './matching.ts';
import type { CaptureRequest } from './request.ts';

/** What the command itself says about how its output should be shown. */
export interface OutputPlan {
  readonly show: NonNullable<MinifyRule['show']>;
  /** How many of the commands that print are known to print logs. The others may print answers. */
  readonly logs: 'all' | 'some' | 'none';
  readonly folds: boolean;
  /** What tells this build or these tests from others, whatever else the call does. */
  readonly job: string;
  /** The rules that apply whatever the output is: the user's, last first, and then the catalogs'. */
  readonly rules: readonly MinifyRule[];
}

type Asked = Pick<CaptureRequest, 'command' | 'steps' | 'config'>;

export function planOf(services: Services, request: Asked): OutputPlan {
  const { rules, showOf, isLog, isQuiet } = rulesFor(services, request);
  const printing = typedSources(request.command, request.steps).filter((source) => !isQuiet(source));
  const logs = printing.filter(isLog);
  const shows = printing.length > 0 ? printing.map(showOf) : [showOf(undefined)];
  const mostExact = (['exact', 'all', 'report'] as const).find((show) => shows.includes(show)) ?? 'digest';
  return {
    show: mostExact === 'all' && shows.some((show) => show !== 'all') ? 'exact' : mostExact,
    logs: logs.length === 0 ? 'none' : logs.length < printing.length ? 'some' : 'all',
    folds: rules.find(({ fold }) => fold !== undefined)?.fold === true,
    job: JSON.stringify((logs.length > 0 ? logs : printing).map(({ source, scope }) => [source, scope.folders])),
    rules,
  };
}

/** The typed commands whose log is piped to the agent through filters alone, as in `pytest 2>&1 | tail`. */
export function filteredSources(services: Services, request: Asked): Command[] {
  const { showOf, isQuiet } = rulesFor(services, request);
  const producerOf = (command: Command): Command | undefined => {
    if (showOf(command) !== 'exact') return isQuiet(command) ? undefined : command;
    // A word that zsh may read in two ways gives a command for each.
    const writers = command.stdin.from === 'commands' ? command.stdin.commands.flatMap(sourcesOf) : [];
    const producers = new Set(writers.map(producerOf));
    return producers.size === 1 ? [...producers][0] : undefined;
  };
  const filters = typedSources(request.command, request.steps).filter((source) => showOf(source) === 'exact');
  const producers = new Set(filters.flatMap((filter) => producerOf(filter) ?? []));
  return [...producers].filter((producer) => showOf(producer) !== 'all');
}

interface Rules {
  readonly rules: readonly MinifyRule[];
  showOf(source: Command | undefined): OutputPlan['show'];
  isLog(source: Command): boolean;
  isQuiet(source: Command): boolean;
}

/** A call's steps are matched once, however often its plan is asked for. */
function rulesFor(services: Services, request: Asked): Rules {
  const known = services.use(openMatchedRules);
  const rules = known.get(request.steps) ?? matchRules(services, request);
  known.set(request.steps, rules);
  return rules;
}

function openMatchedRules(): WeakMap<readonly Step[], Rules> {
  return new WeakMap();
}

function matchRules(services: Services, { steps, config }: Asked): Rules {
  const catalog = services.use(openOutputCatalog);
  const all = [...(config.minify ?? []).toReversed(), ...catalog.rules];
  const applies = services.use(openMatching);
  const rules = all.filter((rule) => applies(rule, steps));
  const stepsOf = (source: Command | undefined): Step[] => steps.filter((step) => source && step.command === source);
  // What a task or a script runs is part of it.
  const within = (source: Command): Step[] => {
    const start = steps.findIndex((step) => step.command === source);
    const end = steps.findIndex((step, at) => at > start && step.via.length === 0 && step.command !== source);
    return steps.slice(start, end < 0 ? undefined : end);
  };
  const showOf = (source: Command | undefined): OutputPlan['show'] => {
    const own = rules.find((rule) => rule.show && applies(rule, stepsOf(source)))?.show;
    if (own || !source) return own ?? 'digest';
    if (rules.some((rule) => rule.show === 'report' && applies(rule, within(source)))) return 'report';
    // A here-document is code that the agent wrote.
    return source.stdin.from === 'text' && !isLog(source) ? 'exact' : 'digest';
  };
  const isLog = (source: Command): boolean =>
    rules.some((rule) => rule.match && describesLog(rule) && applies(rule, within(source)));
  const isQuiet = (source: Command): boolean => applies(catalog.quiet, stepsOf(source));
  return { rules, showOf, isLog, isQuiet };
}

export function describesLog({ show, fold }: MinifyRule): boolean {
  return show === 'digest' || (show === undefined && fold === undefined);
}

/** The commands that print to the agent, of those that it typed. What a package script pipes is not its request. */
function typedSources(text: string, steps: readonly Step[]): Command[] {
  const commands = new Set(steps.flatMap(({ command }) => command ?? []));
  const typed = [...commands].filter(({ source, stdout }) => stdout === 'caller' && holds(text, source));
  return typed.filter((command) => command.words.length > 0 && nameOf(command) !== 'cd').flatMap(sourcesOf);
}

function holds(text: string, source: string): boolean {
  for (let at = text.indexOf(source); at >= 0 && source !== ''; at = text.indexOf(source, at + 1)) {
    if (!/[\w./-]/.test(text.charAt(at - 1) + text.charAt(at + source.length))) return true;
  }
  return false;
}

/** `… | tee log` and `… | cat` hand on what they are given. */
function sourcesOf(command: Command): Command[] {
  const relays = nameOf(command) === 'tee' || (nameOf(command) === 'cat' && command.words.length === 1);
  return relays && command.stdin.from === 'commands' ? command.stdin.commands.flatMap(sourcesOf) : [command];
}

function nameOf({ words: [program] }: Command): string | undefined {
  return program?.kind === 'literal' ? program.text : undefined;
}
