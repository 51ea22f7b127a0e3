import type { TappedProgram } from '../../output/request.ts';
import type { Admission } from '../admit/admit.ts';
import type { PlannedCaller } from '../caller.ts';
import { withCommand } from '../handover.ts';
import type { StatusWatch } from '../plan.ts';
import { spliced } from './splice.ts';
import { planStatuses } from './statuses.ts';
import { planTaps } from './taps.ts';

const LONGEST_ARGUMENT = 128_000;

/** A shell that traces its commands or traps their errors would tell of the added ones. */
const WATCHES_ITSELF = /\bset +-\w*[xv]|\bxtrace\b|\btrap\b/;

export interface WatchedScript {
  readonly script: string;
  readonly taps?: readonly TappedProgram[];
  readonly statuses?: StatusWatch;
}

/**
 * The shell's script with what lictor adds to watch single commands; nothing where there is none to add. The host has
 * already checked the command as typed.
 */
export function watchedScript(caller: PlannedCaller, admission: Admission, mayTap: boolean): WatchedScript | undefined {
  // A call is planned again where its first gate cannot be had, and must then name the same files.
  const known = caller.services.use(openWatchedScripts);
  if (!known.has(admission)) known.set(admission, makeScript(caller, admission, mayTap));
  return known.get(admission);
}

function openWatchedScripts(): WeakMap<Admission, WatchedScript | undefined> {
  return new WeakMap();
}

function makeScript(caller: PlannedCaller, admission: Admission, mayTap: boolean): WatchedScript | undefined {
  const { job, options, decision } = admission;
  const { config, verdict } = decision;
  const { text } = job;
  if (!text || !config || options.source !== 'argument' || verdict.rewritten !== undefined) return undefined;
  if (WATCHES_ITSELF.test(text)) return undefined;
  const tapping = mayTap
    ? planTaps(caller, { command: text, steps: verdict.steps, config }, options.handover)
    : undefined;
  const noting = planStatuses(caller, text, verdict, config);
  if (!tapping && !noting) return undefined;
  const changed = spliced(text, [...(tapping?.splices ?? []), ...(noting?.splices ?? [])]);
  const script = options.handover ? withCommand(caller.args[options.operand] ?? '', text, changed) : changed;
  // A byte that is not UTF-8 would not survive the trip, and an argument can be only so long.
  if (script === undefined || script.includes('\ufffd') || Buffer.byteLength(script) > LONGEST_ARGUMENT)
    return undefined;
  return { script, taps: tapping?.taps, statuses: noting?.watch };
}
