import { join } from 'node:path';
import { makeFolder } from '../../base/files.ts';
import { pathsOf } from '../../base/paths.ts';
import { makeSpareFolder } from '../../base/spare.ts';
import type { Command } from '../../shell/model.ts';
import type { PlannedCaller } from '../caller.ts';

/** Shell text to put around one command of a call. */
export interface Splice {
  readonly command: Command;
  readonly before: string;
  readonly after: string;
}

const COMMAND_START = /(?:^|[\n;&|({!]|\b(?:time|if|then|elif|else|do))[ \t]*$/;

/** Whether a command stands in the text itself, where a group may stand instead, and is waited for. */
export function canSplice({ source, offset, background }: Command, text: string): boolean {
  return (
    !background && text.startsWith(source, offset) && COMMAND_START.test(text.slice(Math.max(0, offset - 80), offset))
  );
}

/** Of two splices around one command, the first in the list is the outer. */
export function spliced(text: string, splices: readonly Splice[]): string {
  const openings = splices.map(({ command, before }) => ({ at: command.offset, added: before }));
  const closings = splices.map(({ command, after }) => ({ at: command.offset + command.source.length, added: after }));
  return [...closings.reverse(), ...openings]
    .sort((a, b) => a.at - b.at)
    .reduceRight((result, { at, added }) => result.slice(0, at) + added + result.slice(at), text);
}

/** A folder that the added text can write in, also inside a host's sandbox. */
export function spliceFolder({ services, env }: PlannedCaller): string | undefined {
  const spare = makeSpareFolder({ ...services.paths, temp: pathsOf(env).temp });
  try {
    if (spare) makeFolder(join(spare, 'taps'));
    return spare && join(spare, 'taps');
  } catch {
    return undefined;
  }
}
