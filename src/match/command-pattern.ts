import { posix } from 'node:path';
import { isWithin } from '../base/real-path.ts';
import type { Command, Scope, Word } from '../shell/model.ts';
import { literal, sketch, textOf } from '../shell/words.ts';
import { hasArgument, isFlag, mayBeAnyWords, type Strictness, wordFits } from './arguments.ts';
import { compileGlob, escapeGlob, type Glob } from './glob.ts';
import { GAP, matchesWords, meetsConditions, type Operand, type Pattern, patternOf, textOfOperand } from './matcher.ts';
import { ANY_OPERANDS, parsePattern, type Term } from './pattern.ts';
import { type Anchors, PathPattern } from './places.ts';

/** One program with its arguments. */
export interface ProgramCall {
  readonly program: string;
  readonly word?: Word;
  readonly args: readonly Word[];
  readonly subcommand: readonly string[];
  readonly command?: Command;
  readonly scope?: Scope;
}

/** Where a call is made. */
export interface CallSite {
  readonly project: string;
  /** The folders of its PATH. */
  searched(): readonly string[];
}

/**
 * The pattern of a `[[bash]]` or `[[minify]]` rule. Unlike a catalog, such a rule does not say which flags take a value,
 * so a word after a flag may be that flag's value, and may stand anywhere.
 */
export class CommandPattern {
  /** For the program's file name. */
  readonly program: Glob;
  /** What must be there after the program, in the order in which it is written. */
  readonly words: readonly Glob[];
  readonly asksForVariable: boolean;
  readonly #spelling: Pattern;
  readonly #leading: Pattern;
  readonly #anywhere: readonly Glob[];
  readonly #absent: readonly Glob[];
  readonly #places: readonly PathPattern[];
  /** A last `*` also matches where nothing follows. */
  readonly #openEnded: boolean;

