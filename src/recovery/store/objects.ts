import { createHash, type Hash } from 'node:crypto';
import {
  appendFileSync,
  existsSync,
  linkSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statfsSync,
  statSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { chmod, open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cloneFile } from '../../base/clone.ts';
import { hasCode, UserError } from '../../base/errors.ts';
import { onDisk } from '../../base/file-names.ts';
import { isWritable, newId, readText, stampOf, writeAtomically } from '../../base/files.ts';
import { type FolderEntry, type Listing, STORE_VERSION } from './entry.ts';
import { Listings } from './listings.ts';

export const GIT_OBJECTS = 'git/objects';

/** The ledger grows by a byte for each block that is stored, which many processes can do at once. */
export const LEDGER_UNIT = 4096;

const SHARE_LEFT_FREE = 0.05;
const MOST_LEFT_FREE = 2 ** 30;
const READ_SIZE = 2 ** 20;

/**
 * The content of kept files, and the listings of kept folders, each stored once under its hash. Nothing in it ever
 * changes and each piece arrives by a rename, so processes share it without a lock, and may be killed at any moment.
 */
export class Objects extends Listings {
  #grown = 0;
  #isWritable = false;

  /** False inside a host's sandbox. Content then gets its id, and is not stored. */
  get isWritable(): boolean {
    return this.#isWritable;
  }

  /** Makes the store if need be. Returns a value that changes whenever something is deleted from it. */
  open(): string {
    const file = this.pathOf('version');
    try {
      if (!existsSync(file)) this.#create();
    } catch (error) {
      if (!hasCode(error, 'EROFS', 'EACCES', 'EPERM')) throw error;
    }
    const version = Number.parseInt(readText(file) ?? `${STORE_VERSION}`, 10);
    if (version > STORE_VERSION)
      throw new UserError(`${this.folder} is from a later lictor. Upgrade lictor to use it.`);
    this.#isWritable = isWritable(file);
    return stampOf(file);
  }

  /** Tells other processes that what they remember of the store may be gone. */
  announceDeletion(): void {
    writeAtomically(this.pathOf('version'), `${STORE_VERSION}\n`);
  }

  /** How to ask git about the objects that the store holds. */
  get git(): { cwd: string; env: Record<string, string> } {
    return { cwd: this.folder, env: { GIT_DIR: this.pathOf('git') } };
  }

  put(content: Buffer): string {
    const id = hashOf(content);
    if (this.#lacks(id, content.length)) {
      const draft = this.#draft();
      try {
        writeFileSync(draft, content, { mode: 0o600, flag: 'wx' });
        this.#place(draft, id, content.length);
      } catch (error) {
        rmSync(draft, { force: true });
        throw error;
      }
    }
    return id;
  }

  /** Stores a file that is too large to read in one piece. Where the file system can clone it, that takes no space. */
  async putFile(path: string): Promise<string> {
    const source = onDisk(path);
    const { size, ctimeMs } = statSync(source);
    const id = await hashOfFile(source);
    if (!this.#lacks(id, size)) return id;
    const isIntact = (): boolean => statSync(source, { throwIfNoEntry: false })?.ctimeMs === ctimeMs;
    return this.#copy(path, size, async (draft) => (isIntact() ? id : hashOfFile(draft)));
  }

  /** Stores a copy under an id that is no hash. */
  async putCopy(path: string, id: string, size: number): Promise<string> {
    return this.#lacks(id, size) ? this.#copy(path, size, async () => id) : id;
  }

  /** Whether the store has something under an id that is no hash, and a file's content is not the same. */
  async holdsOtherThan(path: string, id: string): Promise<boolean> {
    const held = statSync(this.fileOf(id), { throwIfNoEntry: false });
    if (!held) return false;
    const { dev, ino, size } = statSync(onDisk(path));
    if (held.size !== size) return true;
    if (held.dev === dev && held.ino === ino) return false;
    return (await hashOfFile(this.fileOf(id))) !== (await hashOfFile(onDisk(path)));
  }

  /** Keeps a file by giving it a second name, which is safe only where nothing will write to it. */
  putLink(path: string, id: string, size: number): boolean {
    if (!this.#lacks(id, size)) return true;
    const draft = this.#draft();
    try {
      linkSync(onDisk(path), draft);
    } catch {
      return false;
    }
    this.#place(draft, id, id.startsWith(GIT_OBJECTS) ? 0 : size);
    return true;
  }

  putListing(folder: FolderEntry, listing: Listing): void {
    folder.id = this.put(Buffer.from(JSON.stringify([...listing])));
    this.known.set(folder, listing);
  }

  /** Lets a folder's new entry share the listing of its old one. */
  shareListing(from: FolderEntry, to: FolderEntry): FolderEntry {
    const listing = this.known.get(from);
    if (listing) this.known.set(to, listing);
    return Object.assign(to, { id: from.id, hasGaps: from.hasGaps });
  }

  /** About how many bytes the store holds. */
  usage(): number {
    return (statSync(this.pathOf('ledger'), { throwIfNoEntry: false })?.size ?? 0) * LEDGER_UNIT + this.#grown;
  }

  /** How much more may be stored, within the limit and without filling the disk. */
  room(maxBytes: number): number {
    if (!this.#isWritable) return maxBytes;
    const { bavail, blocks, bsize } = statfsSync(this.folder);
    const spare = bavail * bsize - Math.min(blocks * bsize * SHARE_LEFT_FREE, MOST_LEFT_FREE);
    return Math.min(maxBytes - this.usage(), spare);
  }

  noteGrowth(): void {
    if (this.#grown === 0) return;
    appendFileSync(this.pathOf('ledger'), Buffer.alloc(this.#grown / LEDGER_UNIT), { mode: 0o600 });
    this.#grown = 0;
  }

  #create(): void {
    for (const name of ['drafts', 'open', 'idle', 'calls', GIT_OBJECTS, 'git/refs']) {
      mkdirSync(this.pathOf(name), { recursive: true, mode: 0o700 });
    }
    writeAtomically(this.pathOf('git/HEAD'), 'ref: refs/heads/main\n');
    // Backup tools leave out a folder that holds this file.
    writeAtomically(this.pathOf('CACHEDIR.TAG'), 'Signature: 8a477f597d28d172789f06886806bc55\n');
    this.announceDeletion();
  }

  #lacks(id: string, size: number): boolean {
    if (!this.#isWritable) return false;
    const file = this.fileOf(id);
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats?.size !== size) return true;
    // A sweep spares what is new, and cannot yet know that this is needed again.
    if (stats.nlink === 1) utimesSync(file, stats.atime, stats.mtime);
    return false;
  }

  async #copy(path: string, size: number, name: (draft: string) => Promise<string>): Promise<string> {
    const draft = this.#draft();
    try {
      await cloneFile(onDisk(path), draft);
      await chmod(draft, 0o600);
      const id = await name(draft);
      this.#place(draft, id, size);
      return id;
    } catch (error) {
      rmSync(draft, { force: true });
      throw error;
    }
  }

  #draft(): string {
    return join(this.folder, 'drafts', newId());
  }

  #place(draft: string, id: string, size: number): void {
    const file = this.fileOf(id);
    if (!existsSync(dirname(file))) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    renameSync(draft, file);
    this.#grown += Math.ceil(size / LEDGER_UNIT) * LEDGER_UNIT;
  }
}

export function hashOf(content: Buffer): string {
  return startHash(content.length).update(content).digest('hex');
}

export async function hashOfFile(path: string | Buffer): Promise<string> {
  const { size } = statSync(path);
  if (size <= READ_SIZE) return hashOf(readFileSync(path));
  const hash = startHash(size);
  // A stream would leave a dead buffer for each read, and those bring on a collection of the whole heap.
  const [file, buffer] = [await open(path), Buffer.allocUnsafe(READ_SIZE)];
  try {
    for (;;) {
      const { bytesRead } = await file.read(buffer);
      if (bytesRead === 0) return hash.digest('hex');
      hash.update(buffer.subarray(0, bytesRead));
    }
  } finally {
    await file.close();
  }
}

function startHash(size: number): Hash {
  return createHash('sha1').update(`blob ${size}\0`);
}
