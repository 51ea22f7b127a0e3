import type { Step } from '../analysis/step.ts';
import type { Env } from '../base/paths.ts';
import type { Config } from '../config/load.ts';
import type { Secret } from '../secrets/values.ts';
import type { OutcomeEntry } from '../store/records.ts';

/** A command whose output is to be captured. */
export interface CaptureRequest {
  /** The id that the output will have, if it is stored. */
  readonly id: string;
  readonly command: string;
  readonly cwd: string;
  /** The command's variables, whose secrets are masked. */
  readonly env: Env;
  /** Those that files held before the command began, where it has begun already. */
  readonly secrets?: readonly Secret[];
  /** A person's own terminal gets the exact bytes. */
  readonly unmasked?: boolean;
  readonly steps: readonly Step[];
  readonly config: Pick<Config, 'output' | 'minify' | 'store'>;
  readonly host?: HostLimits;
  readonly conversation?: string;
  readonly taps?: readonly TappedProgram[];
  /** Everything is shown as it arrives, and stored too if it is long or slow: a background call. */
  readonly live?: boolean;
  /** Nothing is shown before the end, as nobody is waiting with a timeout. */
  readonly patient?: boolean;
}

/** A program whose output goes to a filter, and also to `<path>.tap`. Its exit status goes to `<path>.exit`. */
export interface TappedProgram {
  /** The id that its output will have, if it is stored. */
  readonly id: string;
  readonly path: string;
  readonly command: string;
}

/** How long the host waits for a command, and how much of its output the host shows by itself. */
export interface HostLimits {
  readonly timeoutMs?: number;
  readonly successBytes?: number;
  readonly failureBytes?: number;
  /** Commands whose exit status 1 it takes for an answer, and not for a failure. */
  readonly answering?: readonly string[];
  /** What it shows of a success that is over its limit, where that is less: Claude Code shows a 2 KB preview. */
  readonly previewBytes?: number;
  /** It reads stdout and stderr from two pipes into one text, so only their timing keeps them in order. */
  readonly joinsStreams?: boolean;
  /** Absent for a subagent, and wherever else there is no telling what the model still sees. */
  readonly transcript?: HostTranscript;
}

/** A host's record of a conversation, in JSON lines. */
export interface HostTranscript {
  readonly path: string;
  /** Text that the host writes there when it takes earlier results out of the model's view. */
  readonly forgets: readonly string[];
  /** Where the records form a tree: the fields that name a record and its parent. */
  readonly thread?: readonly string[];
}

/** Hands text to the agent. Where it is the command's own, `passed` says how many of its bytes have then been handed on. */
export type Show = (stream: 'stdout' | 'stderr', data: Uint8Array, passed?: number) => void | Promise<void>;

/** Where a capture stood when its process died, in bytes of the command's output. */
export interface CapturePosition {
  /** How much had reached the agent as it was. */
  readonly passed: number;
  /** From where on the caller can write it again. */
  readonly offset: number;
}

export type CaptureResult = Pick<OutcomeEntry, 'output'> & Required<Pick<OutcomeEntry, 'bytes'>>;

/** How often the output of a running command is stored, and looked at for something to show. */
export const TICK_MS = 400;
const VERBATIM_BYTES = 4096;
export const USUAL_HOST_BYTES = 30_000;

type Hosted = Pick<CaptureRequest, 'host' | 'steps'>;

/** Output up to this size is shown as it is. */
export function verbatimLimit({ config }: Pick<CaptureRequest, 'config'>): number {
  return config.output?.verbatim_bytes ?? VERBATIM_BYTES;
}

export function hostLimit(request: Hosted, exit: number | undefined): number {
  const { failureBytes, successBytes } = request.host ?? {};
  return (failsForHost(request, exit) ? failureBytes : undefined) ?? successBytes ?? USUAL_HOST_BYTES;
}

/** Output past this size cannot be shown whole, however the command ends. */
export function wholeLimit(request: Hosted & Pick<CaptureRequest, 'config'>): number {
  return Math.max(verbatimLimit(request), hostLimit(request, 0), request.host?.failureBytes ?? 0);
}

/** How much of a command's output the host would have shown without lictor. */
export function hostWouldShow(request: Hosted, printed: number, exit: number | undefined): number {
  const limit = hostLimit(request, exit);
  return printed <= limit ? printed : ((failsForHost(request, exit) ? undefined : request.host?.previewBytes) ?? limit);
}

/** What `lictor get` needs to know of the call that it is part of. */
export type OutputReader = Pick<CaptureRequest, 'conversation' | 'host'>;

export function readerSettings({ conversation = '', host }: OutputReader): Env {
  return { LICTOR_READER: [host?.successBytes ?? '', host?.previewBytes ?? '', conversation].join(':') };
}

export function readerOf({ LICTOR_READER: text = '' }: Env): OutputReader {
  const [limit, preview, ...conversation] = text.split(':');
  const host = { successBytes: Number(limit) || undefined, previewBytes: Number(preview) || undefined };
  return { conversation: conversation.join(':') || undefined, host };
}

function failsForHost({ host, steps }: Hosted, exit: number | undefined): boolean {
  const last = exit === 1 ? steps.at(-1) : undefined;
  if (last?.via.length !== 0) return Boolean(exit);
  const names = [last.program, [last.program, ...last.subcommand].join(' ')];
  return !names.some((name) => host?.answering?.includes(name));
}
