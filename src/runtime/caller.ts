import type { Caller } from '../base/command.ts';
import type { Show } from '../output/request.ts';

/** Whoever ran `lictor-sh`, in this process or through the shim. */
export interface ShellCaller extends Caller {
  readonly args: readonly string[];
  readonly pid: number;
  /** The device of the terminal on stdin or stderr. */
  readonly tty?: string;
  readonly stdinIsTerminal: boolean;
  /** Whether stdout and stderr are one file, so that the order between them shows. */
  readonly merged: boolean;
  /** The command that runs `lictor`. */
  readonly lictor: readonly string[];
  /** Resolves if the caller goes away before the call is over. */
  readonly gone?: Promise<void>;
  readonly show: Show;
}

/** As much of a caller as a plan depends on. */
export type PlannedCaller = Omit<ShellCaller, 'input' | 'print' | 'show' | 'stdinIsTerminal'>;
