import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Paths } from '../../base/paths.ts';
import { makeSpareFolder } from '../../base/spare.ts';
import { type CallRecord, Records } from '../store/records.ts';

// Reading the whole project from inside a sandbox takes as long as `git status` twice over. So a call says that it is
// over by ringing the daemon's doorbell with an empty file, and reads the answer from the store.

export const OVER = 'over';
const LOOK_EVERY_MS = 1;
/** The daemon may be gone, or busy. */
const PATIENCE_MS = 300;
const LONGEST_END_MS = 10_000;

/** Has the daemon record the end of a call in a sandbox. Undefined where no daemon does. */
export async function ringFor(id: string, paths: Paths): Promise<{ record?: CallRecord } | undefined> {
  const records = new Records(paths.kept);
  const bells = records.checkpoint(id)?.bells;
  const folder = bells && makeSpareFolder(paths);
  if (!folder || !bells.includes(folder)) return undefined;
  const ring = join(folder, `${OVER}-${id}`);
  writeFileSync(ring, '');
  try {
    for (const start = performance.now(); ; await sleep(LOOK_EVERY_MS)) {
      const isTaken = !existsSync(ring);
      if (isTaken && !records.hasCheckpoint(id)) return { record: records.record(id) };
      if (performance.now() - start > (isTaken ? LONGEST_END_MS : PATIENCE_MS)) return undefined;
    }
  } finally {
    rmSync(ring, { force: true });
  }
}
