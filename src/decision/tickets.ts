import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import type { Origin, ShellRequest } from '../analysis/call.ts';
import { hasCode } from '../base/errors.ts';
import { newId, readText, removeOlderThan } from '../base/files.ts';
import { shortHash } from '../base/hash.ts';
import type { Paths } from '../base/paths.ts';
import { DAY_MS } from '../base/time.ts';
import type { HostLimits } from '../output/request.ts';
import { latestReadings, type Reading } from '../shell/second/missed.ts';
import type { Decision } from './decision.ts';

const VERSION = 1;

/** A host's dialog can stay open overnight, and a host may run one call twice, first in its sandbox and then outside. */
const LIFETIME_MS = DAY_MS;

/** Where no daemon sweeps, one issue in this many does. */
const SWEEP_ODDS = 500;

/** Opens the name of a ticket that could not be written. The name then carries what would be harmless to forge. */
const FILELESS = 'x';

const OptionalText = v.optional(v.string());
const OptionalAmount = v.optional(v.pipe(v.number(), v.finite(), v.minValue(0)));
const HOST_LIMITS = {
  joinsStreams: v.optional(v.boolean()),
  timeoutMs: OptionalAmount,
  successBytes: OptionalAmount,
  failureBytes: OptionalAmount,
  previewBytes: OptionalAmount,
  answering: v.optional(v.array(v.string())),
  transcript: v.optional(
    v.object({ path: v.string(), forgets: v.array(v.string()), thread: v.optional(v.array(v.string())) }),
  ),
} satisfies Record<keyof HostLimits, v.GenericSchema>;
const Stored = v.object({
  version: v.literal(VERSION),
  command: v.string(),
  decision: v.string(),
  consent: v.array(
    v.pipe(
      v.string(),
      v.check((text) => typeof JSON.parse(text).rule === 'string'),
    ),
  ),
  issuedAt: v.number(),
  agent: OptionalText,
  conversation: OptionalText,
  permissionMode: OptionalText,
  live: v.optional(v.boolean()),
  host: v.optional(v.object(HOST_LIMITS)),
  readings: v.optional(v.array(v.tuple([v.string(), v.array(v.number())]))),
});

/** What the hook tells the wrapper about one command. It is a file, which a host's sandbox can read but not write. */
export interface Ticket extends Pick<Origin, 'agent' | 'conversation' | 'permissionMode'>, Terms {
  readonly command: string;
  readonly decision: string;
  readonly consent: readonly string[];
  readonly issuedAt: number;
  readonly readings?: readonly Reading[];
  /** Set where there was consent and no room to write it down. It is then to whatever the text asks about. */
  readonly isApprovedWhole?: boolean;
}

export interface Terms {
  /** Whether output must pass through as it arrives, as a background call's does. */
  readonly live?: boolean;
  readonly host?: HostLimits;
}

export interface TicketRequest extends Terms {
  /** The call as it will run, without an entry line. */
  readonly call: Origin & ShellRequest;
  readonly decision: Pick<Decision, 'id' | 'consent'>;
  /** Set where no entry line will name the ticket. The wrapper then finds it by conversation and command. */
  readonly unnamed?: boolean;
}

/** Returns the new ticket's id; or nothing where it cannot be written, and the wrapper would stop what was approved. */
export function issueTicket({ call, decision, unnamed, live, host }: TicketRequest, paths: Paths): string | undefined {
  const { command, agent, conversation, permissionMode } = call;
  const ticket: Ticket = {
    ...{ command, agent, conversation, permissionMode, live, host },
    decision: decision.id,
    consent: decision.consent,
    issuedAt: Date.now(),
    readings: latestReadings(),
  };
  const id = unnamed ? unnamedTicketId(conversation, command) : newId();
  try {
    writeTicket(id, JSON.stringify({ version: VERSION, ...ticket }), paths);
  } catch {
    return issueFileless(ticket, paths);
  }
  if (Math.random() * SWEEP_ODDS < 1) sweepTickets(paths);
  return id;
}

export function unnamedTicketId(conversation: string | undefined, command: string): string {
  return shortHash(`${conversation}\n${command}`);
}

/** Nothing where there is no such ticket, or it is damaged or old. A fileless one is for any `command` it comes with. */
export function readTicket(id: string, paths: Paths, command?: string): Ticket | undefined {
  const [mark, live, decision = '', agent] = id.split('-');
  if (mark === FILELESS && command !== undefined) {
    const isApprovedWhole = existsSync(ticketFile(approvalName(decision, command), paths));
    const terms = { agent: agent || undefined, live: live === 'live', consent: [], isApprovedWhole };
    return { ...terms, command, decision, issuedAt: Date.now() };
  }
  try {
    const ticket = v.parse(Stored, JSON.parse(readText(ticketFile(id, paths)) ?? ''));
    return Date.now() - ticket.issuedAt < LIFETIME_MS ? ticket : undefined;
  } catch {
    return undefined;
  }
}

/** A ticket's file. What is prepared for its call lies beside that. */
export function ticketFile(id: string, paths: Paths): string {
  return `${ticketFolder(paths)}/${id}`;
}

export function sweepTickets(paths: Paths): void {
  try {
    removeOlderThan(ticketFolder(paths), LIFETIME_MS);
  } catch {
    // There are no tickets, or they cannot be removed from here.
  }
}

/** A name could be forged, so an empty file, which a full disk still takes, stands for the user's consent. */
function issueFileless({ command, decision, consent, live, agent }: Ticket, paths: Paths): string | undefined {
  try {
    if (consent.length > 0) writeTicket(approvalName(decision, command), '', paths);
    return [FILELESS, live ? 'live' : '', decision, agent].join('-');
  } catch {
    return undefined;
  }
}

function approvalName(decision: string, command: string): string {
  return `${decision}.${shortHash(command.trim())}`;
}

/** Nobody reads a ticket before the hook has answered, so it needs no rename. */
function writeTicket(id: string, text: string, paths: Paths): void {
  const write = (): void => writeFileSync(ticketFile(id, paths), text, { mode: 0o600 });
  try {
    write();
  } catch (error) {
    if (!hasCode(error, 'ENOENT')) throw error;
    mkdirSync(ticketFolder(paths), { recursive: true, mode: 0o700 });
    write();
  }
}

export function ticketFolder({ state }: Paths): string {
  return join(state, 'tickets');
}
