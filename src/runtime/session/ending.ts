import { LINE_FEED } from '../../base/newlines.ts';
import type { Services } from '../../base/services.ts';
import type { CaptureResult } from '../../output/request.ts';
import { openAudit } from '../../store/audit/log.ts';
import type { Stream } from '../../store/outputs/format.ts';
import type { RunContext } from '../plan.ts';
import { endCheckpoint } from './recovery.ts';

interface Ending {
  /** 128 plus the number of a fatal signal. */
  readonly exit: number;
  readonly captured?: CaptureResult;
  /** The last that the command printed. */
  readonly latest?: Uint8Array;
}

/** Records a call's changes and its outcome. Returns the line to end it with, which is empty unless it lost work. */
export async function conclude(
  context: RunContext,
  { exit, captured, latest }: Ending,
  services: Services,
): Promise<string> {
  const { decision, startedAt, gate, statuses, checkpoint } = context;
  const notice = checkpoint && (await endCheckpoint(checkpoint, services));
  const durationMs = Date.now() - startedAt;
  const exits = statuses && (await import('./statuses.ts')).readStatuses(statuses, exit);
  services.use(openAudit).record({ type: 'outcome', decision, exit, exits, durationMs, gate, ...captured });
  return notice ? `${(latest?.at(-1) ?? LINE_FEED) === LINE_FEED ? '' : '\n'}lictor: ${notice}\n` : '';
}

/** Where lictor's last lines go. A host that joins two pipes could put them in front of the output. */
export function noticeStream({ capture }: RunContext): 'stdout' | 'stderr' {
  return capture?.host?.joinsStreams ? 'stdout' : 'stderr';
}

/** The stream under which a piece of the command's output is captured. */
export function streamOf(stream: 'stdout' | 'stderr', { capture }: RunContext): Stream {
  return stream === 'stdout' && capture?.terminal ? 'pty' : stream;
}
