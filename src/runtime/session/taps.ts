/** Keeps the log that a filter would hide, as in `pytest | tail`. */

import { join } from 'node:path';
import { newId } from '../../base/files.ts';
import { filteredSources } from '../../output/plan.ts';
import type { TappedProgram } from '../../output/request.ts';
import type { Command } from '../../shell/model.ts';
import { quote, quoteAll } from '../../shell/quote.ts';
import type { PlannedCaller } from '../caller.ts';
import { isShimInstalled, programsOf } from '../programs.ts';
import { canSplice, type Splice, spliceFolder } from './splice.ts';

const MOST_TAPS = 4;
const PIPE = /^(?:[ \t]|\\\n)*(\|&|\|(?!\|))/;

/** A tap after each program whose log is filtered; nothing where there is none to add. */
export function planTaps(
  caller: PlannedCaller,
  request: Parameters<typeof filteredSources>[1],
  shell: string = 'bash',
): { splices: Splice[]; taps: TappedProgram[] } | undefined {
  const { services } = caller;
  const text = request.command;
  // A function's body is met once for each call of it, and its output may go elsewhere each time.
  const isMetOnce = (source: Command): boolean =>
    !request.steps.some(
      ({ command }) => command !== source && command?.offset === source.offset && command.source === source.source,
    );
  const sources = filteredSources(services, request).filter((source) => canTap(source, text) && isMetOnce(source));
  const folder = sources.length > 0 && isShimInstalled(services.paths) && spliceFolder(caller);
  if (!folder) return undefined;

  const takeStatus = `lictor_status=\${${/zsh[^/]*$/.test(shell) ? 'pipestatus[-2]' : 'PIPESTATUS[0]'}}`;
  const taps: TappedProgram[] = [];
  const splices: Splice[] = [];
  for (const command of sources.sort((a, b) => a.offset - b.offset).slice(-MOST_TAPS)) {
    const id = newId();
    const tap = { id, path: join(folder, id), command: command.source };
    // The subshell stands where the program stood, and ends as it did, so `PIPESTATUS` and `pipefail` see no change.
    const piped = `${pipeAfter(command, text)} ${quoteAll([programsOf(services.paths).lictor, '--tap', tap.path])}`;
    const noted = `echo $lictor_status 2>/dev/null >${quote(`${tap.path}.exit`)} || :`;
    splices.push({
      command,
      before: ' (',
      after: ` ${piped} && ${takeStatus} || ${takeStatus}; ${noted}; exit $lictor_status)`,
    });
    taps.push(tap);
  }
  return { splices, taps };
}

/** Whether a command stands right before a pipe, and runs at most once. */
function canTap(command: Command, text: string): boolean {
  return command.runs !== 'repeatedly' && canSplice(command, text) && pipeAfter(command, text) !== undefined;
}

function pipeAfter({ source, offset }: Command, text: string): string | undefined {
  return PIPE.exec(text.slice(offset + source.length))?.[1];
}
