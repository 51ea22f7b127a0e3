import type { Origin } from '../analysis/call.ts';
import type { Env } from '../base/paths.ts';
import type { CaptureRequest } from '../output/request.ts';
import type { Zone } from '../recovery/watch/change.ts';
import type { Ground } from '../recovery/watch/zones.ts';
import type { OutcomeEntry } from '../store/records.ts';

/** The exit status of a refusal: what a shell gives for a program that it may not run. */
export const REFUSED = 126;

/** The exit status where the shell cannot be started. */
export const NOT_FOUND = 127;

/** The signals that an executor passes on to the shell. */
export const FORWARDED = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM', 'SIGUSR1', 'SIGUSR2', 'SIGALRM'] as const;

/** The size of a command's terminal: what programs assume where they have none. */
export const COLUMNS = 80;
export const ROWS = 24;

/** How long output that is still open is read after the shell has ended, for the likes of `cmd > >(tee log)`. */
export const GRACE_MS = 100;

/** Enough reads to empty the largest pipe or terminal, and a bound on a background job that never stops printing. */
export const LAST_READS = 64;

/** The status which tells a PATH shim to start its program with none of the gate's variables. */
export const STARTS_OUTSIDE = 100;

/** What an executor can do about seccomp. `outer` means that a gate of this same home already covers it. */
export type GateOffer = 'seccomp' | 'outer' | 'none';

export type GateKind = OutcomeEntry['gate'];

/** What one of the shell's output streams is. The first letters tell them apart for the shim. */
export type StreamKind = 'inherit' | 'terminal' | 'pipe' | 'same-as-stdout';

/** How an executor is to run the shell. */
export interface RunPlan {
  readonly context: RunContext;
  /** Where it is empty, the first of the arguments of `lictor-sh` that is not skipped is the shell, and its name. */
  readonly shell: string;
  /** The shell's arguments are its `name`, the `leading` ones, and those of `lictor-sh` less the first `skipped`. */
  readonly name: string;
  readonly leading: readonly string[];
  readonly skipped: number;
  /** Variables to set, or to unset. */
  readonly settings: Env;
  readonly streams: readonly [stdout: StreamKind, stderr: StreamKind];
  /** Names and patterns of the programs that seccomp is to ask about. With none, there is no filter. */
  readonly watched: readonly string[];
  /** Where the file watch passes changes at once, and where it asks. With none, files are not watched. */
  readonly zones: readonly Zone[];
}

/** A start of a watched program about which the gate need not ask. */
export interface ClearedStart {
  readonly cwd: string;
  /** Its file, with symbolic links resolved. */
  readonly path: string;
  readonly argv: readonly string[];
}

/** A plan that the hook has left for the shim, which then starts the shell that it was handed without waiting for a server. */
export interface PreparedPlan {
  readonly plan: RunPlan;
  readonly cleared: readonly ClearedStart[];
  /** In milliseconds since the epoch. */
  readonly expiresAt: number;
  /** In a sandbox, a call that prints no more than this may end by a note. */
  readonly mostBytes: number;
  /** The files that such a note may be, of which it takes the first that it can write, and the file for the answer. */
  readonly notes: readonly string[];
  readonly answer: string;
}

/** In a sandbox, a call on a prepared plan gets a server once it has run for this long. */
export const UNSERVED_MS = 100;

/** The variable in which the entry script names a prepared plan's file. */
export const PLAN_VARIABLE = 'LICTOR_PLAN';

/** All that it takes to check a call's programs. It travels as JSON, so that any process can do so. */
export interface GateContext extends Pick<Origin, 'agent' | 'conversation' | 'permissionMode'> {
  readonly decision: string;
  readonly consent: readonly string[];
  readonly startedIn: string;
  readonly startedAt: number;
  /** The id of the call's checkpoint. Absent where it only reads, or none could be taken. */
  readonly checkpoint?: string;
  /** Whether the call is a program such as an agent, of whose work nothing was checked beforehand. */
  readonly isSupervised?: boolean;
  /** The terminal at which a person can be asked. */
  readonly tty?: string;
  /** The start of the call's command, and of the script that the shell was given for it. */
  readonly label: string;
  readonly script?: string;
}

/** All that another server needs to take a call over. */
export interface RunContext extends GateContext {
  readonly gate: GateKind;
  /** Present where files are watched. */
  readonly ground?: Ground;
  /** The file in which PATH shims leave their refusals. */
  readonly stops?: string;
  readonly statuses?: StatusWatch;
  readonly capture?: Pick<CaptureRequest, 'id' | 'command' | 'host' | 'live' | 'unmasked' | 'conversation' | 'taps'> & {
    readonly terminal: boolean;
  };
}

/** Where the shell notes how some of the call's commands end, and those that each rule is about, by their offsets. */
export interface StatusWatch {
  readonly file: string;
  readonly rules: Readonly<Record<string, readonly number[]>>;
}
