import type { Origin, Request } from '../../analysis/call.ts';
import type { Action } from '../../base/action.ts';
import type { Caller } from '../../base/command.ts';
import type { Env } from '../../base/paths.ts';
import type { Decision } from '../../decision/decision.ts';
import type { Terms } from '../../decision/tickets.ts';
import type { Verdict } from '../../policy/verdict.ts';
import type { Ended } from '../../recovery/calls/endings.ts';
import type { EntryForm, HostShell } from '../../runtime/entry.ts';
import type { Fields } from './fields.ts';

export type HookCaller = Pick<Caller, 'cwd' | 'env' | 'services'>;

export interface HookOptions {
  /** False where the command will not run on this machine, or the host would prompt for an entry line. */
  readonly wrap?: boolean;
  /** Set by the Claude Code plugin, which cannot allow the entry line. The session's start wraps every call instead. */
  readonly plugin?: boolean;
  /** The host's process, whose arguments say what its payload does not. */
  readonly hostPid?: number;
}

/** Translates between one host's hook format and lictor's terms. It decides nothing. */
export interface Adapter {
  /** For a host whose hooks other hosts run too: the sender, and whether its own hook answers this call. */
  senderOf?(payload: Fields, env: Env, options: HookOptions): { readonly host: string; readonly hasOwnHook: boolean };
  /** Undefined for an event that is none of lictor's business. Throws where the payload makes no sense. */
  decode(payload: Fields, env: Env, options: HookOptions): HookEvent | undefined;
  /** The reply's JSON value; undefined for an empty reply. The payload is empty where it could not be read. */
  encode(answer: Answer, payload: Fields, env: Env): object | undefined;
  /** For a host that runs commands outside `lictor-sh`, and has a hook for when one is over. */
  readonly ending?: EndingAdapter;
}

export interface EndingAdapter {
  /** Undefined for the end of anything but a command. */
  decode(payload: Fields): Omit<Ended, 'agent'> | undefined;
  /** The reply, with a line for the agent if there is one. */
  encode(notice: string | undefined): object | undefined;
}

export type HookEvent =
  CallEvent | PromptEvent | { readonly stage: 'session'; start(caller: HookCaller): Promise<Answer> };

interface ToolEvent {
  readonly request: Request;
  /** Without a `cwd`, the hook's own applies. */
  readonly origin: Partial<Omit<Origin, 'env'>>;
}

/** A tool is about to run. */
export interface CallEvent extends ToolEvent {
  readonly stage: 'call';
  readonly callId?: string;
  readonly canAsk: boolean;
  /** Set where only the user reads a question, which then needs no advice for the agent. */
  readonly attended?: boolean;
  /** Which of lictor's approvals may skip the host's prompt; absent where none may. */
  readonly approves?: 'any' | 'vouched';
  /** The answers with which the host runs a changed command. */
  readonly rewritesOn: readonly Action[];
  /** Whether a `prompt` event follows if the host's own rules leave the call open. */
  readonly promptMayFollow?: boolean;
  /** Absent where the command must not go through `lictor-sh`. */
  readonly wrapping?: Wrapping;
}

/** The host is asking the user about a call, and takes an answer from a hook too. */
export interface PromptEvent extends ToolEvent {
  readonly stage: 'prompt';
  /** Tells the command that its dialog was shown, where it could otherwise run without one. */
  onShown?(): Promise<void>;
  /** Whether a yes would neither lift a rule of the user's own nor leave the host's sandbox. */
  mayApprove(decision: Decision): boolean | Promise<boolean>;
}

export interface Wrapping extends Terms {
  readonly entry: EntryForm;
  readonly shell?: HostShell;
  /** Whether the host's rules treat this command the same with an entry line. Absent where they always do. */
  suits?(verdict: Verdict): boolean;
}

export interface Answer {
  /** `allow` asks the host to skip its prompt. */
  readonly action: Action;
  readonly message: string;
  /** The decision's id, where it is an `ask` that the host has said it can put. */
  readonly question?: string;
  /** The command to run, where it is not the one that the host sent. */
  readonly command?: string;
  /** The line that hands the command to `lictor-sh`, with its line break. It comes with `command`. */
  readonly entry?: string;
  /** A note for the agent. */
  readonly context?: string;
}

export const NO_OPINION: Answer = { action: 'defer', message: '' };

/** The new text of the command, entry line included; undefined where it is to stay as it is. */
export function commandLine({ command, entry }: Answer): string | undefined {
  return entry === undefined ? command : entry + command;
}

/** The limits of a host that shows as much of a failed command's output as of any other. */
export function showing(bytes: number): Terms['host'] {
  return { successBytes: bytes, failureBytes: bytes };
}
