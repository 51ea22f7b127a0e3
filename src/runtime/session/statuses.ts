/** Learns how one command of a call ended, for a rule that tells of its failure. The call's status is another's. */

import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { newId, readText } from '../../base/files.ts';
import type { Config } from '../../config/config.ts';
import { partsMatchedBy } from '../../policy/typed.ts';
import type { Verdict } from '../../policy/verdict.ts';
import type { Command } from '../../shell/model.ts';
import { quote } from '../../shell/quote.ts';
import type { OutcomeEntry } from '../../store/records.ts';
import type { PlannedCaller } from '../caller.ts';
import type { StatusWatch } from '../plan.ts';
import { canSplice, type Splice, spliceFolder } from './splice.ts';

/** A here-document's text is not part of its command's, and after `exec` the shell is gone. */
const UNWATCHABLE = /<<(?!<)|\bexec\b/;
const FIRST_SIGNAL_STATUS = 129;
/** What a program ends with when its reader, such as `head`, has had enough. */
const BROKEN_PIPE = 141;

/** Nothing where no such rule is about only a part of the call. */
export function planStatuses(
  caller: PlannedCaller,
  text: string,
  verdict: Verdict,
  config: Config,
): { splices: Splice[]; watch: StatusWatch } | undefined {
  const canWatch = (command: Command): boolean => canSplice(command, text) && !UNWATCHABLE.test(command.source);
  const watched = config.rules.flatMap(({ id, settings }) => {
    const parts = settings.after?.fails ? partsMatchedBy(id, verdict) : undefined;
    return parts?.every(canWatch) ? [{ id, parts }] : [];
  });
  const folder = watched.length > 0 && spliceFolder(caller);
  if (!folder) return undefined;

  const file = join(folder, `${newId()}.statuses`);
  const commands = new Map(watched.flatMap(({ parts }) => parts).map((command) => [command.offset, command]));
  const splices = [...commands.values()].map((command) => {
    const noted = `echo ${command.offset} $lictor_status 2>/dev/null >>${quote(file)} || :`;
    return {
      command,
      before: ' { ',
      after: ` && lictor_status=0 || lictor_status=$?; ${noted}; (exit $lictor_status); }`,
    };
  });
  const rules = Object.fromEntries(watched.map(({ id, parts }) => [id, parts.map(({ offset }) => offset)]));
  return { splices, watch: { file, rules } };
}

/** For each rule, the first bad status among its commands, or else 0. A call that was killed may have died in one. */
export function readStatuses({ file, rules }: StatusWatch, exit: number): OutcomeEntry['exits'] {
  const notes = (readText(file) ?? '').split('\n').map((line) => line.split(' ').map(Number));
  rmSync(file, { force: true });
  function statusOf(offsets: readonly number[]): number {
    const statuses = notes.flatMap(([offset = -1, status]) =>
      status !== undefined && offsets.includes(offset) ? status : [],
    );
    if (statuses.length === 0 && exit >= FIRST_SIGNAL_STATUS) return exit;
    return statuses.find((status) => status !== 0 && status !== BROKEN_PIPE) ?? 0;
  }
  return Object.fromEntries(Object.entries(rules).map(([rule, offsets]) => [rule, statusOf(offsets)]));
}
