import { isAlive } from '../../base/alive.ts';
import { type Doorbell, openDoorbell, takeRing } from '../../base/doorbell.ts';
import { hasCode, messageOf, UserError } from '../../base/errors.ts';
import type { Services } from '../../base/services.ts';
import { gapOf } from '../store/entry.ts';
import type { CallLabel, CallRecord, Change, Checkpoint, OpenCall } from '../store/records.ts';
import { type CallEnding, EndNotes } from './end-notes.ts';
import { noticeOf } from './notice.ts';
import { BEFORE_MS, labelOf, type Moment, now, type Recorder, type RecorderTerms } from './recorder.ts';
import { OVER } from './ring.ts';

/** What a call has made can wait for the next checkpoint. */
const AFTER_MS = 3000;
/** Enough to see all that most calls have changed, and all that any has destroyed. */
const GLANCE_MS = 25;
/** Another conversation's call of which nothing more was heard is presumed over after this long. */
const ABANDONED_MS = 60 * 60_000;
const EDIT_DELAY_MS = 2 * 60_000;

/** A host's word that a command is over. */
export interface Ended {
  readonly agent: string;
  readonly conversation?: string;
  /** Absent where the host does not say which. */
  readonly command?: string;
  /** Whether the agent will read the reply. If not, the line about lost work waits for one that it will. */
  readonly isHeard: boolean;
}

/** Learns that calls are over, in each of the ways that there are, and has them recorded. */
export class Endings {
  readonly #notes: EndNotes;
  readonly #doorbell?: Doorbell;
  readonly #isResident: boolean;
  readonly #unfinished = new Set<Promise<unknown>>();
  #hasSearched = false;

