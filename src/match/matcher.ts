import type { Scope, Word } from '../shell/model.ts';
import { sketch } from '../shell/words.ts';
import { mayBeAnyWords, type Strictness, wordFits } from './arguments.ts';
import { compileGlob, type Glob } from './glob.ts';
import { ANY_OPERANDS, type ParsedPattern } from './pattern.ts';

/** What follows the program in a pattern. Each inner list holds alternatives. */
export interface Pattern {
  readonly words: readonly (readonly string[])[];
  readonly flags?: readonly FlagTest[];
  /** Operands that must be absent. */
  readonly without?: readonly string[];
  /** Whether no operand may follow the words. */
  readonly closed?: boolean;
}

export interface FlagTest {
  /** Flags, or variables such as `$RAILS_ENV`. */
  readonly names: readonly string[];
  readonly values?: readonly string[];
  readonly absent?: boolean;
}

export interface Operand {
  readonly word: Word;
  /** What patterns see: its text, with a gap for each unknown part. */
  readonly text: string;
  /** Its place among all the arguments. */
  readonly index: number;
  /** It follows a flag that the catalogs do not describe, whose value it may be. */
  loose: boolean;
}

export interface Flag {
  readonly name: string;
  readonly value?: Word;
  /** The word after a flag that the catalogs do not describe. */
  readonly next?: Word;
  readonly index: number;
}

export interface Arguments {
  readonly operands: readonly Operand[];
  readonly flags: readonly Flag[];
  readonly scope?: Scope;
}

export const GAP = '\0';
const LAST_JOB = '$!';
const SPECIAL = /[*?[\\]/;

/** Compiled patterns are plain data, so that the build can store them. Their globs are compiled on first use. */
const GLOBS = new WeakMap<readonly string[], Glob | undefined>();

export function patternOf({ terms, closed }: Omit<ParsedPattern, 'programs'>): Pattern {
  const words = terms.filter(({ kind }) => kind === 'word');
  const without = words.filter(({ absent }) => absent).flatMap(({ names }) => names);
  const flags = terms.flatMap(({ kind, names, values, absent }) =>
    kind === 'word' ? [] : { names, values: values?.map((value) => value.toLowerCase()), absent },
  );
  return {
    words: words.filter(({ absent }) => !absent).map(({ names }) => names),
    ...(flags.length > 0 && { flags }),
    ...(without.length > 0 && { without }),
    ...(closed && { closed }),
  };
}

export function textOfOperand(word: Word): string {
  return sketch(word, word.kind === 'unknown' && word.isJob ? LAST_JOB : GAP);
}

/** Whether a rule's pattern matches. It errs towards yes: an operand that may be a flag's value can be passed over. */
export function matchesPattern(pattern: Pattern, given: Arguments): boolean {
  return matchesWords(pattern, given.operands) && meetsConditions(pattern, given);
}

export function matchesWords(
  { words, closed }: Pattern,
  operands: Iterable<Operand>,
  reading: Strictness = 'alike',
): boolean {
  let places = [0];
  for (const { word, text, loose } of operands) {
    if (!closed && places.some((place) => isComplete(words, place))) return true;
    const isUnknown = word.kind === 'unknown';
    if (isUnknown && reading === 'exact') return false;
    if (reading === 'possible' && mayBeAnyWords(word)) return true;
    const mayFit = (choices: readonly string[]): boolean => isUnknown && wordFits(word, compileGlob(choices), reading);
    const next = places.flatMap((place) => advance(words, place, text, reading === 'possible' ? mayFit : undefined));
    places = [...new Set(loose ? [...places, ...next] : next)];
    if (places.length === 0) return false;
  }
  return places.some((place) => isComplete(words, place));
}

/** The places among a pattern's words that one more operand leads to from this place. */
export function advance(
  words: Pattern['words'],
  place: number,
  text: string,
  mayFit?: (choices: readonly string[]) => boolean,
): number[] {
  const choices = words[place];
  if (!choices) return [];
  if (choices[0] === ANY_OPERANDS) return [place, ...advance(words, place + 1, text, mayFit)];
  return fitsAny(choices, text) || mayFit?.(choices) ? [place + 1] : [];
}

export function isComplete(words: Pattern['words'], place: number): boolean {
  return place === words.length || (place === words.length - 1 && words[place]?.[0] === ANY_OPERANDS);
}

/** Unless it is `exact`, it errs towards yes: a flag that must be there counts even where a later one cancels it. */
export function meetsConditions({ flags, without }: Pattern, given: Arguments, exact: boolean = false): boolean {
  if (without && given.operands.some(({ text }) => fitsAny(without, text))) return false;
  return flags?.every((test) => isGiven(test, given, exact || Boolean(test.absent)) !== Boolean(test.absent)) ?? true;
}

/** What is left of a pattern where variables may have any value. */
export function withoutVariables(pattern: Pattern): Pattern {
  return { ...pattern, flags: pattern.flags?.filter((test) => !isOfVariable(test)) };
}

function isOfVariable({ names }: FlagTest): boolean {
  return names[0]?.[0] === '$';
}

function isGiven(test: FlagTest, { flags, scope }: Arguments, heedsLater: boolean): boolean {
  if (!isOfVariable(test)) {
    const flag = flags.findLast((each) => passes(each, test));
    return (
      flag !== undefined &&
      !(heedsLater && flags.some((later) => later.index > flag.index && cancels(later, flag, test)))
    );
  }
  return test.names.some((name) => {
    const value = scope?.variable(name.slice(1));
    return value !== undefined && passes({ name, value }, test);
  });
}

/** `--no-dry-run`, or as much of it as git needs, cancels `--dry-run` and the `-n` that the pattern has before that. */
function cancels(later: Flag, { name }: Flag, { names }: FlagTest): boolean {
  const long = name.startsWith('--') ? name : (names[names.indexOf(name) + 1] ?? name);
  if (later.name === name || later.name === long) return isOff(later.value);
  const negated = /^--no-(.+)/.exec(later.name)?.[1];
  return negated !== undefined && (name === `-${negated}` || long.startsWith(`--${negated}`));
}

function isOff(value: Word | undefined): boolean {
  return value?.kind === 'literal' && /^(false|none)$/i.test(value.text);
}

function passes({ name, value, next }: Omit<Flag, 'index'>, { names, values }: FlagTest): boolean {
  if (!fitsAny(names, name)) return false;
  if (!values) return !isOff(value);
  const given = value ?? next;
  return given !== undefined && fitsAny(values, sketch(given, GAP).toLowerCase());
}

export function fitsAny(globs: readonly string[], text: string): boolean {
  if (globs.includes(text)) return true;
  if (!GLOBS.has(globs)) {
    const wild = globs.filter((glob) => SPECIAL.test(glob));
    GLOBS.set(globs, wild.length > 0 ? compileGlob(wild) : undefined);
  }
  return GLOBS.get(globs)?.test(text) ?? false;
}
