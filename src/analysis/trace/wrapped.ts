import { dirname, join } from 'node:path';
import { statsOf } from '../../base/real-path.ts';
import { isRepository } from '../../base/repository.ts';
import { after, headOf } from '../../catalog/flags.ts';
import type { Part, Usage } from '../../catalog/usage.ts';
import type { Scope, Unknown, Word } from '../../shell/model.ts';
import { printedInput } from '../../shell/printed.ts';
import { joinWords, literal, textOf, unknown } from '../../shell/words.ts';
import { runShell } from './code.ts';
import { feedOf, listerOf } from './feeds.ts';
import type { Surroundings, TracedStep } from './model.ts';
import { moduleFiles } from './modules.ts';
import { followGoal, lookUpAsTask, requireRoutineName, weighLaunch } from './names.ts';
import { runScript } from './scripts.ts';
import type { Tracer } from './tracer.ts';

/** Where a project's package managers put the programs that they install. */
const TOOL_FOLDERS = ['node_modules/.bin', '.venv/bin', 'venv/bin', 'vendor/bin'];
const PACKAGE_FOLDERS = ['.', 'src'];
const ASSIGNMENT = /^([A-Za-z_]\w*)=/;
/** A package named by an address, an alias or `owner/repository`. */
const FOREIGN_PACKAGE = /:|^[^@./].*\//;
const MOST_FED_LINES = 200;

/** Checks a command again under the name that the catalogs give for it. */
export async function followAlias(step: TracedStep, tracer: Tracer): Promise<TracedStep> {
  const { traits, operands, depth } = step.usage;
  const [name = '', ...words] = traits.as ?? [];
  const matched = new Set(operands.slice(0, depth).map(({ index }) => index));
  const end = Math.max(-1, ...matched) + 1;
  const options = step.args.slice(0, end).filter((_, index) => !matched.has(index));
  step.work = 'read';
  step.wraps = true;
  const inner = [literal(name), ...options, ...words.map(literal), ...step.args.slice(end)];
  return tracer.run(inner, { ...step.frame, parent: step });
}

/** Follows the commands, shell text and tasks among a step's arguments. */
export async function followWrapped(step: TracedStep, tracer: Tracer): Promise<void> {
  const { parts, traits } = step.usage;
  // At run time, what a program starts on this machine comes to the gate itself, with its real arguments.
  if (!tracer.facts.stage.predicts && !traits.elsewhere && !traits.privileged && !step.frame.parent && traits.feeds)
    return;
  for (const part of parts) {
    const { role, word, rest = [] } = part;
    if (role === 'command') await runCommand(step, [word, ...rest], tracer);
    else if (role === 'tool' || role === 'module') await runTool(step, part, tracer);
    else if (role === 'shell' || role === 'shells') await runShell(step, joinWords([word, ...rest], ' '), tracer);
    else if (role === 'package' && step.work === 'build' && (await isNewPackage(word, step, tracer)))
      step.work = 'install';
    else if (role === 'goal' && tracer.facts.stage.predicts) followGoal(step, word, tracer);
    else if (role === 'task' && tracer.facts.stage.predicts) {
      await (await import('./follow-tasks.ts')).followTask(step, part, tracer);
    }
  }
  if (traits.launches) weighLaunch(step, [], step.args, tracer);
  if (traits.hooks && tracer.facts.stage.predicts) await (await import('./follow-tasks.ts')).followHooks(step, tracer);
}

async function runCommand(step: TracedStep, words: readonly Word[], tracer: Tracer): Promise<void> {
  const start = words.findIndex((word) => !ASSIGNMENT.test(headOf(word)));
  const given = step.usage.parts.filter(({ role }) => role === 'variable').map(({ word }) => word);
  const variables = new Map([...given, ...words.slice(0, start < 0 ? undefined : start)].flatMap(readAssignment));
  if (start < 0) return;
  const frame = withVariables(tracer.inside(step), variables, step.usage);
  if (step.usage.traits.feeds) await runFed(step, words.slice(start), frame, tracer);
  else await tracer.run(words.slice(start), frame);
}

/** `NAME=value`, as a list of one or none. */
export function readAssignment(word: Word): [name: string, value: Word][] {
  const [whole, name] = ASSIGNMENT.exec(headOf(word)) ?? [];
  return whole && name ? [[name, after(word, whole.length)]] : [];
}

function withVariables(
  frame: Surroundings,
  variables: ReadonlyMap<string, Word>,
  { parts, traits }: Usage,
): Surroundings {
  const unset = parts.filter(({ role }) => role === 'unset').map(({ word }) => textOf(word));
  if (variables.size === 0 && unset.length === 0 && !traits.clears) return frame;
  const inherited = (name: string): Word | undefined => {
    if (traits.clears || unset.includes(name)) return undefined;
    return unset.includes(undefined) ? unknown('variable', `$${name}`, true) : frame.scope.variable(name);
  };
  const scope: Scope = { folders: frame.scope.folders, variable: (name) => variables.get(name) ?? inherited(name) };
  return { ...frame, scope };
}

