import { existsSync } from 'node:fs';
import type { Call } from '../../analysis/call.ts';
import { messageOf } from '../../base/errors.ts';
import { isWritable } from '../../base/files.ts';
import type { Services } from '../../base/services.ts';
import { checkpointsOf, isUndoOn, mayChangeFiles, noteFailure, openingOf } from '../../decision/recovery.ts';
import type { Opening } from '../../recovery/calls/checkpoints.ts';
import type { Zone } from '../../recovery/watch/change.ts';
import type { Ground } from '../../recovery/watch/zones.ts';
import { openAudit } from '../../store/audit/log.ts';
import type { Admission } from '../admit/admit.ts';
import type { PlannedCaller, ShellCaller } from '../caller.ts';

/** The admission, with the id of the checkpoint under which its command is about to run. It never throws. */
export async function withCheckpoint(
  { cwd, env, services, warn }: ShellCaller,
  admission: Admission,
  terms: Pick<Opening, 'manner' | 'runner' | 'isNested'>,
): Promise<Admission> {
  const { job, decision, context } = admission;
  const { config, verdict } = decision;
  const { agent, conversation, isSupervised } = context;
  const call: Call = { kind: 'shell', command: job.label, cwd, env, agent, conversation };
  if (!config || !isUndoOn(config) || (job.text !== undefined && !mayChangeFiles(call, verdict))) return admission;
  try {
    const manner = isSupervised ? 'supervised' : job.ticket?.live ? 'background' : terms.manner;
    const opening = { ...openingOf(context.decision, call, verdict, config), ...terms, manner };
    // A sandbox can only go by the checkpoint that the hook took.
    const checkpoint = isSandboxed(services)
      ? new (await import('../../recovery/store/records.ts')).Records(services.paths.kept).checkpoint(opening.id)
      : await (await checkpointsOf(services)).start(opening);
    return { ...admission, context: { ...context, checkpoint: checkpoint?.id } };
  } catch (error) {
    const message = noteFailure(error, services);
    // The hook has said so.
    if (!job.ticket) warn(`lictor: ${message}\n`);
    return admission;
  }
}

/** Takes up the checkpoint of a call that has begun on a prepared plan. It never throws. */
export async function adoptCheckpoint(id: string, services: Services): Promise<void> {
  try {
    if (!isSandboxed(services)) (await checkpointsOf(services)).adopt(id);
  } catch (error) {
    services.use(openAudit).record({ type: 'failure', part: 'undo', message: messageOf(error) });
  }
}

/** Files are watched for a call that has a checkpoint, except in a sandbox from which nothing could be kept. */
export async function planWatch(
  id: string | undefined,
  { env, services }: PlannedCaller,
): Promise<{ ground: Ground; zones: Zone[] } | undefined> {
  if (id === undefined || isSandboxed(services)) return undefined;
  const { objects, records } = await checkpointsOf(services);
  const checkpoint = records.checkpoint(id);
  if (!checkpoint) return undefined;
  const { firstZones, groundOf } = await import('../../recovery/watch/zones.ts');
  const ground = groundOf(checkpoint, objects);
  return { ground, zones: firstZones(ground, services.paths, env) };
}

/** Records what a call has changed. Returns the line to end it with, if it lost work that it did not name. */
export async function endCheckpoint(id: string, services: Services): Promise<string | undefined> {
  try {
    const answer =
      isSandboxed(services) && (await (await import('../../recovery/calls/ring.ts')).ringFor(id, services.paths));
    const record = answer ? answer.record : await (await checkpointsOf(services)).endings.endCommand(id);
    return record && (await import('../../recovery/calls/notice.ts')).noticeOf(record);
  } catch (error) {
    // The checkpoint stays, and a later look makes the record.
    services.use(openAudit).record({ type: 'failure', part: 'undo', message: messageOf(error) });
    return undefined;
  }
}

function isSandboxed({ resident, paths }: Services): boolean {
  return !resident && existsSync(paths.kept) && !isWritable(paths.kept);
}
