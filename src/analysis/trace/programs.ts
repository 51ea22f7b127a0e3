import { statsOf } from '../../base/real-path.ts';
import type { Word } from '../../shell/model.ts';
import { literal, show, sketch, textOf } from '../../shell/words.ts';
import type { TracedStep } from './model.ts';
import { requireRoutineName } from './names.ts';
import { INSTALLED, isRewritten, runFile } from './scripts.ts';
import type { Tracer } from './tracer.ts';
import { isInstalledTool, isOwnPackage } from './wrapped.ts';

/** A program given by its path is the project's own code, whatever its name suggests, or else a stranger. */
export async function followProgramFile(step: TracedStep, tracer: Tracer): Promise<void> {
  const { word, frame, known } = step;
  if (!word || !tracer.facts.stage.predicts) return;
  if (word.kind === 'unknown') return followUnknownProgram(step, word, tracer);
  if (!word.text.includes('/') || word.text.startsWith('@')) {
    step.local = known.entries.length === 0 && !frame.elsewhere && isInstalledTool(step);
    if (step.local && !isOwnPackage(step)) requireRoutineName(step, [word, ...step.args.slice(0, 1)], tracer);
    for (const path of shadowsOf(step, tracer)) await runFile(step, literal(path), step.args, undefined, tracer);
    return;
  }
  if (frame.elsewhere) return;
  const paths = tracer.disk.locate(word, step.folders, true).map(({ target }) => textOf(target));
  const isOwn = paths.some((path) => path === undefined || tracer.facts.places.isWorkspace(path));
  if (!isOwn && known.entries.length > 0) return;
  const isDescribed =
    known.entries.length > 0 && (step.work === 'build' || paths.every((path) => INSTALLED.test(path ?? '')));
  if (isDescribed && !paths.some((path) => isRewritten(path, tracer))) return;
  if (known.entries.length === 0) step.work = 'read';
  await runFile(step, word, step.args, undefined, tracer);
}

/** The files that a plain name may stand for because the call writes them, or adds their folder to PATH. */
function shadowsOf({ program, frame, folders }: TracedStep, { disk, facts }: Tracer): string[] {
  const isLeftAlone = facts.variables.aside(() => textOf(frame.scope.variable('PATH')) === facts.call.env.PATH);
  if (frame.elsewhere || (isLeftAlone && !disk.written.hasName(program))) return [];
  const searched = frame.scope.variable('PATH');
  const usual = (facts.call.env.PATH ?? '').split(':');
  if (!searched) return [];
  return sketch(searched, ':/:')
    .split(':')
    .flatMap((folder) => {
      const places = disk.locate(literal(`${folder || '.'}/${program}`), folders, true);
      const isAdded = (path: string): boolean =>
        !usual.includes(folder) && facts.places.isWorkspace(path) && !INSTALLED.test(path) && isFile(path);
      return places
        .flatMap(({ target }) => textOf(target) ?? [])
        .filter((path) => disk.made.has(path) || isAdded(path));
    });
}

function isFile(path: string): boolean {
  return statsOf(path, true)?.isFile() === true;
}

function followUnknownProgram(step: TracedStep, word: Word, tracer: Tracer): void {
  const reason = `The program is ${show(word)}, which is not known until it runs.`;
  step.codeFrom.push(...tracer.upstream(step.command?.substitutions ?? []));
  if (step.program === '') tracer.doubt({ kind: 'hidden-code', reason }, { ...step.frame, parent: step });
  else step.gaps.push({ reason });
}
