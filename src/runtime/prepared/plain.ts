/**
 * The shell that hands a call over has read the user's profile and the host's preamble, and its successor would read
 * them again. A command that uses nothing which they define can tell nothing of them but the exported variables, which
 * it inherits, and the shell's options. This finds what it uses, and shims/enter.sh looks whether that is defined.
 */
import type { Step } from '../../analysis/step.ts';
import type { Verdict } from '../../policy/verdict.ts';
import { textOf } from '../../shell/words.ts';

/** The names in a command to which a profile could give another meaning. */
export interface UsedNames {
  readonly programs: ReadonlySet<string>;
  /** Builtins, and the command's own functions. */
  readonly builtins: ReadonlySet<string>;
  readonly variables: ReadonlySet<string>;
}

/** These neither run code nor tell what the shell has defined. */
const PLAIN_BUILTINS = 'cd echo pwd true false : exit return break continue shift wait kill'.split(' ');
/** The same, apart from the variables that their arguments name. */
const VARIABLE_BUILTINS = 'export unset read local printf test ['.split(' ');
/** The host's script and lictor's additions to it use these. */
const FRAME_BUILTINS = ['.', 'eval', 'pwd', 'echo', 'exit', ':'];
/** `set` with options, other than those that show the script. */
const PLAIN_SET = /^set(?: +[-+][efu]+| +[-+][efu]*o +(?:pipefail|errexit|nounset))+$/;
/** Every shell has these of its own. */
const OWN_VARIABLES = /^(?:RANDOM|E?UID|PIPESTATUS|pipestatus|BASH_REMATCH)$/;

const ASSIGNMENTS = /^(?:\w+=(?:[\w./:,@%+=~$-]|'[^']*'|"[^"`(\\]*")*[ \t]+)*/;
const NAME = /^(?:[\w./:+@-]+|\[)(?=[ \t<>]|$)/;
const IDENTIFIER = /(?<!\w)[A-Za-z_]\w*/g;
/** Text in which an identifier may be a variable: after a `$` or a `for`, or in a subscript. */
const WITH_VARIABLES = /\$#?\w+(?:\[[^\]]*)?|\$\{[^}]*\S*|\b(?:for|foreach)[ \t][\w \t]*/g;
/** Arithmetic takes any word for a variable, also one that is another variable's value. */
const ARITHMETIC = /\(\(|\$\[|\[\[|\$\{#?\w+(?:\[(?![@*\d]+\])|:(?![-=+?]|[\d: ]*\}))/;
const DEFINITION = /\bfunction[ \t]+([\w:.-]+)|(?<![\w:.-])([\w:.-]+)[ \t]*\([ \t]*\)\s*[{(]/g;
/** A variable that is named indirectly or differs in a new shell, the last folder or one that zsh has named, and a keyword with settings. */
const BEYOND_NAMES =
  /\$\{?(?:[-+=^~]|_\b|SHLVL\b|OLDPWD\b)|\bcd[ \t]+-(?!\S*\w)|\$\{[!(]|(?<![\w^])~[\w+-]|(?<![\w.'"-])(?:time|select|coproc)[ \t]/;

const MOST_NAMES = 64;

/** Undefined where the command could find out more about its shell than what these names stand for. */
export function usedNames(command: string, { steps, findings }: Verdict): UsedNames | undefined {
  if (BEYOND_NAMES.test(command) || findings.some(({ about, step }) => about === 'text' && !step?.via.length))
    return undefined;
  const programs = new Set<string>();
  const defined = [...command.matchAll(DEFINITION)].map(([, first, second]) => first ?? second ?? '');
  const builtins = new Set([...FRAME_BUILTINS, ...defined]);
  const texts: string[] = ARITHMETIC.test(command) ? [command] : (command.match(WITH_VARIABLES) ?? []);
  for (const step of steps.filter(({ via }) => via.length === 0)) {
    const source = step.command?.source ?? '';
    const name = step.word ? spelledName(step) : ':';
    if (name === undefined) return undefined;
    const isBuiltin = PLAIN_BUILTINS.includes(name) || VARIABLE_BUILTINS.includes(name) || PLAIN_SET.test(source);
    (isBuiltin ? builtins : programs).add(name);
    if (VARIABLE_BUILTINS.includes(name)) texts.push(source);
    texts.push(...(step.command?.assignments.keys() ?? []));
  }
  const variables = new Set(
    texts
      .join(' ')
      .match(IDENTIFIER)
      ?.filter((name) => !OWN_VARIABLES.test(name)),
  );
  return programs.size + builtins.size + variables.size > MOST_NAMES ? undefined : { programs, builtins, variables };
}

/** A name that comes from an expansion could be another in the real shell. */
function spelledName({ word, command }: Step): string | undefined {
  const name = NAME.exec(command?.source.replace(ASSIGNMENTS, '') ?? '')?.[0];
  return name === textOf(word) ? name : undefined;
}
