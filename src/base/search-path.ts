import { constants } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { permits } from './files.ts';
import type { Env } from './paths.ts';
import { statsOf } from './real-path.ts';

const SYSTEM_PATH = ['/usr/bin', '/bin'];

/** The folders on PATH, without that of lictor's own PATH shims. */
export function searchPath(env: Env, cwd: string): string[] {
  const folders = env.PATH?.split(delimiter) ?? SYSTEM_PATH;
  return folders.filter((folder) => folder !== env.LICTOR_SHIMS).map((folder) => resolve(cwd, folder));
}

/** The file that a shell's name stands for. It is found even where PATH is of no use. */
export function findShell(name: string, env: Env, cwd: string): string {
  if (name.includes('/')) return name;
  for (const folder of [...searchPath(env, cwd), ...SYSTEM_PATH]) {
    if (isProgram(`${folder}/${name}`)) return `${folder}/${name}`;
  }
  return '/bin/sh';
}

/** The file on PATH that a program's plain name stands for. */
export function findProgram(name: string, env: Env, cwd: string): string | undefined {
  return searchPath(env, cwd)
    .map((folder) => `${folder}/${name}`)
    .find(isProgram);
}

export function isProgram(path: string): boolean {
  return statsOf(path, true)?.isFile() === true && permits(path, constants.X_OK);
}
