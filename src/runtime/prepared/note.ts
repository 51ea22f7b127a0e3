/**
 * A short call in a sandbox ends without Node. The shim leaves a note of its variables, output and status, and the
 * daemon says once whether that output can be shown as it is. Anything in the sandbox could have written the note, so
 * its variables serve only as values to look for: the daemon opens no path and starts no program that it names.
 */
import { closeSync, constants, fstatSync, openSync, readSync, writeFileSync } from 'node:fs';
import { takeRing } from '../../base/doorbell.ts';
import { attempt } from '../../base/errors.ts';
import type { Services } from '../../base/services.ts';
import { resultIfUntouched } from '../../output/capture/untouched.ts';
import type { OutputPiece } from '../../store/outputs/format.ts';
import { decodeExit, decodeHello, encodeExit, encodeFrame, FRAME, type Frame, FrameReader } from '../protocol.ts';
import { conclude, noticeStream, streamOf } from '../session/ending.ts';
import type { EarlyPlan } from './plan.ts';

/** The most that Linux lets a pipe hold by default. */
const LARGEST_NOTE = 1024 * 1024;

let room: Buffer | undefined;

/** The answer is frames, as a server would send them. Resolves to whether the call is over. */
export async function answerNote(
  note: string,
  answer: string,
  take: () => EarlyPlan | undefined,
  services: Services,
): Promise<boolean> {
  const frames = attempt(() => readNote(note));
  const early = takeRing(note) ? take() : undefined;
  if (!early) return false;
  let reply: Buffer | undefined;
  try {
    reply = frames && (await settle(frames, early, services));
  } finally {
    writeFileSync(answer, reply ?? encodeFrame(FRAME.useNode), { mode: 0o600 });
  }
  return reply !== undefined;
}

function readNote(file: string): Frame[] {
  const descriptor = openSync(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const stats = fstatSync(descriptor);
    // Anything else could be a file that the sandbox may not read.
    if (!stats.isFIFO() || stats.nlink !== 1) return [];
    room ??= Buffer.allocUnsafe(LARGEST_NOTE);
    return new FrameReader().push(Buffer.from(room.subarray(0, readSync(descriptor, room))));
  } finally {
    closeSync(descriptor);
  }
}

async function settle(
  frames: readonly Frame[],
  { plan, admission }: EarlyPlan,
  services: Services,
): Promise<Buffer | undefined> {
  const [first, last] = [frames[0], frames.at(-1)];
  const { context } = plan;
  const { config, verdict } = admission.decision;
  if (first?.type !== FRAME.hello || last?.type !== FRAME.exit || !context.capture || !config) return undefined;
  const { env, runningMs } = decodeHello(first.payload);
  const exit = decodeExit(last.payload);
  if (!Number.isInteger(exit) || !(runningMs >= 0)) return undefined;
  const pieces = frames.slice(1, -1).map(
    ({ type, payload }): OutputPiece => ({
      stream: streamOf(type === FRAME.stderr ? 'stderr' : 'stdout', context),
      data: payload,
    }),
  );
  const request = { ...context.capture, cwd: context.startedIn, env, steps: verdict.steps, config };
  const captured = await resultIfUntouched(services, request, pieces, exit);
  if (!captured) return undefined;
  const begun = { ...context, startedAt: Math.max(context.startedAt, Date.now() - runningMs) };
  const notice = await conclude(begun, { exit, captured, latest: pieces.at(-1)?.data }, services);
  return Buffer.concat([encodeFrame(FRAME[noticeStream(context)], notice), encodeExit(0)]);
}
