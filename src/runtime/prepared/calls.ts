/**
 * The wrapper would decide a call again, and in a sandbox start Node for that. So once the hook has answered, the daemon
 * writes the plan beside the ticket, with the terms on which it holds. Where they do not, the wrapper decides as ever.
 */
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import type { Call } from '../../analysis/call.ts';
import { openDoorbell } from '../../base/doorbell.ts';
import { attempt, messageOf } from '../../base/errors.ts';
import type { Services } from '../../base/services.ts';
import type { Decision } from '../../decision/decision.ts';
import { mayChangeFiles } from '../../decision/recovery.ts';
import { ticketFile } from '../../decision/tickets.ts';
import { wholeLimit } from '../../output/request.ts';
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

interface Prepared {
  /** Its files are this with the endings `.sh`, `.plan` and `.answer`. */
  readonly file: string;
  readonly madeAt: number;
  /** Absent once it has been used or withdrawn. */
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
    services.use(openDoorbell).on(ENDED, (id, note) => {
      const file = this.#calls.get(id)?.file;
      answerNote(note, `${file}.answer`, () => this.take(id), services)
        .then((isOver) => isOver && this.noteEnd(id))
        .catch((error) => this.#fail(error));
    });
  }

  /** Hears of each call that a hook lets through. Returns whether the disk can be as its decision found it. */
  noteCall(call: Call, { id, verdict }: Decision): boolean {
    const { conversation } = call;
    const at = Date.now();
    // A host may put several calls to the hook before it runs the first.
    const isNext = ![...this.#changing.values()].some(
      (each) => each.conversation === conversation && at - each.at < FRESH_MS,
    );
    if (mayChangeFiles(call, verdict)) this.#changing.set(id, { conversation, at });
    return isNext;
  }

  noteEnd(id: string): void {
    this.#changing.delete(id);
  }

  /** The host is not kept waiting for this. Nothing comes of a failure but a slower call. */
  prepareSoon(hooked: HookedCall, mayPlan: boolean): void {
    if (hooked.call.command.length > LONGEST_COMMAND) return;
    const decidedAt = Date.now();
    setImmediate(() => this.#prepare(hooked, mayPlan, decidedAt).catch((error) => this.#fail(error)));
  }

  /** A plan is good for one run. */
  take(id: string): EarlyPlan | undefined {
    const prepared = this.#calls.get(id);
    const early = prepared?.early;
    if (!early) return undefined;
    prepared.early = undefined;
    this.#unheard = 0;
    setImmediate(() => attempt(() => rmSync(`${prepared.file}.plan`)));
    return early;
  }

  close(): void {
    clearInterval(this.#timer);
    this.#forget(Infinity);
  }

  async #prepare(hooked: HookedCall, mayPlan: boolean, decidedAt: number): Promise<void> {
    const { call, decision, entry, id } = hooked;
    const file = ticketFile(id, this.services.paths);
    const early = mayPlan && process.platform === 'linux' ? await planEarly(hooked, this.services) : undefined;
    this.#calls.set(decision.id, { file, madeAt: Date.now(), early });
    if (early && decision.config) {
      const doorbell = this.services.use(openDoorbell);
      if (this.#unheard++ > 0) doorbell.search();
      const notes = doorbell.folders.map((folder) => `${folder}/${ENDED}-${decision.id}`);
      const alone = {
        mostBytes: wholeLimit({ config: decision.config, host: hooked.host, steps: [] }),
        answer: `${file}.answer`,
        notes,
      };
      const prepared = encodePrepared({ ...early, ...alone, expiresAt: decidedAt + FRESH_MS });
      writeFileSync(`${file}.plan`, prepared, { mode: 0o600 });
    }
    const terms = early && { ...early.terms, file: `${file}.plan` };
    const script = termsScript(
      { ...hooked, text: entry + call.command },
      usedNames(call.command, decision.verdict),
      terms,
    );
    writeFileSync(`${file}.draft`, script, { mode: 0o600 });
    renameSync(`${file}.draft`, `${file}.sh`);
  }

  #forget(before: number): void {
    for (const [id, { at }] of this.#changing) if (at < before) this.#changing.delete(id);
    for (const [id, { file, madeAt }] of this.#calls) {
      if (madeAt >= before) break;
      this.#calls.delete(id);
      for (const ending of ['sh', 'plan', 'answer']) attempt(() => rmSync(`${file}.${ending}`, { force: true }));
    }
  }

  #fail(error: unknown): void {
    this.services.use(openAudit).record({ type: 'failure', part: 'daemon', message: messageOf(error) });
  }
}
