import type { Call } from '../analysis/call.ts';
import { isHarmlessDevice } from '../analysis/facts/places.ts';
import type { Finding } from '../analysis/finding.ts';
import { stageOf } from '../analysis/stage.ts';
import type { Effect, Step } from '../analysis/step.ts';
import type { TracedStep } from '../analysis/trace/model.ts';
import { stops } from '../base/action.ts';
import { messageOf } from '../base/errors.ts';
import type { Services } from '../base/services.ts';
import type { Config } from '../config/config.ts';
import { combine } from '../policy/assess/combine.ts';
import type { Verdict } from '../policy/verdict.ts';
import type { Checkpoints, Opening } from '../recovery/calls/checkpoints.ts';
import type { Checkpoint } from '../recovery/store/records.ts';
import { textOf } from '../shell/words.ts';
import { openAudit } from '../store/audit/log.ts';
import { blocks } from './consent.ts';
import type { GateOptions } from './decision.ts';
import { describe, toolOf } from './describe.ts';

const UNDO_RULE = 'lictor.undo';

/** One decision's dealings with `lictor undo`: it has a checkpoint taken, and lets what is kept count. It never throws. */
export class Recovery {
  /** What the agent is to be told. */
  readonly notes: string[] = [];
  #taken?: Checkpoints;

  constructor(
    private readonly id: string,
    private readonly call: Call,
    private readonly options: GateOptions,
    private readonly services: Services,
  ) {}

  /** The verdict without its objections to losing the agent's own work, or else marked if its losses can be undone. */
  async soften(verdict: Verdict): Promise<Verdict> {
    const { config, action, findings } = verdict;
    if (!config || !isUndoOn(config) || action === 'deny') return verdict;
    const doubts = findings.filter((finding) => isObjection(finding) && (finding.loss || finding.rule === UNDO_RULE));
    const { checkpoint: wanted } = this.options;
    const isTaken =
      wanted !== undefined && (doubts.length > 0 || !wanted.isForObjections) && mayChangeFiles(this.call, verdict);
    if (!isTaken && doubts.length === 0) return verdict;
    try {
      const checkpoints = await checkpointsOf(this.services);
      const checkpoint = isTaken ? await this.#take(checkpoints, verdict, config) : this.#earlier(checkpoints);
      return checkpoint && doubts.length > 0 ? await this.#weigh(checkpoints, checkpoint, verdict, doubts) : verdict;
    } catch (error) {
      if (isTaken && !wanted.isForObjections) this.notes.push(noteFailure(error, this.services));
      return verdict;
    }
  }

  /** For a call that will not run. */
  discard(): void {
    try {
      this.#taken?.discard(this.id);
    } catch {
      // It is closed later, as any call whose end was not seen.
    }
  }

  async #take(checkpoints: Checkpoints, verdict: Verdict, config: Config): Promise<Checkpoint | undefined> {
    this.#taken = checkpoints;
    const opening = { ...openingOf(this.id, this.call, verdict, config), ...this.options.checkpoint };
    return checkpoints.begin({ ...opening, onNotice: (notice) => this.notes.push(notice) });
  }

  #earlier({ records }: Checkpoints): Checkpoint | undefined {
    const id = (this.call.kind === 'exec' ? this.call.checkpoint : undefined) ?? this.options.parent;
    return id === undefined ? undefined : records.checkpoint(id);
  }

  async #weigh(
    store: Checkpoints,
    checkpoint: Checkpoint,
    verdict: Verdict,
    doubts: readonly Finding[],
  ): Promise<Verdict> {
    const { isKept, isOwnWork } = await import('../recovery/calls/own-work.ts');
    const { loss, config } = verdict;
    const isAllOwn = loss !== undefined && (await isOwnWork(store, checkpoint, loss, this.call.kind === 'exec'));
    const lifted = new Set(doubts.filter((finding) => finding.loss && isAllOwn));
    for (const finding of doubts) {
      if (
        finding.rule === UNDO_RULE &&
        (await undoesOwnCall(store, checkpoint, finding.step, this.services.paths.home))
      )
        lifted.add(finding);
    }
    const rest = verdict.findings.filter((finding) => !lifted.has(finding));
    if (config && lifted.size > 0) {
      const facts = { call: this.call, config, stage: stageOf(this.call) };
      const softened = combine(facts, rest, verdict.steps as readonly TracedStep[]);
      if (!stops(softened.action)) return { ...softened, rewritten: verdict.rewritten };
    }
    const isAboutLosses = verdict.findings.filter(blocks).every((finding) => finding.loss);
    return loss && isAboutLosses && (await isKept(store, checkpoint, loss))
      ? { ...verdict, isUndoable: true }
      : verdict;
  }
}

export function isUndoOn({ undo }: Config): boolean {
  return undo?.enabled !== false;
}

export async function checkpointsOf(services: Services): Promise<Checkpoints> {
  return services.use((await import('../recovery/calls/checkpoints.ts')).openCheckpoints);
}

export function openingOf(id: string, call: Call, { steps, rewritten }: Verdict, config: Config): Opening {
  const subject = call.kind === 'tool' ? [] : [rewritten ?? describe(call).replaceAll('\n', ' ')];
  const text = call.kind === 'shell' ? (rewritten ?? call.command) : [toolOf(call), ...subject].join(' ');
  return { id, call, steps, config, text };
}

/** Records a checkpoint's failure, and returns the words for it. */
export function noteFailure(error: unknown, services: Services): string {
  const message = `no checkpoint could be taken, so this call cannot be undone: ${messageOf(error)}`;
  services.use(openAudit).record({ type: 'failure', part: 'undo', message });
  return message;
}

/** False only for a call that is known to change no file. */
export function mayChangeFiles(call: Call, { steps, findings, rule }: Verdict): boolean {
  if (call.kind === 'file') return call.files.some(({ effect }) => effect !== 'read');
  if (call.kind !== 'shell')
    return call.kind === 'tool' && (call.tool.startsWith('mcp__') || steps.some(({ work }) => work !== 'read'));
  const isChange = ({ kind, target }: Effect): boolean =>
    (kind === 'write' || kind === 'delete') && !isHarmlessDevice(textOf(target) ?? '');
  return (
    steps.some(({ work, effects }) => (work !== 'read' && work !== 'query') || effects.some(isChange)) ||
    findings.some(({ work, about }) => work === 'unknown' || about === 'text') ||
    (steps.length === 0 && rule !== 'shell.empty')
  );
}

function isObjection({ action, source }: Finding): boolean {
  return (action === 'ask' || action === 'defer') && source !== 'user';
}

/** Whether a `lictor undo` takes back a call of this same conversation, and overwrites nobody's later work. */
async function undoesOwnCall(
  store: Checkpoints,
  call: Checkpoint,
  step: Step | undefined,
  home: string,
): Promise<boolean> {
  // A person needs no leave to undo.
  if (call.agent === undefined) return true;
  const words = step?.args.slice(1).map(textOf) ?? [undefined];
  const own = words.includes('--') ? words.slice(0, words.indexOf('--')) : words;
  const [id, ...more] = own.filter((word) => word !== '--yes' && word !== '-y');
  if (own.includes(undefined) || more.length > 0 || call.conversation === undefined) return false;
  const { latestLossIn } = await import('../recovery/undo/history.ts');
  // After a `cd`, another project's latest call would be meant.
  const isHere = (step as TracedStep).folders.every((folder) => textOf(folder)?.startsWith(call.project));
  const target =
    id === undefined ? isHere && latestLossIn(store.records, call.project, home) : store.records.summary(id);
  return !!target && target.conversation === call.conversation && target.agent === call.agent;
}
