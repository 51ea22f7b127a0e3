import { EventEmitter } from 'node:events';
import { type FSWatcher, unlinkSync, watch } from 'node:fs';
import { basename, join } from 'node:path';
import type { Paths } from './paths.ts';
import type { Services } from './services.ts';
import { spareFolders } from './spare.ts';

// A host's sandbox blocks the daemon's socket. All that a call in it can do is to leave a file in its temp folder, named
// by a kind and the call's id. Anything in the sandbox could leave such a file, so it is news and never an order.

const RING = /^([a-z]+-)([0-9a-z]+)$/;
/** A search lists the temp folder, which can be large. It waits this many times as long as the last one took. */
const SEARCH_SPACING = 20;

export function openDoorbell({ paths }: Services): Doorbell {
  return new Doorbell(paths);
}

/** Tells the daemon of the files that sandboxed calls leave for it. */
export class Doorbell {
  readonly #watchers = new Map<string, FSWatcher>();
  readonly #rings = new EventEmitter();
  #searchAt = 0;

  constructor(private readonly paths: Paths) {}

  /** Where it listens. */
  get folders(): string[] {
    if (this.#searchAt === 0) this.search();
    return [...this.#watchers.keys()];
  }

  /** The listener also hears of such a file's removal. */
  on(kind: string, listener: (id: string, file: string) => void): void {
    this.#rings.on(`${kind}-`, listener);
  }

  /** Looks for the folders of sandboxes that it has not heard from. */
  search(): void {
    const start = performance.now();
    if (start < this.#searchAt) return;
    for (const folder of spareFolders(this.paths)) if (!this.#watchers.has(folder)) this.#listenIn(folder);
    this.#searchAt = start + SEARCH_SPACING * (performance.now() - start);
  }

  close(): void {
    for (const folder of this.#watchers.keys()) this.#leave(folder);
  }

  #listenIn(folder: string): void {
    try {
      const watcher = watch(folder, { persistent: false }, (_, name) => this.#hear(folder, name ?? ''));
      watcher.on('error', () => this.#leave(folder));
      this.#watchers.set(folder, watcher);
    } catch {
      // Calls in that sandbox do the work themselves.
    }
  }

  #hear(folder: string, name: string): void {
    const [, kind = '', id = ''] = RING.exec(name) ?? [];
    // The folder's own name comes up when it has been deleted or moved.
    if (name === basename(folder)) this.#leave(folder);
    else this.#rings.emit(kind, id, join(folder, name));
  }

  #leave(folder: string): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.delete(folder);
  }
}

/** Takes a file that has rung. False where this is the news of its removal, or its call has stopped waiting. */
export function takeRing(file: string): boolean {
  try {
    unlinkSync(file);
    return true;
  } catch {
    return false;
  }
}
