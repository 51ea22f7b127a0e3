/** Works out, from the hook's decision, the plan that the wrapper would come to. */
import type { Origin, ShellRequest } from '../../analysis/call.ts';
import { NotedVariables } from '../../analysis/facts/variables.ts';
import { pathsNamedBy, type Step } from '../../analysis/step.ts';
import { stops } from '../../base/action.ts';
import { newId } from '../../base/files.ts';
import { type Env, pathsOf } from '../../base/paths.ts';
import { isWithin, realPath } from '../../base/real-path.ts';
import { findProgram } from '../../base/search-path.ts';
import type { Services } from '../../base/services.ts';
import type { Decision } from '../../decision/decision.ts';
import { checkpointsOf, isUndoOn, mayChangeFiles } from '../../decision/recovery.ts';
import type { Terms } from '../../decision/tickets.ts';
import { wholeLimit } from '../../output/request.ts';
import { openKnownSecrets } from '../../secrets/known.ts';
import { mayBeSecret } from '../../secrets/settings.ts';
import { scopeOf } from '../../shell/scope.ts';
import { textOf } from '../../shell/words.ts';
import { type Admission, LABEL_LENGTH } from '../admit/admit.ts';
import { readArguments } from '../arguments.ts';
import type { PlannedCaller } from '../caller.ts';
import { isDaemonOff } from '../daemon-place.ts';
import type { EntryForm, HostShell } from '../entry.ts';
import type { PreparedPlan, RunPlan } from '../plan.ts';
import { bearsSeccomp, makePlan } from '../session/planner.ts';
import { clearedStarts, withoutShell } from './starts.ts';
import type { PlanTerms, Variable } from './terms.ts';

const VARIABLE_NAME = /^[A-Za-z_]\w*$/;
const MOST_PROGRAMS = 32;

/** A command that has passed its hook. */
export interface HookedCall extends Terms {
  readonly call: Origin & ShellRequest;
  readonly decision: Decision;
  /** What the entry script is given: its ticket's id, or the conversation's where each call is handed over unasked. */
  readonly id: string;
  readonly form: EntryForm;
  /** The line in front of it; empty where there is none. */
  readonly entry: string;
  readonly shell?: HostShell;
}

export interface EarlyPlan extends Pick<PreparedPlan, 'plan' | 'cleared' | 'mostBytes'> {
  readonly admission: Admission;
  /** The same with no second shell. */
  readonly direct?: RunPlan;
  readonly terms: Omit<PlanTerms, 'file' | 'direct'>;
}

/** Undefined where the wrapper might come to another plan, in a way that a shell cannot test for. */
export async function planEarly(hooked: HookedCall, services: Services): Promise<EarlyPlan | undefined> {
  const { call, decision, entry, live, host } = hooked;
  const { cwd } = call;
  const { steps, config, variables: judged, findings, action, rewritten } = decision.verdict;
  const isSettled = !stops(action) && !findings.some((finding) => stops(finding.action)) && rewritten === undefined;
  if (!config || !judged || !isSettled || live || steps.length === 0 || realPath(cwd) !== cwd) return undefined;
  const expected = { ...call.env, ...hooked.shell?.settings };
  const noted = new NotedVariables(expected);
  const { env } = noted;
  const args = ['--handover', '/bin/bash', '-c', entry + call.command];
  const unused = { pid: process.pid, lictor: [], warn: (): void => {} };
  const caller: PlannedCaller = { args, cwd, env, services, merged: true, terminal: false, ...unused };
  if (isDaemonOff(env) || pathsOf(env).state !== services.paths.state || !bearsSeccomp(steps, caller)) return undefined;
  const admission = await admitEarly(hooked, caller);
  const plan = admission && (await makePlan(caller, admission, 'seccomp'));
  // The shim cannot add to the script.
  if (!admission || !plan || plan.leading.length > 0 || !noted.names) return undefined;

  // The plan has used PATH only to find programs, and TMPDIR only for the file watch.
  const planned = valuesOf(
    [...noted.names].filter((name) => name !== 'PATH' && name !== 'TMPDIR'),
    expected,
  );
  const variables = planned && valuesOf(judged, call.env)?.concat(planned);
  const watchVariables = valuesOf(plan.zones.length > 0 ? ['TMPDIR'] : [], expected);
  const programs = process.geteuid?.() === 0 ? new Map() : programsIn(steps, call);
  if (!variables || !watchVariables || programs.size > MOST_PROGRAMS) return undefined;
  const suitsZsh = scopeOf(cwd, call.env).zsh === true;
  const terms = { cwd, variables, watchVariables, programs, suitsZsh, needsOneStream: !host?.joinsStreams };
  const cleared = clearedStarts(decision.verdict, call);
  // Claude Code's script goes on after the command.
  const direct = hooked.form === 'source' && steps.length === 1 ? withoutShell(plan, call, cleared) : undefined;
  return {
    admission,
    plan: { ...plan, shell: '', skipped: 1 },
    direct,
    cleared,
    terms,
    mostBytes: wholeLimit({ config, host, steps }),
  };
}

async function admitEarly(
  { call, decision, host }: HookedCall,
  { args, services }: PlannedCaller,
): Promise<Admission | undefined> {
  const { command, cwd, agent, conversation, permissionMode } = call;
  const { id, config, verdict, consent } = decision;
  const mayChange = mayChangeFiles(call, verdict);
  const needsCheckpoint = config !== undefined && isUndoOn(config) && mayChange;
  if (!config || (needsCheckpoint && !(await checkpointsOf(services)).records.hasCheckpoint(id))) return undefined;
  const known = services.use(openKnownSecrets);
  const scope = { cwd, env: {}, paths: pathsNamedBy(verdict.steps) };
  const secrets = mayChange ? known.secretsOf(scope) : [];
  // In a sandbox, a server that starts later could no longer read the values.
  if (secrets.length > 0 && known.files(scope).some(({ path }) => mayLose(verdict.steps, path))) return undefined;
  return {
    secrets,
    options: readArguments(args),
    job: { text: command, label: command, ticket: { command, decision: id, consent, issuedAt: Date.now(), host } },
    decision,
    outputId: newId(),
    context: {
      ...{ agent, conversation, permissionMode, consent, decision: id, startedIn: cwd, startedAt: Date.now() },
      checkpoint: needsCheckpoint ? id : undefined,
      label: command.slice(0, LABEL_LENGTH),
    },
  };
}

function mayLose(steps: readonly Step[], file: string): boolean {
  return steps.some(({ effects }) =>
    effects.some(({ kind, target }) => {
      const path = textOf(target);
      return path === file || (kind === 'delete' && (path === undefined || isWithin(file, path)));
    }),
  );
}

/** Undefined where a value must not be written down, or a shell could not test it. */
function valuesOf(names: Iterable<string>, env: Env): Variable[] | undefined {
  const all = [...names].map((name): Variable => [name, env[name]]);
  const isUntestable = ([name, value]: Variable): boolean =>
    value !== undefined && (!VARIABLE_NAME.test(name) || mayBeSecret(name, value));
  return all.some(isUntestable) ? undefined : all.filter(([name]) => VARIABLE_NAME.test(name));
}

/** Whether a program needs privileges was judged by the file that the hook's PATH leads to. */
function programsIn(steps: readonly Step[], { env, cwd }: Origin): Map<string, string | undefined> {
  const names = steps.flatMap(({ word, privileged }) => (privileged === undefined && textOf(word)) || []);
  const searched = [...new Set(names)].filter((name) => !name.includes('/'));
  return new Map(searched.map((name) => [name, findProgram(name, env, cwd)]));
}
