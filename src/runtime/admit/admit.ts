import type { Call } from '../../analysis/call.ts';
import { stops } from '../../base/action.ts';
import { newId } from '../../base/files.ts';
import { findShell } from '../../base/search-path.ts';
import type { Services } from '../../base/services.ts';
import { consentOf } from '../../decision/consent.ts';
import type { Decision, GateOptions } from '../../decision/decision.ts';
import { gate } from '../../decision/gate.ts';
import { recordAnswer } from '../../decision/record.ts';
import { checkpointsOf } from '../../decision/recovery.ts';
import { applyRules } from '../../decision/settle.ts';
import type { Secret } from '../../secrets/values.ts';
import { noteReadings } from '../../shell/second/missed.ts';
import type { ShellArguments } from '../arguments.ts';
import type { ShellCaller } from '../caller.ts';
import { type GateContext, REFUSED } from '../plan.ts';
import { type Job, readJob } from './job.ts';

const SYNTAX_ERROR = 2;

/** As much of a command as a message needs. */
export const LABEL_LENGTH = 200;

/** A call of `lictor-sh` that may go ahead. */
export interface Admission {
  readonly options: ShellArguments;
  readonly job: Job;
  readonly decision: Decision;
  readonly context: GateContext;
  readonly outputId: string;
  /** What secret files held when a plan was prepared. */
  readonly secrets?: readonly Secret[];
}

/** Where a question can be put, and who is waiting for the answer. */
export interface Asking {
  readonly tty: string | undefined;
  readonly pid: number;
  readonly gone?: Promise<void>;
  /** What the person reads before answering. */
  explain(decision: Decision): string;
}

/** Decides on the text, with the variables and the folder that it will really have. A refusal gives an exit status. */
export async function admit(
  caller: ShellCaller,
  options: ShellArguments,
  explain: Asking['explain'] = ({ message }) => message,
): Promise<Admission | number> {
  const { cwd, env, services, pid, gone } = caller;
  const job = await readJob(caller, options);
  const { ticket, parameters } = job;
  noteReadings(ticket?.readings ?? []);
  const { agent = options.agent, conversation, permissionMode } = ticket ?? {};
  const origin = { agent, conversation, permissionMode };
  const isPerson = agent === undefined && !options.condense && options.handover === undefined;
  const tty = isPerson ? caller.tty : undefined;
  // A supervised program is no call of an agent's, and so leaves no record of a decision.
  const parent = options.source === 'program' ? newId() : ticket?.decision;

  const stage = parent === undefined ? 'hook' : 'wrapper';
  const call: Call = {
    kind: 'shell',
    stage,
    command: job.text ?? '',
    shell: options.handover ?? options.shell ?? 'bash',
    parameters,
    cwd,
    env,
    ...origin,
  };
  const consent = ticket?.isApprovedWhole ? consentOf(await applyRules(call, services)) : ticket?.consent;
  // The checkpoint is taken as the command starts, unless a question has to say whether it can be undone.
  const checkpoint = parent === undefined ? { isForObjections: true } : undefined;
  const { decision, passes, asked } = await gateOrAsk(
    call,
    { consent, parent, checkpoint },
    { tty, pid, gone, explain },
    services,
  );
  if (!passes) return asked ? REFUSED : refuse(caller, options, job, { ...decision, message: explain(decision) });
  // The hook has passed a ticket's warnings on.
  if (!ticket) for (const warning of decision.warnings) caller.warn(`lictor: ${warning}\n`);
  const context: GateContext = {
    ...origin,
    decision: parent ?? decision.id,
    consent: [...new Set([...(consent ?? []), ...decision.consent])],
    startedIn: cwd,
    startedAt: Date.now(),
    isSupervised: options.source === 'program' || undefined,
    tty,
    label: job.label.slice(0, LABEL_LENGTH),
    script: caller.args[options.operand]?.slice(0, LABEL_LENGTH),
  };
  return { options, job, decision, context, outputId: newId() };
}

/** One line that bash cannot parse runs nothing, so bash's own complaint about it is all that there is to say. */
async function refuse(
  caller: ShellCaller,
  options: ShellArguments,
  { text = '', parameters = [] }: Job,
  decision: Decision,
): Promise<number> {
  if (decision.rule === 'shell.syntax' && options.source === 'argument' && !text.includes('\n')) {
    const { spawnSync } = await import('node:child_process');
    const bash = findShell('bash', {}, '/');
    const { status, stderr } = spawnSync(bash, ['--norc', '-n', '-c', '--', text, ...parameters], {
      argv0: 'bash',
      env: {},
      encoding: 'utf8',
    });
    if (status === SYNTAX_ERROR) {
      caller.warn(stderr);
      return status;
    }
  }
  caller.warn(`${decision.message}\n`);
  return REFUSED;
}

/** Settles a call. An `ask` goes to the person at the terminal, and is a refusal where there is none. */
export async function gateOrAsk(
  call: Call,
  options: Omit<GateOptions, 'canAsk'>,
  { tty, pid, gone, explain }: Asking,
  services: Services,
): Promise<{ decision: Decision; passes: boolean; asked: boolean }> {
  const canAsk = tty !== undefined && !(await import('../processes.ts')).isInBackground(pid);
  const decision = await gate(call, { ...options, canAsk }, services);
  if (decision.action !== 'ask' || !tty) {
    return { decision, passes: !stops(decision.action), asked: false };
  }
  const { openQuestions } = await import('./ask.ts');
  const passes = await services.use(openQuestions).ask(tty, explain(decision), gone);
  recordAnswer(call, decision, passes, services);
  if (!passes && options.checkpoint) (await checkpointsOf(services)).discard(decision.id);
  return { decision, passes, asked: true };
}
