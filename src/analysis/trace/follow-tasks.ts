import { dirname, join, resolve } from 'node:path';
import { statsOf } from '../../base/real-path.ts';
import { isRepository } from '../../base/repository.ts';
import type { TaskSource } from '../../catalog/format.ts';
import type { Part } from '../../catalog/usage.ts';
import type { Scope, Word } from '../../shell/model.ts';
import { literal, show, textOf, unknown } from '../../shell/words.ts';
import type { TracedStep } from './model.ts';
import { lookUpAsTask, requireRoutineName, weighLaunch } from './names.ts';
import { justfiles } from './tasks/just.ts';
import { makefiles } from './tasks/make.ts';
import { composerScripts, denoTasks, miseTasks, packageScripts } from './tasks/manifests.ts';
import { DEFAULT_TASK, type Task, type TaskFormat, UNKNOWN_TEXT, UNKNOWN_VARIABLE } from './tasks/model.ts';
import { workspaceManifests } from './tasks/workspaces.ts';
import type { Tracer } from './tracer.ts';
import { readAssignment, runTool } from './wrapped.ts';

const FORMATS: Record<Exclude<TaskSource, 'task'>, TaskFormat> = {
  package: packageScripts,
  composer: composerScripts,
  deno: denoTasks,
  make: makefiles,
  just: justfiles,
  mise: miseTasks,
};

const SOURCE_FILE = /\.[cm]?[jt]sx?$/;

interface Request {
  readonly step: TracedStep;
  readonly format: TaskFormat;
  readonly file: string;
  readonly tasks: ReadonlyMap<string, Task>;
  /** The tasks that have been followed already, which run only once. */
  readonly done: Set<string>;
}

/** Checks the body of a package script, a make target or another task, and of those that run with it. */
export async function followTask(step: TracedStep, part: Part, tracer: Tracer): Promise<void> {
  const { word, rest = [] } = part;
  const { tasks: source } = step.usage.traits;
  const name = textOf(word);
  if (readAssignment(word).length > 0) return followDefault(step, part, tracer);
  if (name === undefined) step.gaps.push({ reason: `The task ${show(word)} is not known until it runs.` });
  if (step.work === 'read') step.work = 'build';
  const args = rest.filter(
    (arg, index) => textOf(arg) !== '--' || index !== rest.findIndex((each) => textOf(each) === '--'),
  );
  const requests = await requestsOf(step, tracer);
  const defining = requests.filter(({ tasks }) => tasks.has(name ?? ''));
  const start = tracer.steps.length;
  for (const request of defining) await runTask(request, name ?? '', args, tracer);
  const runsUnreadCode = tracer.steps
    .slice(start)
    .some(({ local, work, gaps }) => local || work === 'unknown' || gaps.length > 0);
  if (runsUnreadCode) weighLaunch(step, [show(word)], args, tracer);
  if (defining.length === 0 && source === 'package') await runInstead(step, { ...part, rest: args }, tracer);
  else if (defining.length === 0) requireRoutineName(step, [word], tracer);
  lookUpAsTask(step, name ?? '', args, defining.length > 0, tracer);
}

/** Checks the tasks that a command such as `npm install` runs without being asked. */
export async function followHooks(step: TracedStep, tracer: Tracer): Promise<void> {
  const { traits, flags } = step.usage;
  if (flags.some(({ name }) => name === '--ignore-scripts' || name === '--no-scripts')) return;
  const { wraps } = step;
  for (const request of await requestsOf(step, tracer)) {
    for (const name of traits.hooks ?? []) await runTask(request, name, [], tracer);
  }
  step.wraps = wraps;
}

/** `make NAME=value` names no task, and so runs the first. */
async function followDefault(step: TracedStep, part: Part, tracer: Tracer): Promise<void> {
  const named = step.usage.parts.filter(({ role }) => role === 'task');
  const isLast = named.at(-1) === part && named.every(({ word }) => readAssignment(word).length > 0);
  if (isLast) await followTask(step, { role: 'task', word: literal(DEFAULT_TASK) }, tracer);
}

/** A name that is no script is a program of the project's, or for bun a file to run. */
async function runInstead(step: TracedStep, part: Part, tracer: Tracer): Promise<void> {
  // `npm test` with no such script does not run the shell's `test`.
  if (tracer.facts.library.program(show(part.word)).entries.some(({ catalog }) => catalog === 'builtins')) return;
  if (!SOURCE_FILE.test(show(part.word))) return runTool(step, part, tracer);
  await tracer.run([literal('node'), part.word, ...(part.rest ?? [])], tracer.inside(step));
}

