/** The shell text with which shims/enter.sh finds out whether what the hook has prepared holds in the real shell. */
import { quote, quoteAll } from '../../shell/quote.ts';
import type { EntryForm, HostShell } from '../entry.ts';
import type { UsedNames } from './plain.ts';

/** The value is undefined where it is unset. */
export type Variable = readonly [name: string, value: string | undefined];

/** All that a plan rests on. */
export interface PlanTerms {
  readonly file: string;
  readonly cwd: string;
  readonly variables: readonly Variable[];
  /** Those that count only outside a sandbox, where files are watched. */
  readonly watchVariables: readonly Variable[];
  /** The file that each name stands for, or undefined where there is none. */
  readonly programs: ReadonlyMap<string, string | undefined>;
  /** Whether the command was also read as zsh would run it. */
  readonly suitsZsh: boolean;
  /** Whether stdout and stderr must be one file. */
  readonly needsOneStream: boolean;
}

interface Entered {
  /** The command with its entry line. */
  readonly text: string;
  readonly form: EntryForm;
  readonly shell?: HostShell;
}

export function termsScript({ text, form, shell }: Entered, names?: UsedNames, plan?: PlanTerms): string {
  const lines = [
    form === 'function' ? `lictor_evaluates ${quote(quote(text))}` : `[[ $lictor_script == ${quote(text)} ]]`,
    ' || return 0\n',
  ];
  if (names) lines.push([...plainTests(names, shell?.functions), 'lictor_skip_profile\n'].join(' && '));
  if (plan) lines.push([...planTests(plan), `lictor_plan=${quote(plan.file)}\n`].join(' && '));
  return `${lines.join('')}return 0\n`;
}

function plainTests({ programs, builtins, variables }: UsedNames, functions?: HostShell['functions']): string[] {
  const carried = [...programs].filter((name) => functions?.names.includes(name));
  const others = [...programs].filter((name) => !carried.includes(name));
  return [
    `lictor_leaves ${quoteAll([...others, ...builtins, ...(carried.length > 0 ? (functions?.builtins ?? []) : [])])}`,
    `lictor_starts ${quoteAll(others.filter((name) => !name.includes('/')))}`,
    `lictor_exports ${quoteAll([...variables])}`,
    ...carried.map((name) => `lictor_carries ${quoteAll([name, functions?.mark ?? ''])}`),
  ];
}

function planTests({ file, cwd, variables, watchVariables, programs, suitsZsh, needsOneStream }: PlanTerms): string[] {
  const hasValue = ([name, value]: Variable): string =>
    value === undefined ? `-z \${${name}+set}` : `\${${name}+:}\${${name}-} == ${quote(`:${value}`)}`;
  const tests = [
    `. -ef ${quote(cwd)}`,
    ...(suitsZsh ? [] : ['-n ${BASH_EXECUTION_STRING-}']),
    ...(needsOneStream ? ['/dev/fd/1 -ef /dev/fd/2'] : []),
    ...variables.map(hasValue),
    ...watchVariables.map((variable) => `( ! -w ${quote(file)} || ${hasValue(variable)} )`),
  ];
  const found = [...programs].map(([name, path = '/']) => `lictor_finds ${quoteAll([name, path])}`);
  return [`[[ ${tests.join(' && ')} ]]`, ...found];
}
