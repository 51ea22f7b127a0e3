import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { hasCode, messageOf } from '../base/errors.ts';
import { makeFolder, writeAtomically } from '../base/files.ts';
import type { Env, Paths } from '../base/paths.ts';
import { ticketFolder } from '../decision/tickets.ts';
import { PACKAGE_ROOT } from '../root.ts';
import { quote, quoteAll } from '../shell/quote.ts';
import { INTERNAL, isShimInstalled, lastingCommand, type Programs, programsOf } from './programs.ts';
import { shimHeader } from './shim-header.ts';

const SHIMS = join(PACKAGE_ROOT, 'shims');
/** The entry script has a part for each. */
const SHELLS = ['bash', 'zsh'];
const EXECUTABLE = 0o755;
const READABLE = 0o644;

export interface Installed extends Programs {
  /** Why the programs are shell scripts that start Node. Absent where they are the native shim. */
  readonly withoutShim?: string;
}

/** Installs `lictor`, `lictor-sh` and the entry script below `paths.data`. Commands that are running are unharmed. */
export async function installPrograms(paths: Paths, env: Env): Promise<Installed> {
  const shim = packagedShim(paths);
  return shim ? placePrograms(paths, shim) : compilePrograms(paths, env);
}

/** The same, from the shim's sources even where one has been built before. */
export async function compilePrograms(paths: Paths, env: Env): Promise<Installed> {
  const shim = await buildShim(dirname(programsOf(paths).bin), env).catch(messageOf);
  if (typeof shim !== 'string') return placePrograms(paths, shim);
  return { ...placePrograms(paths, undefined), withoutShim: shim };
}

/** The shim that install.sh has built beside this copy of lictor. Every home can share it. */
export function packagedShim(paths: Paths): Uint8Array | undefined {
  const beside = { ...paths, ci: undefined, data: dirname(PACKAGE_ROOT) };
  return isShimInstalled(beside) ? readFileSync(programsOf(beside).lictorSh) : undefined;
}

export function uninstallPrograms(paths: Paths): void {
  const { bin, enter, launch, start } = programsOf(paths);
  for (const path of [bin, enter, ...SHELLS.map((shell) => `${enter}.${shell}`), launch, start])
    rmSync(path, { recursive: true, force: true });
}

export function placePrograms(paths: Paths, shim: Uint8Array | undefined): Programs {
  const programs = programsOf(paths);
  const [node, launcher = ''] = lastingCommand();
  const unanswered = readFileSync(join(PACKAGE_ROOT, 'dist/unanswered.sh'), 'utf8');
  const start = `lictor_node=${quote(node)}\nlictor_launcher=${quote(launcher)}\n${unanswered}`;
  const script = (...args: string[]): string =>
    `#!/bin/sh\nset -- ${quoteAll(args)} "$@"\n. ${quote(programs.start)}\n`;
  const places = `lictor_bin=${quote(programs.bin)} lictor_tickets=${quote(ticketFolder(paths))} lictor_entry=${quote(quote(programs.enter))}`;
  const entry = `{ ${places}; } 2>/dev/null\n${readFileSync(join(SHIMS, 'enter.sh'), 'utf8')}`;
  writeAtomically(programs.launch, `${node}\0${launcher}\0`, READABLE);
  writeAtomically(programs.start, start + readFileSync(join(SHIMS, 'start.sh'), 'utf8'), READABLE);
  writeAtomically(programs.lictor, shim ?? script(), EXECUTABLE);
  writeAtomically(programs.lictorSh, shim ?? script(INTERNAL, 'sh'), EXECUTABLE);
  for (const shell of SHELLS)
    writeAtomically(`${programs.enter}.${shell}`, readFileSync(join(SHIMS, `enter.${shell}`)), READABLE);
  writeAtomically(programs.enter, entry, READABLE);
  return programs;
}

/** Compiles the shim in a folder of its own below `workspace`. A static build starts in half the time. */
export async function buildShim(workspace: string, env: Env, flags: readonly string[] = []): Promise<Buffer> {
  makeFolder(workspace);
  const folder = mkdtempSync(join(workspace, 'build-'));
  const output = join(folder, 'shim');
  const sources = readdirSync(SHIMS).flatMap((name) => (name.endsWith('.c') ? [join(SHIMS, name)] : []));
  const [compiler = 'cc', ...compilerFlags] = (env.CC || 'cc').split(' ').filter(Boolean);
  const common = [
    ...compilerFlags,
    '-O2',
    '-Wall',
    '-Wextra',
    '-Werror',
    ...flags,
    '-I',
    folder,
    '-o',
    output,
    ...sources,
  ];
  const compile = (...more: string[]): Promise<unknown> => promisify(execFile)(compiler, [...common, ...more], { env });
  try {
    writeFileSync(join(folder, 'shared.h'), shimHeader());
    await compile('-static', '-s').catch(() => compile());
    return readFileSync(output);
  } catch (error) {
    if (hasCode(error, 'ENOENT')) throw new Error(`there is no C compiler (${compiler})`);
    throw new Error(`it did not compile: ${(error as { stderr?: string }).stderr?.trim() || messageOf(error)}`);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