  constructor(
    private readonly recorder: Recorder,
    services: Services,
  ) {
    this.#notes = new EndNotes(services.paths, recorder.objects);
    this.#isResident = services.resident;
    this.#doorbell = services.resident ? services.use(openDoorbell) : undefined;
    this.#doorbell?.on(OVER, (id, file) => {
      if (takeRing(file)) this.endCommand(id).catch((error) => recorder.fail(error));
    });
  }

  /** The folders in which a call in a sandbox can tell this process of its end. */
  bells(): string[] | undefined {
    if (this.#doorbell && !this.#hasSearched) this.#search();
    return this.#doorbell?.folders;
  }

  /** For a call that runs again, of which a sandbox's note would tell too little. */
  forgetNote(id: string): void {
    this.#notes.remove(id);
  }

  async close(): Promise<void> {
    this.#doorbell?.close();
    await Promise.all(this.#unfinished);
  }

  /** Records what a call has changed, now that it is over. Undefined where that is nothing. */
  async end(id: string, amended: Partial<CallLabel> = {}): Promise<CallRecord | undefined> {
    this.recorder.open();
    const checkpoint = this.recorder.records.checkpoint(id);
    try {
      return checkpoint && (await this.#close({ ...checkpoint, ...amended }, 'seen', new Map(), AFTER_MS));
    } catch (error) {
      this.recorder.records.release(id);
      throw error;
    }
  }

  /**
   * The same for a command, which then waits only to hear whether it has lost work. Where it has only made many files, as
   * a clone does, the daemon keeps them and makes the record afterwards.
   */
  async endCommand(id: string): Promise<CallRecord | undefined> {
    const { recorder } = this;
    const checkpoint = this.#isResident && recorder.open() ? recorder.records.checkpoint(id) : undefined;
    if (!checkpoint || recorder.records.kept(id).size > 0) return this.end(id);
    try {
      const terms = await recorder.termsAt(checkpoint.project);
      const changes = await recorder.changesOf(checkpoint, terms, new Map(), GLANCE_MS);
      if (!changes.some(({ after }) => gapOf(after) === 'late'))
        return await this.#record(checkpoint, 'seen', changes, terms);
      if (changes.some(({ before }) => before)) return await this.end(id);
      recorder.records.remove(id);
      recorder.records.reopen(id);
      const finishing = this.#finish(checkpoint, terms).catch((error) => recorder.fail(error));
      this.#unfinished.add(finishing);
      finishing.then(() => this.#unfinished.delete(finishing));
      return undefined;
    } finally {
      recorder.records.release(id);
    }
  }

  /** Ends the call that a host means, unless `lictor-sh` has run it. Returns the line about lost work, if there is one. */
  async endUnwrapped({ agent, conversation, command, isHeard }: Ended): Promise<string | undefined> {
    const { records } = this.recorder;
    const label = command === undefined ? undefined : labelOf(command);
    const isMeant = ({ checkpoint, runner }: OpenCall): boolean =>
      checkpoint.agent === agent &&
      checkpoint.conversation === conversation &&
      runner === undefined &&
      !checkpoint.expected &&
      checkpoint.manner === undefined &&
      (label === undefined || checkpoint.command === label);
    const latestIn = (calls: OpenCall[]): OpenCall | undefined =>
      calls.filter(isMeant).sort((a, b) => b.checkpoint.startedAt - a.checkpoint.startedAt)[0];
    // A call that runs beside another is presumed over when the other begins.
    const isRecent = ({ checkpoint }: OpenCall): boolean =>
      label !== undefined && Date.now() - checkpoint.startedAt < ABANDONED_MS;
    const meant = latestIn(records.openCalls()) ?? latestIn(records.openCalls('idle').filter(isRecent));
    const record = meant && (await this.endCommand(meant.checkpoint.id));
    const notice = record && noticeOf(record);
    if (isHeard) return notice ?? this.untold(conversation);
    if (record && notice) records.leaveUntold(conversation, record.id);
    return undefined;
  }

  /** Brings the records up to date for a reader: each call that is not known to be running counts as over. */
  async catchUp(isWanted: (call: Checkpoint) => boolean = () => true): Promise<void> {
    if (!this.recorder.open()) return;
    const unended = [...this.recorder.records.openCalls(), ...this.recorder.records.openCalls('idle')];
    if (unended.some(({ checkpoint }) => checkpoint.isWrapped)) this.#search();
    await this.closeEarlier(({ checkpoint }) => isWanted(checkpoint), new Map(), BEFORE_MS);
  }

  /** What a call that is still running, or whose end is only in a sandbox's note, has changed. It stores no record. */
  async preview(checkpoint: Checkpoint): Promise<CallRecord | undefined> {
    const ending = this.endingOf(checkpoint);
    const terms = await this.recorder.termsAt(checkpoint.project);
    const changes = ending?.changes ?? (await this.recorder.changesOf(checkpoint, terms, new Map(), BEFORE_MS));
    return this.recorder.recordOf(checkpoint, { endedAt: ending?.endedAt ?? Date.now(), changes }, !ending, terms);
  }

  /** The newest goes first, so that the ones before it can leave its changes out. Returns those whose end it inferred. */
  async closeEarlier(
    isOver: (call: OpenCall) => boolean,
    moment: Moment,
    withinMs: number,
    but?: string,
  ): Promise<CallRecord[]> {
    await Promise.all(this.#unfinished);
    const inferred: CallRecord[] = [];
    const open = this.recorder.records.openCalls().filter(({ checkpoint }) => checkpoint.id !== but);
    for (const call of open.sort((a, b) => b.checkpoint.startedAt - a.checkpoint.startedAt)) {
      const { checkpoint, runner } = call;
      if (runner !== undefined && isAlive(runner)) continue;
      const isAbandoned = runner !== undefined || Date.now() - checkpoint.startedAt > ABANDONED_MS;
      const isPresumedOver = isAbandoned || isOver(call);
      const ending = this.endingOf(checkpoint, isPresumedOver);
      if (!ending && !isPresumedOver) continue;
      const record = await this.#close(checkpoint, ending ?? 'inferred', moment, withinMs).catch((error) => {
        this.recorder.fail(error);
        // It is tried again, unless the store has lost part of the checkpoint.
        if (hasCode(error, 'ENOENT') || error instanceof SyntaxError)
          this.recorder.records.dropCheckpoint(checkpoint.id);
        else if (but === undefined) throw new UserError(`a call's changes could not be recorded: ${messageOf(error)}`);
      });
      if (record && !ending) inferred.push(record);
    }
    for (const id of this.#notes.ids()) {
      const checkpoint = id === but ? undefined : this.recorder.records.checkpoint(id);
      const ending = checkpoint && this.#notes.read(checkpoint);
      if (ending) await this.#close(checkpoint, ending, moment, withinMs).catch((error) => this.recorder.fail(error));
      else if (id !== but) this.#notes.remove(id);
    }
    return inferred;
  }

  endingOf(checkpoint: Checkpoint, maySearch: boolean = true): CallEnding | undefined {
    const known = checkpoint.isWrapped ? this.#notes.read(checkpoint) : undefined;
    if (known || !checkpoint.isWrapped || !maySearch) return known;
    this.#search();
    return this.#notes.read(checkpoint);
  }

  untold(conversation: string | undefined): string | undefined {
    const record = this.recorder.records.takeUntold(conversation);
    return record && noticeOf(record, 'earlier');
  }

  #search(): void {
    this.#hasSearched = true;
    this.#notes.search();
    this.#doorbell?.search();
  }

  async #close(
    checkpoint: Checkpoint,
    end: 'seen' | 'inferred' | CallEnding,
    moment: Moment,
    withinMs: number,
  ): Promise<CallRecord | undefined> {
    const terms = await this.recorder.termsAt(checkpoint.project);
    // After a note too, as this is what stores the files that the call has made.
    const changes = await this.recorder.changesOf(checkpoint, terms, moment, withinMs);
    return this.#record(checkpoint, end, changes, terms);
  }

  async #finish(checkpoint: Checkpoint, terms: RecorderTerms): Promise<void> {
    const { records } = this.recorder;
    const changes = await this.recorder.changesOf(checkpoint, terms, new Map(), BEFORE_MS);
    const record = await this.recorder.recordOf(checkpoint, { endedAt: now(), changes }, false, terms);
    // `lictor undo` may have been quicker to make the record, and have changed the files since.
    if (record && !records.summary(checkpoint.id)) records.save(record);
    records.dropCheckpoint(checkpoint.id);
  }

  async #record(
    checkpoint: Checkpoint,
    end: 'seen' | 'inferred' | CallEnding,
    changes: readonly Change[],
    terms: RecorderTerms,
  ): Promise<CallRecord | undefined> {
    const { id } = checkpoint;
    const ending = typeof end === 'string' ? { endedAt: now(), changes } : end;
    const record = await this.recorder.recordOf(checkpoint, ending, end === 'inferred', terms);
    if (!this.recorder.objects.isWritable) {
      this.#notes.leave(id, ending);
      return record;
    }
    if (record) this.recorder.records.save(record);
    else this.recorder.records.remove(id);
    // A host may put several edits to the hook before it makes the first.
    if (checkpoint.expected && !record && Date.now() - checkpoint.startedAt < EDIT_DELAY_MS) return undefined;
    // A call that nothing can report on again is closed for good.
    if (end === 'inferred' && !checkpoint.expected) this.recorder.records.markIdle(id);
    else this.recorder.records.dropCheckpoint(id);
    if (typeof end !== 'string') this.#notes.remove(id);
    return record;
  }
}
