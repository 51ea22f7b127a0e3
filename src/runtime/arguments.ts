export const USAGE = `Usage: lictor-sh                                an interactive safe shell
       lictor-sh [options] -c COMMAND [NAME [ARGUMENT...]]
       lictor-sh [options] SCRIPT [ARGUMENT...]

Runs bash behind lictor's gate: the text is judged first, and then each program as it starts.
A refusal gives exit status 126, with the reason on stderr.

Options, which come before any of bash's own (-e, -l, -s, -o pipefail...):
  --condense      Store the output, and show a digest of it if it is long.
  --agent NAME    Judge as for this agent, and never wait for a person's answer.
  --supervise     What follows is a program and its arguments. Judge only what starts.

Examples:
  lictor-sh -c 'make clean'
  lictor-sh --condense -c 'npm test'
  make SHELL=lictor-sh
`;

const LONG_OPTIONS_WITH_VALUE = ['--rcfile', '--init-file'];
const LETTERS_WITH_VALUE = /[oO]/g;

export interface ShellArguments {
  readonly condense: boolean;
  readonly agent?: string;
  /** The agent's own shell, which has handed its script over and is to run it again. */
  readonly handover?: string;
  /** The shell that is to run a line of the safe shell. */
  readonly shell?: string;
  /** The index of the first argument that is the shell's, and of the first of those that is not an option. */
  readonly first: number;
  readonly operand: number;
  /** Where the shell will take its commands from. With `program`, it only becomes the program that the operands name. */
  readonly source: 'argument' | 'file' | 'stdin' | 'program';
  /** Whether `-i` is among the options. */
  readonly interactive: boolean;
}

/** Reads lictor's options, and as much of bash's as it takes to find the commands. */
export function readArguments(args: readonly string[]): ShellArguments {
  const own = readOwnOptions(args);
  if (args[own.first] === '--supervise')
    return { ...own, operand: own.first + 1, source: 'program', interactive: false };
  let operand = own.first;
  let letters = '';
  for (let arg = args[operand]; arg !== undefined && /^[-+]/.test(arg); arg = args[operand]) {
    operand++;
    if (arg === '-' || arg === '--') break;
    const long = longOption(arg);
    if (long === undefined) {
      letters += arg;
      operand += arg.match(LETTERS_WITH_VALUE)?.length ?? 0;
    } else if (LONG_OPTIONS_WITH_VALUE.includes(long)) {
      operand++;
    }
  }
  const fromStdin = letters.includes('s') || operand >= args.length;
  const source = letters.includes('c') ? 'argument' : fromStdin ? 'stdin' : 'file';
  return { ...own, operand, source, interactive: letters.includes('i') };
}

/** Whether these arguments ask for a shell that a person types into. */
export function isInteractive(args: readonly string[], stdinIsTerminal: boolean): boolean {
  const { source, interactive, first } = readArguments(args);
  const isQuery = ['--help', '--version', '--enter'].includes(args[0] ?? '');
  return source === 'stdin' && first === 0 && !isQuery && (stdinIsTerminal || interactive);
}

/** bash also takes its long options with one dash. */
function longOption(arg: string): string | undefined {
  if (arg.startsWith('--')) return arg;
  return /^-(debug(ger)?|init-file|login|no(editing|profile|rc)|posix|rcfile|restricted|verbose)$/.test(arg)
    ? `-${arg}`
    : undefined;
}

function readOwnOptions(args: readonly string[]): Pick<ShellArguments, 'condense' | 'agent' | 'handover' | 'first'> {
  const own: { condense: boolean; agent?: string; handover?: string } = { condense: false };
  for (let first = 0; ; first++) {
    const option = args[first];
    if (option === '--condense') {
      own.condense = true;
    } else if (option === '--agent' && args[first + 1]) {
      own.agent = args[++first];
    } else if (option === '--handover' && args[first + 1]) {
      own.handover = args[++first];
    } else {
      return { ...own, first };
    }
  }
}
