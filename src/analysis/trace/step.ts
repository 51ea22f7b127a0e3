import { basename } from 'node:path';
import { type Program, TASK } from '../../catalog/format.ts';
import type { Library } from '../../catalog/library.ts';
import { asksForHelp, readUsage, type Usage } from '../../catalog/usage.ts';
import type { Word } from '../../shell/model.ts';
import { literal, show, textOf } from '../../shell/words.ts';
import type { Surroundings, TracedStep } from './model.ts';

const LONGEST_LABEL = 60;
const PLAIN_WORD = /^[\w:.-]{1,40}$/;

/** What the catalogs say of one command's words, with nothing followed yet. */
export function describeStep(
  [word, ...args]: readonly Word[],
  frame: Surroundings,
  library: Library,
  index: number,
): TracedStep {
  const { parent, command } = frame;
  const program = word ? nameOf(word) : '';
  const { known, usage } = describe(library.program(program), args, frame);
  const { does, pipes = false, privileged, shared = false } = usage.traits;
  const names = usage.operands.slice(0, usage.depth).map(({ text }) => text);
  return {
    index,
    program,
    word,
    args,
    subcommand: names.filter((text) => PLAIN_WORD.test(text)),
    via: parent ? [...parent.via, labelOf(parent)] : [],
    work: does ?? (word && program !== TASK ? 'unknown' : 'read'),
    command,
    scope: frame.scope,
    frame,
    known,
    usage,
    pipes,
    privileged,
    shared,
    folders: frame.scope.folders,
    wraps: false,
    local: false,
    effects: [],
    gaps: [],
    alarms: [],
    codeFrom: [],
  };
}

function describe(known: Program, args: readonly Word[], { scope }: Surroundings): { known: Program; usage: Usage } {
  const usage = readUsage(known, args, scope);
  if (known.entries.length === 0 || !asksForHelp(usage, args)) return { known, usage };
  return { known: { ...known, rules: [] }, usage: { ...usage, traits: { does: 'read', pipes: true }, parts: [] } };
}

/** A scoped npm package keeps its scope, and a path whose folder is unknown still has a name. */
function nameOf(word: Word): string {
  if (word.kind === 'unknown') return word.suffix.includes('/') ? basename(word.suffix) : '';
  return word.text.startsWith('@') ? word.text : basename(word.text);
}

function labelOf({ word = literal(''), program, subcommand, usage }: TracedStep): string {
  const named = usage.parts.filter(({ role }) => role === 'task' || role === 'script').map((part) => show(part.word));
  const start = textOf(word)?.startsWith('.') ? show(word) : program;
  return [start, ...subcommand, ...named].join(' ').slice(0, LONGEST_LABEL);
}
