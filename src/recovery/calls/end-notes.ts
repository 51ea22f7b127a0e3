import { rmSync } from 'node:fs';
import { join } from 'node:path';
import * as v from 'valibot';
import { namesIfAny, readVersioned, writeVersioned } from '../../base/files.ts';
import type { Paths } from '../../base/paths.ts';
import { makeSpareFolder, spareFolders } from '../../base/spare.ts';
import { find } from '../snapshot/compare.ts';
import { type Entry, isSame, STORE_VERSION } from '../store/entry.ts';
import type { Objects } from '../store/objects.ts';
import type { Change, Checkpoint } from '../store/records.ts';

// A host's sandbox cannot write the store. There a call's end leaves a note in the temp folder, of how the call left
// each file, for the next process outside to take in. Anything in the sandbox could write such a note, so it is never
// believed about what an undo should write, nor about a path that the checkpoint does not cover.

const Amount = v.pipe(v.number(), v.finite());
const Left = v.variant('kind', [
  v.object({
    kind: v.literal('file'),
    ...{ mode: Amount, size: Amount, inode: Amount, mtime: Amount, ctime: Amount },
    id: v.optional(v.pipe(v.string(), v.regex(/^([0-9a-f]{40}|git\/objects\/\w+\/[\w-]+(\.\w+)?)$/))),
    gap: v.optional(v.picklist(['rebuildable', 'output', 'large', 'late', 'full', 'unreadable'])),
  }),
  v.object({ kind: v.literal('link'), target: v.string(), ctime: Amount }),
  v.object({
    kind: v.literal('folder'),
    ...{ mode: Amount, inode: Amount },
    gap: v.optional(v.picklist(['rebuildable', 'output', 'large', 'late', 'full', 'unreadable'])),
    made: v.optional(v.picklist(['rebuildable', 'output'])),
  }),
]);
const PLAIN_PATH = /^(\/(?!\.\.?(\/|$))[^/\0]+)+$/;
const Note = v.object({
  endedAt: Amount,
  left: v.array(v.object({ path: v.pipe(v.string(), v.regex(PLAIN_PATH)), entry: v.optional(Left) })),
});

export interface CallEnding {
  readonly endedAt: number;
  readonly changes: readonly Change[];
}

export class EndNotes {
  #folders: readonly string[] = [];

  constructor(
    private readonly paths: Paths,
    private readonly objects: Objects,
  ) {}

  leave(id: string, { endedAt, changes }: CallEnding): void {
    const folder = makeSpareFolder(this.paths);
    const left = changes.map(({ path, after }) => ({ path, entry: after }));
    if (folder) writeVersioned(fileIn(folder, id), STORE_VERSION, { endedAt, left });
  }

  /** Looks again for the folders that sandboxes use, which takes a listing of the temp folder. */
  search(): void {
    this.#folders = spareFolders(this.paths);
  }

  read({ id, roots }: Checkpoint): CallEnding | undefined {
    const notes = this.#folders.map((folder) => v.safeParse(Note, readVersioned(fileIn(folder, id), STORE_VERSION)));
    const note = notes.find(({ success }) => success)?.output as v.InferOutput<typeof Note> | undefined;
    const changes = note?.left.flatMap(({ path, entry: after }): Change[] => {
      const found = find(this.objects, roots, path);
      if (found === 'unknown' || isSame(found, after)) return [];
      const before: Entry | undefined = found?.kind === 'folder' ? { ...found, id: undefined } : found;
      return [{ path, before, after }];
    });
    return note && changes && { endedAt: note.endedAt, changes };
  }

  ids(): string[] {
    const names = this.#folders.flatMap(namesIfAny);
    return names.flatMap((name) => /^left-([0-9a-z]+)$/.exec(name)?.[1] ?? []);
  }

  remove(id: string): void {
    for (const folder of this.#folders) rmSync(fileIn(folder, id), { force: true });
  }
}

function fileIn(folder: string, id: string): string {
  return join(folder, `left-${id}`);
}