async function requestsOf(step: TracedStep, tracer: Tracer): Promise<Request[]> {
  const { parts, traits } = step.usage;
  if (!traits.tasks || step.frame.elsewhere) return [];
  const format = traits.tasks === 'task' ? (await import('./tasks/taskfile.ts')).taskfiles : FORMATS[traits.tasks];
  if (parts.some(({ role, word }) => role === 'taskfile' && /^(-|\/dev\/.*)$/.test(show(word)))) {
    step.gaps.push({ reason: `${step.program} reads its tasks from its input.` });
  }
  const settings = new Map(parts.flatMap(({ word }) => readAssignment(word)));
  return filesOf(step, format, tracer).flatMap((file) => {
    if (!tracer.facts.places.isWorkspace(file)) {
      step.gaps.push({ reason: `${file} is not one of the project's files.` });
    }
    const text = textOf(tracer.disk.read(file));
    if ((tracer.disk.made.has(file) && text === undefined) || tracer.disk.altered.has(file)) {
      step.gaps.push({ reason: `${file} is written by this same command.` });
    }
    return text === undefined
      ? []
      : [{ step, format, file, tasks: format.read(text, settings), done: new Set<string>() }];
  });
}

function filesOf(step: TracedStep, format: TaskFormat, tracer: Tracer): string[] {
  const { parts } = step.usage;
  const folders = step.folders.flatMap((folder) => textOf(folder) ?? []);
  const named = parts
    .filter(({ role }) => role === 'taskfile')
    .flatMap(({ word }) => tracer.disk.locate(word, step.folders, false));
  if (named.length > 0) return named.flatMap(({ target }) => textOf(target) ?? []);
  const nearest = folders.flatMap((folder) => nearestFile(folder, format, tracer) ?? []);
  const filters = parts.filter(({ role }) => role === 'workspace').map(({ word }) => show(word));
  const isWide = filters.length > 0 || step.usage.traits.recursive;
  return isWide ? nearest.flatMap((file) => workspaceManifests(file, filters)) : nearest;
}

function nearestFile(start: string, { files, climbs }: TaskFormat, tracer: Tracer): string | undefined {
  for (let folder = start; ; folder = dirname(folder)) {
    const file = files.map((name) => join(folder, name)).find((path) => tracer.disk.made.has(path) || statsOf(path));
    if (file || !climbs || folder === dirname(folder) || isRepository(folder)) return file;
  }
}

async function runTask(request: Request, name: string, args: readonly Word[], tracer: Tracer): Promise<void> {
  const { step, format, file, tasks, done } = request;
  const task = tasks.get(name);
  if (!task || done.has(name) || isUnderWay(`${file}:${name}`, step)) return;
  done.add(name);
  for (const earlier of task.before) await runTask(request, earlier, [], tracer);
  const outer = tracer.inside(step);
  const variable = (key: string): Word | undefined =>
    key === UNKNOWN_VARIABLE || key.startsWith('npm_')
      ? unknown('variable', `a variable of ${file}`, true)
      : outer.scope.variable(key);
  const scope: Scope = { folders: format.climbs ? [folderOf(task, request)] : step.folders, variable };
  const script = tracer.disk.made.has(file) ? undefined : file;
  const frame = { ...outer, scope, script, task: `${file}:${name}` };
  for (const [index, line] of task.lines.entries()) {
    const takesArgs = args.length > 0 && format.appendsArguments && index === task.lines.length - 1;
    await tracer.shell(takesArgs ? `${line.trimEnd()} "$@"` : line, frame, [literal(name), ...args]);
  }
  for (const later of task.after) await runTask(request, later, [], tracer);
}

function folderOf({ folder = '.' }: Task, { file, format }: Request): Word {
  if (folder.includes(UNKNOWN_TEXT)) return unknown('variable', `a folder that ${file} names`);
  const name = format.files.findLast((each) => file.endsWith(`/${each}`));
  return literal(resolve(name ? file.slice(0, -name.length) : dirname(file), folder));
}

/** A makefile that calls itself does so under a condition that is not read here. */
function isUnderWay(task: string, step: TracedStep | undefined): boolean {
  return step !== undefined && (step.frame.task === task || isUnderWay(task, step.frame.parent));
}
