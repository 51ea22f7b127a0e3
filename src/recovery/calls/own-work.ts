import { dirname } from 'node:path';
import type { Loss } from '../../analysis/loss.ts';
import { onDisk } from '../../base/file-names.ts';
import { repositoryOf } from '../../base/repository.ts';
import { find, gapsIn } from '../snapshot/compare.ts';
import { commonFolderOf } from '../snapshot/git-index.ts';
import { isUntouched, look, statsAt } from '../snapshot/look.ts';
import { type Entry, type FileEntry, gapOf, isHash, isSame } from '../store/entry.ts';
import { findBlobs } from '../store/git.ts';
import { hashOfFile } from '../store/objects.ts';
import type { Checkpoint } from '../store/records.ts';
import type { Store } from '../store/sweep.ts';
import { namedBy } from './attribute.ts';
import { stashGrowthIn } from './history-losses.ts';

const CLOCK_SLACK_MS = 50;

/** How far back a file has been followed: where it was then, and what it held. */
interface Trail {
  readonly start: string;
  path: string;
  entry?: Entry;
  /** Whether it came out of a stash, and no call has yet been found that put it in. */
  isStashed?: boolean;
}

/** Whether a checkpoint holds all that a step would lose, as it is now. */
export async function isKept({ objects }: Store, call: Checkpoint, loss: Loss): Promise<boolean> {
  if (!loss.isComplete || loss.count === 0) return false;
  for (const { path } of loss.files) {
    const entry = find(objects, call.roots, path);
    if (entry === 'unknown' || gapOf(entry) || !(await isStill(path, entry))) return false;
  }
  const usesGit =
    loss.commits.length > 0 || loss.files.some(({ state }) => state === 'staged' || state === 'conflicted');
  if (!usesGit) return true;
  const repositories = call.projects?.filter((root) => statsAt(`${root}/.git`)).map(commonFolderOf) ?? [];
  return (
    repositories.length > 0 &&
    repositories.every((path) => {
      const entry = find(objects, call.roots, path);
      return entry && entry !== 'unknown' && gapsIn(objects, { path, entry }).next().done;
    })
  );
}

/**
 * Whether all that a step would lose was made by the calls of this conversation, and is kept. A file is theirs if their
 * changes lead from nothing, or from what is committed, to what it holds, with no change of anyone else's between.
 */
export async function isOwnWork(store: Store, call: Checkpoint, loss: Loss, hasStarted: boolean): Promise<boolean> {
  if (!loss.isComplete || loss.isWholesale || loss.commits.length > 0 || loss.files.length === 0) return false;
  const isNamed = namedBy(call);
  const origins = new Map<string, Entry | undefined>();
  const untouched = new Map<string, Entry | undefined>();
  for (const { path } of loss.files) {
    const entry = find(store.objects, call.roots, path);
    if (entry === 'unknown' || gapOf(entry)) return false;
    // A call may change a file that it names, and then discard it. Until it starts, a change is somebody else's.
    if (await isStill(path, entry)) untouched.set(path, entry);
    else if (!hasStarted) return false;
    else if (!isNamed(path) && !(entry === undefined && isBackup(store, call, path))) return false;
    origins.set(path, entry);
  }
  const trails = [...origins].map(([path, entry]): Trail => ({ start: path, path, entry }));
  if (call.conversation !== undefined) traceBack(store, call, trails);
  // What is at stake in a file that no call has changed lies elsewhere, such as in the index.
  const isTraced = ({ start, entry, isStashed }: Trail): boolean =>
    !isStashed && !(untouched.has(start) && untouched.get(start) === entry);
  return trails.every(isTraced) && areCommitted(new Map(trails.map(({ path, entry }) => [path, entry])));
}

/** Whether a file is the old version that `sed -i.old` or an editor has set aside, and that the checkpoint holds. */
function isBackup({ objects }: Store, { roots }: Checkpoint, path: string): boolean {
  const original = path.replace(/(\.[^./]+|-e)$/, '');
  const [entry, stats] = [find(objects, roots, original), statsAt(path)];
  if (entry === 'unknown' || entry?.kind !== 'file' || entry.gap || !statsAt(original)) return false;
  return entry.inode === stats?.ino && entry.mtime === stats.mtimeMs;
}

/** Takes each file back through the conversation's changes to it, for as long as one leads to the next. */
function traceBack({ records }: Store, call: Checkpoint, trails: readonly Trail[]): void {
  const open = new Set(trails.filter(({ entry }) => entry));
  for (const { id, conversation, agent, undoes, startedAt, isEndInferred } of records.summaries()) {
    if (open.size === 0) return;
    if (conversation !== call.conversation || agent !== call.agent || id === call.id || undoes) continue;
    const { changes = [], named = [] } = records.record(id) ?? {};
    const isNamed = namedBy({ named });
    const stashGrowth = stashGrowthIn(changes);
    const byPath = new Map(changes.map((change) => [change.path, change]));
    const sources = new Map(
      changes.flatMap((change) =>
        change.before?.kind === 'file' && change.before.size > 0 ? [[change.before.id, change]] : [],
      ),
    );
    for (const trail of open) {
      const change = byPath.get(trail.path);
      if (!change) continue;
      const { path, before, after, doubt } = change;
      // Where nothing reported a call's end, what it does not name may be the user's, from a moment later.
      const leadsHere = !doubt && (!isEndInferred || isNamed(path)) && isSame(trail.entry, after);
      const isNewContent = after?.kind === 'file' && !(before?.kind === 'file' && before.id === after.id);
      const source = isNewContent ? sources.get(after.id) : undefined;
      // A file that a call has only moved, unpacked or restored holds the work of whoever wrote it.
      const isOlderWork = isNewContent && (source !== undefined || after.mtime < startedAt - CLOCK_SLACK_MS);
      if (leadsHere && source && !before) Object.assign(trail, { path: source.path, entry: source.before });
      else if (leadsHere && !isOlderWork) trail.entry = before;
      else open.delete(trail);
      if (open.has(trail) && stashGrowth !== 0) trail.isStashed = stashGrowth < 0;
    }
  }
}

/** Whether each file began as nothing, or as its last commit has it. */
async function areCommitted(origins: ReadonlyMap<string, Entry | undefined>): Promise<boolean> {
  const groups = new Map<string, [string, FileEntry][]>();
  for (const [path, entry] of origins) {
    if (!entry) continue;
    const worktree = repositoryOf(dirname(path));
    if (worktree === undefined || entry.kind !== 'file') return false;
    groups.get(worktree)?.push([path, entry]) ?? groups.set(worktree, [[path, entry]]);
  }
  for (const [cwd, files] of groups) {
    const blobs = await findBlobs(
      { cwd },
      files.map(([path]) => `HEAD:${path.slice(cwd.length + 1)}`),
    );
    if (!files.every(([, { id }], index) => id !== undefined && id === blobs?.[index]?.id)) return false;
  }
  return true;
}

/** Whether a file is now as a snapshot has it. */
async function isStill(path: string, entry: Entry | undefined): Promise<boolean> {
  const stats = statsAt(path);
  if (entry?.kind !== 'file' || !stats?.isFile()) return entry?.kind !== 'folder' && isSame(entry, look(path, stats));
  if (isUntouched(entry, stats) && !entry.unsettled) return true;
  return isHash(entry.id) && entry.size === stats.size && (await hashOfFile(onDisk(path))) === entry.id;
}
