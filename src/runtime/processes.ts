import { execFileSync } from 'node:child_process';
import { readFileSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';
import { attempt } from '../base/errors.ts';
import type { Env } from '../base/paths.ts';
import { envOf } from './protocol.ts';

/** A bound on a chain, whatever the system says about parents. */
const MOST_ANCESTORS = 64;

export interface Process {
  readonly pid: number;
  readonly parent: number;
  /** The name of its program's file. */
  readonly name: string;
  readonly argv: readonly string[];
  /** Whether it has a terminal that belongs to another job just now. */
  readonly inBackground: boolean;
}

/** A process and its ancestors below `root`, outermost first. */
export function lineOf(pid: number, root: number): Process[] {
  const line: Process[] = [];
  for (let next = pid; next > 1 && next !== root && line.length < MOST_ANCESTORS; ) {
    const found = describeProcess(next);
    if (!found) break;
    line.unshift(found);
    next = found.parent;
  }
  return line;
}

export function isInBackground(pid: number): boolean {
  return describeProcess(pid)?.inBackground ?? false;
}

/** Linux only. A deleted folder keeps its name. */
export function folderOf(pid: number): string | undefined {
  return attempt(() => readlinkSync(`/proc/${pid}/cwd`).replace(/ \(deleted\)$/, ''));
}

/** Linux only. The file that a process runs. */
export function programOf(pid: number): string | undefined {
  return attempt(() => readlinkSync(`/proc/${pid}/exe`));
}

/** Linux only. The variables that a process was started with; none where it is closed to this one. */
export function environmentOf(pid: number): Env | undefined {
  return attempt(() => envOf(readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0')));
}

/** Linux only. */
export function isAnotherUsers(pid: number): boolean {
  try {
    const [, effectiveUser] = /^Uid:\s*\d+\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8')) ?? [];
    return Number(effectiveUser) !== process.geteuid?.();
  } catch {
    return false;
  }
}

export function describeProcess(pid: number): Process | undefined {
  return attempt(() => (process.platform === 'linux' ? fromProc(pid) : fromPs(pid)));
}

/** Most questions need no process's arguments, which are read when they are first asked for. */
function fromProc(pid: number): Process {
  const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const nameEnd = stat.lastIndexOf(') ');
  const [, parent, group, , , foreground] = stat.slice(nameEnd + 2).split(' ', 6);
  let argv: string[] | undefined;
  return {
    pid,
    parent: Number(parent),
    name: stat.slice(stat.indexOf('(') + 1, nameEnd),
    inBackground: isBehind(group, foreground),
    get argv(): string[] {
      argv ??= (attempt(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8')) ?? '').replace(/\0+$/, '').split('\0');
      return argv;
    },
  };
}

function fromPs(pid: number): Process {
  const line = execFileSync('/bin/ps', ['-ww', '-o', 'ppid=,pgid=,tpgid=,args=', '-p', String(pid)], {
    encoding: 'utf8',
  });
  const [parent, group, foreground, ...argv] = line.trim().split(/ +/);
  return {
    pid,
    parent: Number(parent),
    name: basename(argv[0] ?? ''),
    argv,
    inBackground: isBehind(group, foreground),
  };
}

function isBehind(group: string | undefined, foreground: string | undefined): boolean {
  return Number(foreground) > 0 && foreground !== group;
}
