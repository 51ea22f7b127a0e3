import { lstatSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { messageOf, UserError } from '../base/errors.ts';
import { readText } from '../base/files.ts';
import { expandHome, type Paths } from '../base/paths.ts';
import { realPath, statsOf } from '../base/real-path.ts';
import { isRepository } from '../base/repository.ts';
import { visible } from '../base/text.ts';
import { lineOf } from './outline.ts';
import { ConfigFile, type Written } from './schema.ts';
import { readToml } from './validate.ts';

export const PROJECT_FILE = 'lictor.toml';
const POLICY_FILE = 'policy.md';
const STICKY_BIT = 0o1000;
const LARGEST_FILE = 8 * 1024 * 1024;

export interface TextFile {
  readonly path: string;
  readonly text: string;
}

/** A config file with the files that go with it. This whole is what `lictor trust` approves. */
export interface ConfigSource extends TextFile {
  readonly policy?: TextFile;
  readonly catalogFiles: readonly TextFile[];
}

export interface Layer extends ConfigSource {
  readonly scope: 'user' | 'project';
  readonly trusted: boolean;
  readonly written: Written;
}

/** Gives a file's text, or undefined where there is no such file. */
export type TextReader = (path: string) => string | undefined;

export function userConfigPath(paths: Paths): string {
  return join(paths.config, 'config.toml');
}

/**
 * The project files that apply in a folder, outermost first, from the repository's root. Outside a repository they
 * start at the home folder, or at the top.
 */
export function projectConfigPaths(paths: Paths, cwd: string): string[] {
  const found: string[] = [];
  for (let folder = realPath(resolve(cwd)); ; folder = dirname(folder)) {
    const file = join(folder, PROJECT_FILE);
    if (statsOf(file) && !isPlanted(file)) found.unshift(file);
    if (folder === paths.home || folder === dirname(folder) || isRepository(folder)) return found;
  }
}

/** Another user can leave a file in a shared folder such as /tmp, above everyone's work there. */
function isPlanted(file: string): boolean {
  return (statSync(dirname(file)).mode & STICKY_BIT) !== 0 && lstatSync(file).uid !== process.getuid?.();
}

export function readSource(path: string, home: string, read: TextReader): ConfigSource & Pick<Layer, 'written'> {
  const text = read(path) ?? '';
  const written = readToml(ConfigFile, path, text);
  const policyPath = join(dirname(path), POLICY_FILE);
  const policy = read(policyPath);
  const catalogFiles = (written.catalog_files ?? []).map((name) => {
    const file = resolve(dirname(path), expandHome(name, home));
    const content = read(file);
    if (content !== undefined) return { path: file, text: content };
    throw new UserError(`${path}:${lineOf(text, ['catalog_files'])}: there is no catalog file ${visible(file)}`);
  });
  return { path, text, written, catalogFiles, ...(policy && { policy: { path: policyPath, text: policy } }) };
}

/** A cloned repository can link its config to a device or a huge file, which must not stall the gate. */
export function readConfigText(path: string): string | undefined {
  if (!statsOf(path)) return undefined;
  const stats = statsOf(path, true);
  if (!stats) throw new UserError(`${path} is a link that leads nowhere`);
  if (!stats.isFile()) throw new UserError(`${path} is not a regular file`);
  if (stats.size > LARGEST_FILE) throw new UserError(`${path} is larger than the limit of 8 MB`);
  try {
    return readText(path);
  } catch (error) {
    throw new UserError(`cannot read ${path}: ${messageOf(error)}`);
  }
}
