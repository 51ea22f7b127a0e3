import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import Keyv from 'keyv';
import { unlessMissing } from '../../base/errors.ts';
import { makeFolder, newId, writeAtomically } from '../../base/files.ts';
import { RAW_VALUES } from './format.ts';

export const ID = /^[a-z0-9]{1,64}$/;
/** A value is read or written sooner here than through the thread pool. After a larger one, other calls get a turn. */
const SMALL_BYTES = 2 ** 16;

/** The embedded store: a Keyv whose values are owner-only files, which many processes can write at once. */
export class OutputFolder {
  readonly keyv: Keyv<Buffer>;

  constructor(readonly path: string) {
    this.keyv = new Keyv<Buffer>({ store: new Files(path), ...RAW_VALUES });
  }

  async ids(): Promise<string[]> {
    const names = unlessMissing(() => readdirSync(this.path));
    return (names ?? []).filter((name) => ID.test(name));
  }

  /** When anything of an output was last written; 0 if it has gone. */
  writtenAt(id: string): number {
    return statSync(join(this.path, id), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  }

  /** A note is a small file about the outputs, which expires as they do. Empty where there is none. */
  readNote(name: string): string {
    return unlessMissing(() => readFileSync(join(this.notes, name), 'utf8')) ?? '';
  }

  writeNote(name: string, text: string): void {
    writeAtomically(join(this.notes, name), text);
  }

  /** Many processes can add to one note at once. */
  appendNote(name: string, text: string): void {
    if (!existsSync(this.notes)) makeFolder(this.notes);
    appendFileSync(join(this.notes, name), text, { mode: 0o600 });
  }

  get notes(): string {
    return join(this.path, '.notes');
  }

  async remove(id: string): Promise<void> {
    await this.keyv.delete(id);
  }
}

/** A Keyv store in which a key is a path below one folder. Deleting a key deletes the keys below it. */
class Files {
  constructor(private readonly root: string) {}

  async get(key: string): Promise<{ value: Buffer } | undefined> {
    const value = unlessMissing(() => readFileSync(join(this.root, key)));
    if (value && value.length > SMALL_BYTES) await nextTurn();
    return value && { value };
  }

  async has(key: string): Promise<boolean> {
    return existsSync(join(this.root, key));
  }

  async set(key: string, { value }: { value: Buffer }): Promise<void> {
    const path = join(this.root, key);
    const draft = `${path}.${newId()}.tmp`;
    try {
      mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
      writeFileSync(draft, value, { mode: 0o600, flag: 'wx' });
      renameSync(draft, path);
    } catch (error) {
      await rm(draft, { force: true }).catch(() => {});
      throw error;
    }
    if (value.length > SMALL_BYTES) await nextTurn();
  }

  async delete(key: string): Promise<boolean> {
    await rm(join(this.root, key), { recursive: true, force: true });
    return true;
  }

  async clear(): Promise<void> {
    await this.delete('.');
  }
}