/** Runs a command whose last arguments, or those marked by a placeholder, come from input or from a search. */
async function runFed(step: TracedStep, words: readonly Word[], frame: Surroundings, tracer: Tracer): Promise<void> {
  const { parts, traits } = step.usage;
  const named = textOf(parts.find(({ role }) => role === 'placeholder')?.word);
  const placeholder = named || (words.some((word) => textOf(word)?.includes('{}')) ? '{}' : undefined);
  const splits = traits.feeds === 'words' && !placeholder;
  const input = traits.feeds === 'found' || step.effects.some(({ redirect }) => !redirect) ? undefined : inputOf(step);
  const items = textOf(input)
    ?.split(splits ? /\s+/ : '\n')
    .filter(Boolean);
  if (items && items.length <= MOST_FED_LINES && !/["'\\\0]/.test(items.join(''))) {
    for (const item of items) await tracer.run(filled(words, placeholder, literal(item)), frame);
    return;
  }
  const word: Unknown = unknown('input', placeholder ?? 'its input', splits);
  const { stdin } = step.command ?? {};
  const piped = stdin?.from === 'commands' ? listerOf(stdin.commands, tracer) : undefined;
  const lister = traits.feeds === 'found' ? step : piped;
  const feeds = [...(frame.feeds ?? []), ...(lister ? [feedOf(lister, word, splits)] : [])];
  await tracer.run(filled(words, placeholder, word), { ...frame, feeds });
}

function filled(words: readonly Word[], placeholder: string | undefined, item: Word): Word[] {
  if (!placeholder) return [...words, item];
  return words.map((word) => {
    if (word.kind === 'unknown' || !word.text.includes(placeholder)) return word;
    if (word.text === placeholder) return item;
    const pieces = word.text.split(placeholder).flatMap((piece) => [item, literal(piece)]);
    return joinWords(pieces.slice(1), '');
  });
}

/** The text that a step reads on standard input, where the command itself spells it out. */
export function inputOf({ command }: TracedStep): Word | undefined {
  return command && printedInput(command.stdin);
}

/** Runs a program that a package manager finds: one of the project's, or for a `tool` one that it may fetch first. */
export async function runTool(step: TracedStep, { role, word, rest = [] }: Part, tracer: Tracer): Promise<void> {
  const name = role === 'tool' ? textOf(word)?.replace(/(?<=.)(@|==)[^/:]*$/, '') : undefined;
  if (name !== undefined && FOREIGN_PACKAGE.test(name)) step.work = 'install';
  const inner = await tracer.run([name === undefined ? word : literal(name), ...rest], tracer.inside(step));
  const isBuiltIn = inner.usage.traits.does === 'read' && inner.pipes && !inner.wraps;
  const mayFetch = role === 'tool' && (isBuiltIn || step.usage.traits.fetches) && !isInstalledTool(inner);
  const hasVersion = role === 'tool' && name !== textOf(word);
  if (hasVersion || (mayFetch && (await isNewPackage(word, step, tracer)))) step.work = 'install';
  if (role === 'tool' || word.kind !== 'literal') return;
  const isImported = step.usage.traits.language === 'python' && tracer.facts.stage.predicts;
  const files = isImported ? moduleFiles(step, word.text, 'python', tracer) : [];
  for (const path of files) await runScript(inner, path, { language: 'python', parameters: [word, ...rest] }, tracer);
  if (inner.known.entries.length > 0) return;
  inner.local = true;
  if (word.text.includes('/')) return;
  if (role === 'module') lookUpAsTask(inner, word.text, rest, false, tracer);
  weighLaunch(inner, [word.text], rest, tracer);
  const isOwn = files.length > 0 || (isImported && word.text.includes('.')) || isOwnPackage(inner);
  // An installed tool's name has been weighed already.
  if (!isOwn && tracer.facts.stage.predicts && !isInstalledTool(inner)) {
    requireRoutineName(inner, [word, ...rest.slice(0, 1)], tracer);
  }
}

async function isNewPackage(word: Word, step: TracedStep, tracer: Tracer): Promise<boolean> {
  if (/^\.($|\/|\[)/.test(headOf(word))) return false;
  return word.kind === 'unknown' || !(await import('./packages.ts')).isInManifest(word.text, step, tracer);
}

/** A project's own program is usually named for one of its packages. */
export function isOwnPackage({ program, folders }: TracedStep): boolean {
  const [name = ''] = program.replaceAll('-', '_').split('.');
  const folder = textOf(folders[0]) ?? '/';
  return name !== '' && PACKAGE_FOLDERS.some((packages) => statsOf(join(folder, packages, name))?.isDirectory());
}

export function isInstalledTool({ program, folders }: TracedStep): boolean {
  for (let folder = textOf(folders[0]) ?? '/'; program !== '' && folder !== dirname(folder); folder = dirname(folder)) {
    if (TOOL_FOLDERS.some((tools) => statsOf(join(folder, tools, program)))) return true;
    if (isRepository(folder)) break;
  }
  return false;
}
