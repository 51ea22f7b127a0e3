import { existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { hasCode } from './errors.ts';

/** These point git at another repository than that of its folder. */
export const LOCATING_VARIABLES = ['GIT_DIR', 'GIT_WORK_TREE', 'GIT_INDEX_FILE', 'GIT_COMMON_DIR'];

/** The root of the repository or linked worktree that holds a folder, or undefined outside any. */
export function repositoryOf(folder: string): string | undefined {
  for (let current = folder; ; current = dirname(current)) {
    if (isRepository(current)) return current;
    if (current === dirname(current)) return undefined;
  }
}

/** An empty `.git` is none. Codex's sandbox puts one in each folder that it may write, `/tmp` too, while a command runs. */
export function isRepository(folder: string): boolean {
  const marker = join(folder, '.git');
  if (!existsSync(marker)) return false;
  if (existsSync(join(marker, 'HEAD'))) return true;
  try {
    const stats = statSync(marker);
    return (stats.isDirectory() ? readdirSync(marker).length : stats.size) > 0;
  } catch (error) {
    return !hasCode(error, 'ENOENT');
  }
}
