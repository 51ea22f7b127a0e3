import type { Call } from '../../analysis/call.ts';
import type { Step } from '../../analysis/step.ts';
import { isAlive } from '../../base/alive.ts';
import { isWithin } from '../../base/real-path.ts';
import type { Services } from '../../base/services.ts';
import type { Config } from '../../config/config.ts';
import { maskSecrets } from '../../secrets/commands.ts';
import type { Objects } from '../store/objects.ts';
import type { CallLabel, Checkpoint, OpenCall, Records } from '../store/records.ts';
import { isSweepDue, type Store, sweep } from '../store/sweep.ts';
import { Endings } from './endings.ts';
import { Keeper } from './keeper.ts';
import { noticeOf } from './notice.ts';
import { BEFORE_MS, labelOf, type Moment, now, Recorder, type RecorderTerms } from './recorder.ts';
import { type CheckpointScope, scopeOf } from './scope.ts';

/** A command that starts later than this after its hook, as it does after a dialog, gets a new checkpoint. */
export const FRESH_MS = 1000;

export interface Opening {
  readonly id: string;
  readonly call: Call;
  readonly steps: readonly Step[];
  readonly config: Config;
  /** The call as one text. */
  readonly text: string;
  readonly manner?: Checkpoint['manner'];
  readonly isWrapped?: boolean;
  /** The process that will report its end, if not this one. */
  readonly runner?: number;
  /** Whether it may be a part of another call, as a line of `make SHELL=lictor-sh` is. */
  readonly isNested?: boolean;
  /** Takes the line about an earlier call of the conversation, which lost work and whose end nothing reported. */
  onNotice?(notice: string): void;
}

export function openCheckpoints(services: Services): Checkpoints {
  return new Checkpoints(services);
}

/** Keeps how things stand before a call. `endings` records afterwards what the call has changed. */
export class Checkpoints implements Store {
  readonly objects: Objects;
  readonly records: Records;
  readonly endings: Endings;
  private readonly recorder: Recorder;
  #upkeep?: Promise<void>;

  constructor(private readonly services: Services) {
    this.recorder = new Recorder(services);
    this.objects = this.recorder.objects;
    this.records = this.recorder.records;
    this.endings = new Endings(this.recorder, services);
  }

  /** Makes the store if need be, and says whether it can be written. */
  open(): boolean {
    return this.recorder.open();
  }

  /** Undefined where the store is read-only. Throws where the checkpoint fails. */
  async begin(opening: Opening, scope: CheckpointScope = this.#scopeOf(opening)): Promise<Checkpoint | undefined> {
    const { id, call, config, text, manner, isWrapped } = opening;
    if (!this.open()) return undefined;
    const terms = await this.recorder.termsOf(config);
    const moment: Moment = new Map();
    const isOver = ({ checkpoint }: OpenCall): boolean =>
      checkpoint.conversation === call.conversation && checkpoint.agent === call.agent && !checkpoint.manner;
    for (const record of await this.endings.closeEarlier(isOver, moment, BEFORE_MS, id)) {
      const notice = record.conversation === call.conversation && noticeOf(record, 'earlier');
      if (notice) opening.onNotice?.(notice);
    }
    const untold = opening.onNotice && this.endings.untold(call.conversation);
    if (untold) opening.onNotice?.(untold);
    const roots = await this.recorder.take(
      [...scope.projects, ...scope.others].map((path) => ({ path })),
      scope.projects,
      terms,
      moment,
      BEFORE_MS,
    );
    const command = labelOf(text);
    const label = { id, project: scope.project, command, agent: call.agent, conversation: call.conversation };
    const ending = { manner, isWrapped, bells: isWrapped ? this.endings.bells() : undefined };
    const checkpoint = this.#save({ ...label, ...scope.intent, ...ending, roots, projects: scope.projects });
    this.#keepUp(terms);
    return checkpoint;
  }

  /** Notes that this process is about to run a call, whose checkpoint is taken again unless it is fresh. */
  async start(opening: Opening): Promise<Checkpoint | undefined> {
    const isWritable = this.open();
    const earlier = this.records.checkpoint(opening.id);
    if (!isWritable) return earlier;
    const scope = this.#scopeOf(opening);
    const isOuter = ({ checkpoint, runner }: OpenCall): boolean =>
      checkpoint.project === scope.project && !checkpoint.manner && runner !== undefined && isAlive(runner);
    if (opening.isNested && this.records.openCalls().some(isOuter)) {
      this.discard(opening.id);
      return undefined;
    }
    const isCovered = (path: string): boolean => earlier?.roots.some((root) => isWithin(path, root.path)) === true;
    const isFresh =
      earlier && Date.now() - earlier.startedAt < FRESH_MS && [...scope.projects, ...scope.others].every(isCovered);
    // A host may run one call twice, first in its sandbox and then outside. Both runs are undone as one.
    if (!isFresh && !(earlier && this.endings.endingOf(earlier))) {
      const isRerun = !earlier && this.records.summary(opening.id) !== undefined;
      const checkpoint = await this.begin({ ...opening, id: isRerun ? `${opening.id}r` : opening.id }, scope);
      if (!checkpoint) return undefined;
      if (earlier) this.records.remove(earlier.id);
      this.records.markRunning(checkpoint.id, opening.runner);
      return checkpoint;
    }
    this.adopt(opening.id, opening.runner);
    return earlier;
  }

  /** Notes that this process runs a call under the checkpoint that its hook has taken. */
  adopt(id: string, runner?: number): void {
    this.endings.forgetNote(id);
    this.records.markRunning(id, runner);
  }

  /** Forgets the checkpoint of a call that will not run. */
  discard(id: string): void {
    if (this.objects.isWritable) this.records.dropCheckpoint(id);
  }

  /**
   * What adds files to a call's checkpoint. A call that has none gets one with no snapshot, and so does a background
   * job that outlives its call. Throws where the store cannot be written.
   */
  async keeperFor(call: Omit<CallLabel, 'startedAt'>, manner?: Checkpoint['manner']): Promise<Keeper> {
    if (!this.open()) throw new Error("lictor's store cannot be written from here");
    const { records } = this;
    const id = !records.checkpoint(call.id) && (manner || records.summary(call.id)) ? `${call.id}b` : call.id;
    const label = { ...call, id, command: maskSecrets(call.command) };
    const checkpoint =
      records.checkpoint(id) ?? this.#save({ ...label, named: [], irreversible: [], roots: [], manner });
    return new Keeper(this, checkpoint, (await this.recorder.termsAt(call.project)).maxBytes);
  }

  async close(): Promise<void> {
    await this.endings.close();
    await this.#upkeep;
    this.recorder.snapshots.close();
  }

  #scopeOf({ call, steps }: Opening): CheckpointScope {
    return scopeOf(call, steps, this.services.paths);
  }

  #save(call: Omit<Checkpoint, 'startedAt' | 'others'>): Checkpoint {
    const checkpoint = { ...call, startedAt: now(), others: this.records.journalLength() };
    this.records.saveCheckpoint(checkpoint);
    return checkpoint;
  }

  /** Sweeps behind the call's back. */
  #keepUp(terms: RecorderTerms): void {
    if (this.#upkeep || !isSweepDue(this, terms)) return;
    this.recorder.snapshots.saveHeads();
    this.#upkeep = sweep(this, terms)
      .catch((error) => this.recorder.fail(error))
      .finally(() => {
        this.#upkeep = undefined;
      });
  }
}
