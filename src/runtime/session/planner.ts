import type { Step } from '../../analysis/step.ts';
import { CONVERSATION_VARIABLE, markOf } from '../../base/conversation.ts';
import { findShell } from '../../base/search-path.ts';
import { readerSettings } from '../../output/request.ts';
import { watchListOf } from '../../policy/rules/watched.ts';
import { type Admission, LABEL_LENGTH } from '../admit/admit.ts';
import type { PlannedCaller } from '../caller.ts';
import type { GateOffer, RunContext, RunPlan } from '../plan.ts';
import { needsPrivileges } from '../privileges.ts';
import { planWatch } from './recovery.ts';
import { capturedStreams } from './terminal.ts';

type Gating = Pick<RunContext, 'gate' | 'stops' | 'ground'> & Partial<Pick<RunPlan, 'watched' | 'zones' | 'settings'>>;
type Output = Pick<RunPlan, 'streams' | 'settings'> & Pick<RunContext, 'capture'>;

export async function makePlan(caller: PlannedCaller, admission: Admission, offer: GateOffer): Promise<RunPlan> {
  const { handover } = admission.options;
  const name = handover ?? 'bash';
  const { capture, streams, ...output } = outputOf(caller, admission);
  const { gate, stops, ground, watched = [], zones = [], ...gating } = await gatingOf(caller, admission, offer);
  const { steps, findings } = admission.decision.verdict;
  const isFiltered = capture !== undefined && !capture.live && steps.some(isPiped);
  const mayAlert = findings.some(({ action }) => action === 'log');
  const added =
    isFiltered || mayAlert ? (await import('./script.ts')).watchedScript(caller, admission, isFiltered) : undefined;
  const script = added?.script.slice(0, LABEL_LENGTH) ?? admission.context.script;
  return {
    context: {
      ...admission.context,
      script,
      gate,
      stops,
      ground,
      statuses: added?.statuses,
      capture: capture && { ...capture, taps: added?.taps },
    },
    shell: findShell(name, caller.env, caller.cwd),
    name,
    ...argumentsOf(caller, admission, added?.script),
    settings: {
      ...gating.settings,
      ...output.settings,
      ...ownership(admission),
      ...(handover && { LICTOR_ENTERED: '1' }),
      // The entry line puts this back, whatever the host's preamble has made of PATH.
      ...(handover && gating.settings?.PATH && { LICTOR_PATH: gating.settings.PATH }),
    },
    streams,
    watched,
    zones,
  };
}

/** Marks what an agent's command starts as its conversation's, unless the user's own terminals will go on to use it. */
function ownership({ context: { conversation }, decision }: Admission): RunPlan['settings'] {
  const isShared = decision.verdict.steps.some(({ shared }) => shared);
  return conversation === undefined || isShared ? {} : { [CONVERSATION_VARIABLE]: markOf(conversation) };
}

function outputOf(caller: PlannedCaller, admission: Admission): Output {
  const { options, job, decision, outputId } = admission;
  // With no ticket there is no telling whether the host is watching the output as it comes.
  if (!(options.condense || job.ticket) || !decision.config) return { streams: ['inherit', 'inherit'], settings: {} };
  const { host, live } = job.ticket ?? {};
  const { streams, settings } = capturedStreams(admission, caller);
  const unmasked = caller.terminal && !job.ticket && admission.context.agent === undefined;
  const { conversation } = admission.context;
  const terminal = streams[0] === 'terminal';
  const capture = { id: outputId, command: job.label, host, live, conversation, unmasked, terminal };
  const mayRead = decision.verdict.steps.some(({ program }) => program === 'lictor');
  return { streams, settings: { ...settings, ...(mayRead && readerSettings({ conversation, host })) }, capture };
}

function isPiped({ command, via }: Step): boolean {
  return command?.stdout === 'pipe' && via.length === 0;
}

async function gatingOf(caller: PlannedCaller, { decision, context }: Admission, offer: GateOffer): Promise<Gating> {
  // The call goes ahead despite a fault, so there are no rules to check it against.
  if (!decision.config) return { gate: 'none' };
  if (offer === 'outer') return { gate: 'seccomp' };
  const watched = await watchListOf(decision.config, caller.services);
  if (offer === 'seccomp' && bearsSeccomp(decision.verdict.steps, caller)) {
    return { gate: 'seccomp', watched, ...(await planWatch(context.checkpoint, caller)) };
  }
  const shims = (await import('../gates/path-shims.ts')).preparePathShims(watched, context, caller);
  if (shims) return { gate: 'path', ...shims };
  caller.warn('lictor: only the text was judged, as there is no seccomp gate and nowhere to write PATH shims\n');
  return { gate: 'none' };
}

/** No process can leave a filter, so a server that the user will share must not start behind one. */
export function bearsSeccomp(steps: readonly Step[], { env, cwd }: PlannedCaller): boolean {
  return !steps.some(({ shared }) => shared) && !needsPrivileges(steps, env, cwd);
}

/** Where a rule has rewritten the text, the verdict is about the new text, so that is what runs. */
function argumentsOf(
  { args }: PlannedCaller,
  { options, job, decision }: Admission,
  script: string | undefined,
): Pick<RunPlan, 'leading' | 'skipped'> {
  const { first, operand, source, handover } = options;
  // bash becomes a lone command by itself. Its `exec` would add a line that says "Success" to a refusal.
  if (source === 'program') return { leading: ['-c', '"$@"', 'lictor'], skipped: operand };
  if (script) return { leading: [...args.slice(first, operand), script], skipped: operand + 1 };
  const { rewritten } = decision.verdict;
  if (rewritten === undefined || handover) return { leading: [], skipped: first };
  const flags = args.slice(first, operand).filter((arg) => arg !== '--' && arg !== '-');
  return { leading: [...flags, '-c', rewritten, ...(job.parameters ?? [])], skipped: args.length };
}
