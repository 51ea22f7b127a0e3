import { dirname, isAbsolute, join, resolve } from 'node:path';
import { readText } from '../../base/files.ts';
import { memoized } from '../../base/memoize.ts';
import { projectOf } from '../../base/project.ts';
import { isWithin, realPath, statsOf } from '../../base/real-path.ts';
import { isRepository, repositoryOf } from '../../base/repository.ts';
import type { Call, ExecRequest } from '../call.ts';
import { listFolder } from './entries.ts';

type Zone = 'project' | 'temp' | 'home' | 'outside';

interface Layout {
  readonly home: string;
  /** Absent where the call starts in a folder that is nobody's project, such as the home. */
  readonly project?: string;
  readonly temps: readonly string[];
}

const TEMP_FOLDERS = ['/tmp', '/var/tmp', '/dev/shm', '/private/tmp', '/private/var/tmp'];
const MACOS_TEMP_FOLDER = /^(\/private)?\/var\/folders\/[^/]+\/[^/]+\/T(?=\/|$)/;
const SYSTEM_FOLDER =
  /^(\/private)?(\/(bin|boot|dev|etc|lib\w*|proc|sbin|sys|System)(\/.*)?|\/(usr|var|opt|srv|mnt|media|home|Users|Volumes|Library|Applications)|\/(usr|var)\/(?!www$|task$)[^/]+)$/;
const PROGRAMS_FOLDER = /^\/(\.|(bin|Library)(\/|$))/;
const HARMLESS_DEVICE = /^\/dev\/(null|zero|u?random|full|std(in|out|err)|tty|fd\/\d+)$|^\/proc\/self\/fd\/\d+$/;

export function isHarmlessDevice(path: string): boolean {
  return HARMLESS_DEVICE.test(path);
}

/** Where a call's project, home and temp folders are. It looks only when asked, since most calls never do. */
export class Places {
  #layout: Layout | undefined;
  readonly #comingWorktrees: string[] = [];
  readonly #repositoryOf = memoized(repositoryOf);

  constructor(
    private readonly call: Call,
    private readonly givenHome: string,
  ) {}

  get layout(): Layout {
    this.#layout ??=
      this.call.kind === 'exec' ? layOutOnce(this.call, this.givenHome) : layOut(this.call, this.givenHome);
    return this.#layout;
  }

  /** The innermost of the project, the home and a temp folder that holds a real path: any may lie inside another. */
  zoneOf(path: string): Zone {
    const { home, project } = this.layout;
    const depthIn = (folder: string | undefined): number => (folder && isWithin(path, folder) ? folder.length : 0);
    const temp = this.tempFolderOf(path);
    if (depthIn(temp) > Math.max(depthIn(project), depthIn(home))) return 'temp';
    if (this.worktreeOf(path) !== undefined) return 'project';
    return depthIn(home) > 0 ? 'home' : 'outside';
  }

  isWorkspace(path: string): boolean {
    return ['project', 'temp'].includes(this.zoneOf(path));
  }

  /** An entry of a temp folder that holds the project or the home is somebody's workplace, and no scratch space. */
  tempFolderOf(path: string): string | undefined {
    const { home, project = home, temps } = this.layout;
    const temp = temps.find((folder) => isWithin(path, folder)) ?? MACOS_TEMP_FOLDER.exec(path)?.[0];
    if (temp === undefined || temp === path) return temp;
    const entry = join(temp, path.slice(temp.length + 1).split('/')[0] ?? '');
    return isWithin(home, entry) || isWithin(project, entry) ? undefined : temp;
  }

  /**
   * Whether a file or folder was made by the very call that the run-time gate is watching. A new birth time alone does
   * not say so, as an editor saves by making a new file. An old one says that the call has only moved it there.
   */
  isFresh(path: string): boolean {
    if (this.call.kind !== 'exec') return false;
    const { startedAt, existedBefore } = this.call;
    const bornAt = statsOf(path)?.birthtimeMs;
    const existed = existedBefore?.(path);
    if (bornAt === undefined || existed) return false;
    const lag = existed === false ? LONGEST_LAG_MS : USUAL_LAG_MS;
    const isBornSince = bornAt >= startedAt - lag && bornAt <= Date.now() + lag;
    // Some file systems keep no birth time, and the clock may have been set back during the call.
    return isBornSince || (existed === false && (bornAt === 0 || Date.now() < startedAt));
  }

  /** Takes a worktree that the call will add for the project's, unless programs look for settings or commands there. */
  expectWorktree(path: string): void {
    const { home, project = path } = this.layout;
    const around = [home, dirname(project)].find((folder) => folder !== '/' && isWithin(path, folder));
    const isForPrograms = around && PROGRAMS_FOLDER.test(path.slice(around.length)) && !/worktrees?\//.test(path);
    if (around && !isForPrograms && listFolder(path)?.length === 0) this.#comingWorktrees.push(path);
  }

  /** The root of the project, or of another worktree of its repository, that holds a path. */
  worktreeOf(path: string): string | undefined {
    const { project } = this.layout;
    if (project === undefined || isWithin(path, project)) return project;
    const coming = this.#comingWorktrees.find((worktree) => isWithin(path, worktree));
    const repository = coming ? undefined : this.#repositoryOf(path);
    return repository && sharedFolderOf(repository) === sharedFolderOf(project) ? repository : coming;
  }
}

/** Files are stamped by a clock that lags by a tick of the kernel, and by several on a busy machine. */
const USUAL_LAG_MS = 12;
const LONGEST_LAG_MS = 250;

let latest: { readonly key: string; readonly layout: Layout } | undefined;

/** All programs of one call work in the project that it started in. */
function layOutOnce(call: Call & ExecRequest, givenHome: string): Layout {
  const key = [givenHome, call.startedIn, call.startedAt, call.env.TMPDIR].join('\0');
  if (latest?.key !== key) latest = { key, layout: layOut(call, givenHome) };
  return latest.layout;
}

function layOut(call: Call, givenHome: string): Layout {
  const home = realPath(givenHome);
  const folder = realPath(call.kind === 'exec' ? call.startedIn : call.cwd);
  const { TMPDIR = '' } = call.env;
  const ownTemp = isAbsolute(TMPDIR) ? [realPath(TMPDIR)] : [];
  const temps = [...ownTemp.filter((temp) => !isWithin(home, temp) && !SYSTEM_FOLDER.test(temp)), ...TEMP_FOLDERS];
  const canBeProject = (root: string): boolean =>
    !isWithin(home, root) && !TEMP_FOLDERS.includes(root) && !SYSTEM_FOLDER.test(root);
  const root = projectOf(folder);
  const isBareTemp = temps.includes(folder) && !isRepository(folder);
  return { home, temps, project: isBareTemp ? undefined : [root, folder].find(canBeProject) };
}

/** The git folder that all worktrees of a repository share. */
function sharedFolderOf(repository: string): string {
  return linkedFolderOf(repository) ?? join(repository, '.git');
}

/** For a linked worktree, the git folder of the repository that it belongs to. */
export function linkedFolderOf(repository: string): string | undefined {
  const marker = join(repository, '.git');
  const own = statsOf(marker)?.isFile() ? /^gitdir: (.*\/worktrees\/[^/\r\n]+)\s*$/.exec(readText(marker) ?? '') : null;
  return own?.[1] && dirname(dirname(realPath(resolve(repository, own[1]))));
}
