/**
 * The wrapper would decide a call again, and in a sandbox start Node for that. So once the hook has answered, the daemon
 * writes the plan beside the ticket, with the terms on which it holds. Where they do not, the wrapper decides as ever.
 */
import { renameSync, unlinkSync, writeFileSync } from 'node:fs';
import type { Call } from '../../analysis/call.ts';
import { openDoorbell, takeRing } from '../../base/doorbell.ts';
import { attempt, messageOf } from '../../base/errors.ts';
import type { Services } from '../../base/services.ts';
import type { Decision } from '../../decision/decision.ts';
import { mayChangeFiles } from '../../decision/recovery.ts';
import { ticketFile } from '../../decision/tickets.ts';
import { FRESH_MS } from '../../recovery/calls/checkpoints.ts';
import { OVER } from '../../recovery/calls/ring.ts';
import { openAudit } from '../../store/audit/log.ts';
import { encodePrepared } from '../protocol.ts';
import { answerNote } from './note.ts';
import { usedNames } from './plain.ts';
import { type EarlyPlan, type HookedCall, planEarly } from './plan.ts';
import { termsScript } from './terms.ts';

/** The shell's tests take longer than they save for a text above this. */
const LONGEST_COMMAND = 16 * 1024;
/** A call that has begun on its plan has been heard from by then. */
const KEPT_MS = 5 * FRESH_MS;
/** The kind of file with which the shim rings the doorbell. */
const ENDED = 'ended';
const DIRECT = 'direct.plan';
const FILE_NAME = /^[\w-]{1,100}$/;

interface Prepared {
  readonly madeAt: number;
  /** The files to remove in the end. */
  readonly files: string[];
  /** Absent once it has been used. */
  early?: EarlyPlan;
}

export function openPreparedCalls(services: Services): PreparedCalls {
  return new PreparedCalls(services);
}

export class PreparedCalls {
  /** By the id of the decision, oldest first. */
  readonly #calls = new Map<string, Prepared>();
  /** The latest calls that may change files and are not known to have ended, oldest first. */
  readonly #changing = new Map<string, { readonly conversation?: string; readonly at: number }>();
  readonly #timer = setInterval(() => this.#forget(Date.now() - KEPT_MS), FRESH_MS).unref();
  #unheard = 0;

  constructor(private readonly services: Services) {
    services.use(openDoorbell).on(OVER, (id) => this.noteEnd(id));
    services.use(openDoorbell).on(ENDED, (id, note) => this.#hear(id, note).catch((error) => this.#fail(error)));
  }

  /** Hears of each call that a hook lets through. Returns whether the disk can be as its decision found it. */
  noteCall(call: Call, { id, verdict }: Decision): boolean {
    const { conversation } = call;
    const at = Date.now();
    // A host may put several calls to the hook before it runs the first.
    const isNext = ![...this.#changing].some(
      ([other, each]) => other !== id && each.conversation === conversation && at - each.at < FRESH_MS,
    );
    if (mayChangeFiles(call, verdict)) this.#changing.set(id, { conversation, at });
    return isNext;
  }

  noteEnd(id: string): void {
    this.#changing.delete(id);
  }

  /**
   * The host is not kept waiting for this, and nothing comes of a failure but a slower call. A plan's life counts from
   * `readAt`, when the decision began to read the disk, as the judge may have taken long since. Without it there is no plan.
   */
  prepareSoon(hooked: HookedCall, readAt?: number): void {
    if (hooked.call.command.length > LONGEST_COMMAND || !FILE_NAME.test(hooked.id)) return;
    setImmediate(() => this.#prepare(hooked, readAt).catch((error) => this.#fail(error)));
  }

  /** A plan is good for one run. */
  take(id: string): EarlyPlan | undefined {
    const prepared = this.#calls.get(id);
    const early = prepared?.early;
    if (!early) return undefined;
    prepared.early = undefined;
    this.#unheard = 0;
    setImmediate(() => remove(prepared.files.filter((file) => file.endsWith('.plan'))));
    return early;
  }

  close(): void {
    clearInterval(this.#timer);
    this.#forget(Infinity);
  }

  async #prepare(hooked: HookedCall, readAt: number | undefined): Promise<void> {
    const { call, decision, entry, id } = hooked;
    // A host with two of lictor's hooks gets one decision, and a ticket from each.
    let prepared = this.#calls.get(decision.id);
    if (!prepared) {
      prepared = { madeAt: Date.now(), files: [this.#fileOf(decision.id, 'answer')] };
      this.#calls.set(decision.id, prepared);
      if (readAt !== undefined && process.platform === 'linux') {
        const early = await planEarly(hooked, this.services);
        if (early) this.#writePlans(early, prepared, readAt + FRESH_MS);
      }
    }
    const { early } = prepared;
    const direct = early?.direct && {
      ...early.direct,
      path: early.direct.shell,
      file: this.#fileOf(decision.id, DIRECT),
    };
    const terms = early && { ...early.terms, file: this.#fileOf(decision.id, 'plan'), direct };
    // With no entry line, the call is handed over before the host has set the shell's options.
    const names = entry ? usedNames(call.command, decision.verdict) : undefined;
    const [draft, script] = [this.#fileOf(id, 'draft'), this.#fileOf(id, 'sh')];
    // A conversation's script is written over by its next call, and swept with the tickets.
    if (entry) prepared.files.push(script);
    writeFileSync(draft, termsScript({ ...hooked, text: entry + call.command }, names, terms), { mode: 0o600 });
    renameSync(draft, script);
  }

  #writePlans(early: EarlyPlan, prepared: Prepared, expiresAt: number): void {
    const { id } = early.admission.decision;
    const doorbell = this.services.use(openDoorbell);
    if (this.#unheard++ > 0) doorbell.search();
    const notes = doorbell.folders.map((folder) => `${folder}/${ENDED}-${id}`);
    const shared = { ...early, expiresAt, notes, answer: this.#fileOf(id, 'answer') };
    for (const [ending, plan] of Object.entries({ plan: early.plan, [DIRECT]: early.direct })) {
      if (!plan) continue;
      prepared.files.push(this.#fileOf(id, ending));
      writeFileSync(this.#fileOf(id, ending), encodePrepared({ ...shared, plan }), { mode: 0o600 });
    }
    prepared.early = early;
  }

  /** A shim whose note is not taken soon takes it back, and starts a server. */
  async #hear(id: string, note: string): Promise<void> {
    if (!this.#calls.get(id)?.early) return void setTimeout(takeRing, FRESH_MS, note).unref();
    if (await answerNote(note, this.#fileOf(id, 'answer'), () => this.take(id), this.services)) this.noteEnd(id);
  }

  #fileOf(name: string, ending: string): string {
    return ticketFile(`${name}.${ending}`, this.services.paths);
  }

  #forget(before: number): void {
    for (const [id, { at }] of this.#changing) if (at < before) this.#changing.delete(id);
    for (const [id, { files, madeAt }] of this.#calls) {
      if (madeAt >= before) break;
      this.#calls.delete(id);
      remove(files);
    }
  }

  #fail(error: unknown): void {
    this.services.use(openAudit).record({ type: 'failure', part: 'daemon', message: messageOf(error) });
  }
}

function remove(files: readonly string[]): void {
  for (const file of files) attempt(() => unlinkSync(file));
}
