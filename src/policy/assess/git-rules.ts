import { resolve } from 'node:path';
import { type EarlierSteps, type GitCommand, lostByGit } from '../../analysis/facts/git-losses.ts';
import type { Finding } from '../../analysis/finding.ts';
import { describeLoss, isNothing, UNLISTED } from '../../analysis/loss.ts';
import type { Effect } from '../../analysis/step.ts';
import type { TracedStep } from '../../analysis/trace/model.ts';
import type { Tracer } from '../../analysis/trace/tracer.ts';
import { LOCATING_VARIABLES } from '../../base/repository.ts';
import type { LossKind } from '../../catalog/format.ts';
import type { Word } from '../../shell/model.ts';
import { show, textOf } from '../../shell/words.ts';

const IGNORE_FILE = /\/(\.gitignore|info\/exclude|git\/ignore)$/;
const CHECKS_OUT = ['checkout', 'switch', 'restore', 'reset', 'stash', 'merge', 'rebase', 'pull', 'cherry-pick'];

/** How far each call's steps have been gone through, and what they came to, so that each is looked at once. */
const PROGRESS = new WeakMap<Tracer, { readonly index: number; readonly earlier: EarlierSteps }>();

/** A rule's objection, once for each folder in which the step would lose something of the kinds that the rule names. */
export async function withLosses(
  kinds: readonly LossKind[],
  step: TracedStep,
  objection: Finding,
  tracer: Tracer,
): Promise<Finding[]> {
  const { facts } = tracer;
  const objections: Finding[] = [];
  for (const folder of step.folders.map(textOf)) {
    const command = folder === undefined || step.frame.elsewhere ? undefined : commandOf(step, folder, tracer);
    const loss = command ? await lostByGit(kinds, command, facts) : UNLISTED;
    if (isNothing(loss)) continue;
    // What lies on a remote or in the reflog is never listed, and the rule's own reason says all there is to say.
    const hasList =
      loss.count > 0 || (command && !kinds.some((kind) => ['remote', 'history', 'stashes'].includes(kind)));
    const root = (command && facts.git.repositoryOf(command.folder)?.root) ?? '/';
    const cost = ` It ${kinds.includes('folder') || !loss.isComplete ? 'may' : 'would'} lose ${describeLoss(loss, root)}.`;
    objections.push({ ...objection, reason: objection.reason + (hasList ? cost : ''), target: folder, loss });
  }
  return objections;
}

/** Undefined where there is no telling which repository the step works on. */
function commandOf(step: TracedStep, folder: string, tracer: Tracer): GitCommand | undefined {
  const { effects, usage, subcommand } = step;
  const variables = variablesOf(step, folder, tracer);
  const edited = effects.filter(({ how, redirect }) => how === 'edit' && !redirect).map(({ target }) => textOf(target));
  // git expands its own globs and `:(magic)` paths, which could then be anything.
  const paths = edited.every((path): path is string => path !== undefined && !/[*?[:]/.test(path)) ? edited : [];
  const earlier = stepsBefore(step, tracer);
  return variables && { folder, variables, subcommand, paths, operands: operandsOf(step), flags: usage.flags, earlier };
}

function operandsOf({ usage }: TracedStep): (string | undefined)[] {
  return usage.operands.slice(usage.depth).map(({ word }) => textOf(word));
}

/** The variables and flags that point git away from the folder's own repository, as absolute paths. */
function variablesOf(
  { program, usage, frame }: TracedStep,
  folder: string,
  { facts }: Tracer,
): Record<string, string> | undefined {
  if (program !== 'git') return {};
  const flagValue = (name: string): Word | undefined => usage.flags.findLast((flag) => flag.name === name)?.value;
  const given = new Map(LOCATING_VARIABLES.map((name) => [name, frame.scope.variable(name)]));
  given.set('GIT_DIR', flagValue('--git-dir') ?? given.get('GIT_DIR'));
  // The catalog takes `--work-tree` for the working folder, but git looks for its repository where it was started.
  const hasWorkTree = flagValue('--work-tree') !== undefined;
  const [start, ...others] = hasWorkTree ? frame.scope.folders.map(textOf) : [folder];
  if (start === undefined || others.length > 0 || (hasWorkTree && flagValue('-C'))) return undefined;
  const variables: Record<string, string> = {};
  for (const [name, value] of given) {
    // After a sourced file, any variable may be set. These are taken not to be.
    if (value === undefined || (value.kind === 'unknown' && value.source === `$${name}`)) continue;
    if (value.kind === 'unknown') return undefined;
    variables[name] = resolve(start, value.text);
  }
  if (!hasWorkTree) return variables;
  return { GIT_DIR: `${facts.git.repositoryOf(start)?.root ?? start}/.git`, ...variables, GIT_WORK_TREE: folder };
}

function stepsBefore({ index }: TracedStep, tracer: Tracer): EarlierSteps {
  const known = PROGRESS.get(tracer);
  const from = known && known.index <= index ? known : undefined;
  const earlier = addSteps(from?.earlier, tracer.steps.slice(from?.index, index));
  PROGRESS.set(tracer, { index, earlier });
  return earlier;
}

function addSteps(before: EarlierSteps | undefined, steps: readonly TracedStep[]): EarlierSteps {
  const git = steps.filter(({ program, work }) => program === 'git' && work === 'edit');
  const deletes = ({ subcommand, usage }: TracedStep): boolean =>
    subcommand[0] === 'branch' && usage.flags.some(({ name }) => ['-d', '-D', '--delete'].includes(name));
  const editsIgnoreFile = ({ kind, target }: Effect): boolean => kind !== 'read' && IGNORE_FILE.test(show(target));
  const checkedOut = git
    .filter(({ subcommand: [name = ''] }) => CHECKS_OUT.includes(name))
    .map((step) => operandsOf(step)[0] ?? 'HEAD');
  const deleted = git.filter(deletes).flatMap((step) => operandsOf(step).map((name) => name ?? '*'));
  return {
    uncommits: before?.uncommits || steps.some(({ usage }) => usage.traits.uncommits),
    editsIgnoreRules: before?.editsIgnoreRules || steps.some(({ effects }) => effects.some(editsIgnoreFile)),
    checkedOut: [...new Set([...(before?.checkedOut ?? []), ...checkedOut])],
    deletedBranches: [...(before?.deletedBranches ?? []), ...deleted],
  };
}
