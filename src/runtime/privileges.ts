/** For anyone but root, a seccomp filter comes with no_new_privs, which disarms sudo and all that sets its user or group. */
import type { Step } from '../analysis/step.ts';
import { readStart } from '../base/files.ts';
import type { Env } from '../base/paths.ts';
import { statsOf } from '../base/real-path.ts';
import { findProgram } from '../base/search-path.ts';
import { textOf } from '../shell/words.ts';

const SET_USER_OR_GROUP = 0o6000;
const SCRIPT_SIZE = 64 * 1024;

/** As a command, or kept in a variable for one, as in `[ "$(id -u)" = 0 ] || SUDO=sudo`. */
const USES_SUDO =
  /^[ \t]*(?:(?:if|else|exec) )?(?:sudo|doas) |(?:&&|\|\|?|; ?then|; ?do) (?:sudo|doas) |(?:=|:-)["']?(?:sudo|doas)\b/m;

/** Whether a call that is yet to run would lose privileges behind seccomp. */
export function needsPrivileges(steps: readonly Step[], env: Env, cwd: string): boolean {
  if (process.geteuid?.() === 0) return false;
  if (
    steps.some(
      ({ privileged, command }) => privileged || (command?.words.length === 0 && USES_SUDO.test(command.source)),
    )
  )
    return true;
  const open = steps.filter(({ privileged }) => privileged === undefined);
  const find = (name: string): string | undefined => (name.includes('/') ? name : findProgram(name, env, cwd));
  const filesOf = (some: readonly Step[]): string[] =>
    [...new Set(some.flatMap(({ word }) => textOf(word) || []))].flatMap((name) => find(name) ?? []);
  const executed = open.flatMap(({ effects }) => effects.filter(({ kind }) => kind === 'execute'));
  const scripts = [...new Set(executed.flatMap(({ target }) => textOf(target) ?? []))];
  return (
    [...scripts, ...filesOf(open)].some(setsUserOrGroup) ||
    [...scripts, ...filesOf(open.filter(({ work }) => work === 'unknown'))].some(usesSudo)
  );
}

/** Whether a program that is about to start behind seccomp loses privileges. */
export function isDisarmed(steps: readonly Step[], path: string): boolean {
  return process.geteuid?.() !== 0 && steps.some(({ privileged }) => privileged ?? setsUserOrGroup(path));
}

function setsUserOrGroup(path: string): boolean {
  const stats = path.startsWith('/') ? statsOf(path, true) : undefined;
  return stats?.isFile() === true && (stats.mode & SET_USER_OR_GROUP) !== 0;
}

function usesSudo(path: string): boolean {
  try {
    const start = path.startsWith('/') && statsOf(path, true)?.isFile() ? readStart(path, SCRIPT_SIZE) : undefined;
    return start !== undefined && !start.includes(0) && USES_SUDO.test(start.toString());
  } catch {
    return false;
  }
}