  constructor(text: string, anchors?: Anchors) {
    const { programs, terms, closed } = parsePattern(text);
    const spell = (term: Term): string[] => spellingsOf(term, anchors?.home);
    const present = terms.filter(({ kind, absent }) => kind !== 'variable' && !absent);
    this.#openEnded = !closed && present.at(-1)?.names.join() === '*';
    if (this.#openEnded) present.pop();
    const isOrdered = closed || present.some(({ names }) => names[0] === ANY_OPERANDS);
    const firstLoose = present.findIndex(({ kind, names }) => kind === 'flag' || /^\*./.test(names[0] ?? ''));
    const isLoose = ({ kind }: Term, index: number): boolean =>
      isOrdered ? kind === 'flag' : firstLoose >= 0 && index >= firstLoose;
    const variables = terms.filter(({ kind }) => kind === 'variable');
    const conditions = patternOf({ terms: variables, closed });
    this.asksForVariable = variables.length > 0;
    this.program = compileGlob(programs.map((each) => posix.basename(each)));
    this.words = present.map((term) => compileGlob(spell(term)));
    this.#spelling = { ...conditions, words: present.map(spell) };
    this.#leading = { ...conditions, words: present.filter((term, index) => !isLoose(term, index)).map(spell) };
    this.#anywhere = present.filter(isLoose).map((term) => compileGlob(spell(term), { ignoreCase: !!term.values }));
    this.#absent = terms
      .filter(({ kind, absent }) => absent && kind !== 'variable')
      .map((term) => compileGlob(spell(term)));
    this.#places = programs.flatMap((each) => (anchors && each.includes('/') ? new PathPattern(each, anchors) : []));
  }

  /** Whether the command is this one, in any spelling or, where `possible`, with any value of its unknown words. */
  covers(step: ProgramCall, strictness: 'alike' | 'possible' = 'alike'): boolean {
    if (step.word?.kind === 'unknown' && !step.program) {
      if (!wordFits(step.word, this.program, strictness)) return false;
      if (mayBeAnyWords(step.word)) return true;
    } else if (!this.program.test(step.program) && !this.program.test(step.program.toLowerCase())) return false;
    return (
      this.#anywhere.every((glob) => hasArgument(step.args, glob, strictness)) &&
      this.#meetsConditions(step, 'exact') &&
      argumentForms(step).some((args) => matchesWords(this.#leading, operandsOf(args, step, strictness), strictness))
    );
  }

  matches(step: ProgramCall, strictness: Strictness, site: CallSite): boolean {
    if (strictness !== 'exact') return this.covers(step, strictness);
    return (
      this.#isThisProgram(step, site) &&
      this.#meetsConditions(step, 'possible') &&
      argumentForms(step).some(this.#startsExactly)
    );
  }

  /** `!--dry-run` turns a rule that stops off only where it is surely there, and one that allows wherever it may be. */
  #meetsConditions({ args, scope }: ProgramCall, strictness: Strictness): boolean {
    if (this.#absent.some((glob) => hasArgument(args, glob, strictness))) return false;
    return meetsConditions(this.#leading, { operands: [], flags: [], scope });
  }

  readonly #startsExactly = (args: readonly Word[]): boolean => {
    if (this.#openEnded && args[this.words.length]?.kind === 'unknown') return false;
    const operands = args.map((word, index) => ({ word, index, text: sketch(word, GAP), loose: false }));
    return matchesWords(this.#spelling, operands, 'exact');
  };

  /** A rule that allows `npm` does not allow a file of that name that the agent has made. */
  #isThisProgram({ program, word, command }: ProgramCall, { project, searched }: CallSite): boolean {
    const written = word ? textOf(word) : program;
    if (written === undefined || !this.program.test(program)) return false;
    const folders = written.startsWith('/') ? ['/'] : (command?.scope.folders.map(textOf) ?? []);
    const isAt = (test: (path: string) => boolean): boolean =>
      folders.length > 0 && folders.every((folder) => folder !== undefined && test(posix.resolve(folder, written)));
    if (this.#places.length > 0) {
      return written.includes('/') && isAt((path) => this.#places.some((place) => place.permits(path, project)));
    }
    if (!written.includes('/') || this.program.test('/')) return true;
    const installed = posix.join(project, 'node_modules/.bin');
    return isAt((path) => searched().includes(posix.dirname(path)) || isWithin(path, installed));
  }
}

/** The arguments that a term stands for. The shell has expanded `~` and `$HOME` by the time that a rule sees them. */
function spellingsOf({ names, values }: Term, home: string | undefined): string[] {
  const joints = (name: string): string[] => (/^-\w$/.test(name) ? ['=', ''] : ['=']);
  if (values)
    return names.flatMap((name) => joints(name).flatMap((joint) => values.map((each) => name + joint + each)));
  const expanded = names.map((name) => name.replace(/^(?:~|\$HOME)(?=\/|$)/, (mark) => escapeGlob(home ?? mark)));
  return [...new Set([...names, ...expanded])];
}

/** The arguments as written, and without the flags that stand before the subcommand, as in `git -C x push`. */
function argumentForms({ args, subcommand }: ProgramCall): (readonly Word[])[] {
  let end = 0;
  for (const name of subcommand) {
    const found = args.findIndex((word, index) => index >= end && textOf(word) === name);
    if (found < 0) return [args];
    end = found + 1;
  }
  if (end === subcommand.length || args.slice(0, end).some(mayBeAnyWords)) return [args];
  return [args, [...subcommand.map(literal), ...args.slice(end)]];
}

/** Flags may stand between the operands. Past what the catalogs know, the word after a flag may be its value. */
function* operandsOf(args: readonly Word[], { subcommand }: ProgramCall, strictness: Strictness): Generator<Operand> {
  let [named, mayBeValue] = [0, false];
  for (const [index, word] of args.entries()) {
    const start = word.kind === 'literal' ? word.text : word.prefix;
    const flag = isFlag(start) || (strictness === 'possible' && word.kind === 'unknown' && start.length <= 1);
    const isNamed = start === subcommand[named];
    const isValue = mayBeValue && !isNamed && named < subcommand.length && word.kind === 'literal';
    if (!isValue) yield { word, index, text: textOfOperand(word), loose: flag || (mayBeValue && !isNamed) };
    if (isNamed) named++;
    mayBeValue = flag && start !== '--' && !start.includes('=');
  }
}
