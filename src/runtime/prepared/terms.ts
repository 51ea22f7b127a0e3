/** The shell text with which shims/enter.sh finds out whether what the hook has prepared holds in the real shell. */
import { quote, quoteAll } from '../../shell/quote.ts';
import type { EntryForm, HostShell } from '../entry.ts';
import type { UsedNames } from './plain.ts';

/** The value is undefined where it is unset. */
export type Variable = readonly [name: string, value: string | undefined];

/** All that a plan rests on. */
export interface PlanTerms {
  readonly file: string;
  /** A plan that starts the command's one program, and what that name must lead to. */
  readonly direct?: { readonly file: string; readonly name: string; readonly path: string };
  readonly cwd: string;
  readonly variables: readonly Variable[];
  /** Those that count only outside a sandbox, where files are watched. */
  readonly watchVariables: readonly Variable[];
  /** The file that each name stands for, or undefined where there is none. */
  readonly programs: ReadonlyMap<string, string | undefined>;
  /** Whether the command was also read as zsh would run it. */
  readonly suitsZsh: boolean;
  /** Whether stdout and stderr must be one file. While the tests run, stderr is descriptor 3. */
  readonly needsOneStream: boolean;
}

interface Entered {
  /** The command with its entry line. */
  readonly text: string;
  readonly form: EntryForm;
  readonly shell?: HostShell;
}

export function termsScript({ text, form, shell }: Entered, names?: UsedNames, plan?: PlanTerms): string {
  const isOwn =
    form === 'function' ? `lictor_evaluates ${quote(quote(text))}` : `[[ $lictor_script == ${quote(text)} ]]`;
  const lines = [[`${isOwn} || return 0`]];
  if (plan) lines.push([...planTests(plan), `lictor_plan=${quote(plan.file)}`]);
  if (names) lines.push([...plainTests(names, shell?.functions), 'lictor_is_usual || return 0']);
  // A builtin such as `echo` differs from the program of its name.
  if (plan?.direct && names?.programs.has(plan.direct.name)) {
    const { name, path, file } = plan.direct;
    lines.push([
      '[[ -n $lictor_plan ]]',
      `lictor_leads ${quoteAll([name, path])}`,
      `lictor_plan=${quote(file)}`,
      'return 0',
    ]);
  }
  lines.push([names ? 'lictor_skip_profile' : 'return 0']);
  return lines.map((tests) => `${tests.join(' && ')}\n`).join('');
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
    ...(needsOneStream ? ['/dev/fd/1 -ef /dev/fd/3'] : []),
    ...variables.map(hasValue),
    ...watchVariables.map((variable) => `( ! -w ${quote(file)} || ${hasValue(variable)} )`),
  ];
  const found = [...programs].map(([name, path = '/']) => `lictor_finds ${quoteAll([name, path])}`);
  return [`[[ ${tests.join(' && ')} ]]`, ...found];
}
