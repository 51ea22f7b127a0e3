import { isAbsolute, resolve } from 'node:path';
import type { Call } from '../analysis/call.ts';
import { type Action, stops } from '../base/action.ts';
import { expandHome } from '../base/paths.ts';
import { visible } from '../base/text.ts';
import type { Decision } from '../decision/decision.ts';
import { gate } from '../decision/gate.ts';
import { applyRules } from '../decision/settle.ts';
import { readTicket, unnamedTicketId } from '../decision/tickets.ts';
import { mayPrintSecrets } from '../policy/assess/secrets.ts';
import { withoutEntryLine } from '../runtime/entry.ts';
import type { PreparedCalls } from '../runtime/prepared/calls.ts';
import type { HookCaller, HookOptions } from './common/adapter.ts';
import { type Answer, type CallEvent, NO_OPINION, type PromptEvent } from './common/adapter.ts';
import { isWrappedBySession, wrap } from './common/wrap.ts';
import type { HostName } from './hosts.ts';

/** A judge that takes longer than this goes on while the host's dialog is showing, and the user may answer first. */
const PATIENCE_MS = 2000;

export async function answerCall(
  host: HostName,
  event: CallEvent,
  caller: HookCaller,
  options: HookOptions,
): Promise<Answer> {
  const { call, sent } = callOf(host, event, caller);
  const patienceMs = event.promptMayFollow ? PATIENCE_MS : undefined;
  const { canAsk, callId } = event;
  const isWrapped = event.wrapping !== undefined && options.wrap !== false;
  const checkpoint = { isWrapped, manner: event.wrapping?.live ? ('background' as const) : undefined };
  const askedAt = Date.now();
  const decision = await gate(call, { canAsk, callId, patienceMs, checkpoint }, caller.services);
  const action = actionFor(decision, event);
  const question = action === 'ask' ? decision.id : undefined;
  const answer = { action, question, message: messageFor(action, decision, event), context: contextOf(decision) };
  if (action === 'deny') return answer;
  const prepared = caller.services.resident ? await preparedCallsOf(caller) : undefined;
  const isNext = prepared?.noteCall(call, decision) === true;
  if (call.kind !== 'shell') return answer;

  const { rewritten } = decision.verdict;
  const unwrapped = (): Answer =>
    action === 'allow' && mayPrintSecrets(call, decision.verdict, caller.services)
      ? { ...answer, ...NO_OPINION }
      : answer;
  if (!event.rewritesOn.includes(action)) return rewritten === undefined ? unwrapped() : adviseRewrite(rewritten);
  const command = rewritten ?? call.command;
  const entered = await wrap({ ...call, command }, decision, event.wrapping, caller.services.paths, options);
  if (entered) prepared?.prepareSoon(entered, isNext ? askedAt : undefined);
  const entry = entered?.entry || undefined;
  const reply = entry === undefined && !isWrappedBySession(event.wrapping, options) ? unwrapped() : answer;
  return entry === undefined && command === sent ? reply : { ...reply, command, entry };
}

/** The call has been through `answerCall`, so this is a second look, at which the judge may have more to say. */
export async function answerPrompt(host: HostName, event: PromptEvent, caller: HookCaller): Promise<Answer> {
  await event.onShown?.();
  const { call: sent, ticket: named } = callOf(host, event, caller);
  const call: Call = { ...sent, stage: 'prompt' };
  const id = call.kind === 'shell' ? (named ?? unnamedTicketId(call.conversation, call.command)) : undefined;
  const ticket = id === undefined ? undefined : readTicket(id, caller.services.paths);
  const earlier = { parent: ticket?.decision, consent: ticket?.consent };
  // A rule's objection is on record from the first look. For a command, the ticket's consent keeps it from a second.
  if (call.kind !== 'shell' && stops((await applyRules(call, caller.services)).action)) return NO_OPINION;
  const decision = await gate(call, { canAsk: true, ...earlier }, caller.services);
  if (decision.action === 'deny') return { action: 'deny', message: decision.message };
  const approves =
    decision.action === 'allow' && decision.verdict.rewritten === undefined && (await event.mayApprove(decision));
  return approves ? { action: 'allow', message: '' } : NO_OPINION;
}

async function preparedCallsOf({ services }: HookCaller): Promise<PreparedCalls> {
  return services.use((await import('../runtime/prepared/calls.ts')).openPreparedCalls);
}

/** An entry line that the agent has copied, or that an earlier hook has added, is no part of the call. */
function callOf(
  agent: HostName,
  { request, origin }: CallEvent | PromptEvent,
  { cwd: hookFolder, env, services: { paths } }: HookCaller,
): { call: Call; sent?: string; ticket?: string } {
  const locate = (base: string, path: string): string => {
    const expanded = expandHome(path, paths.home);
    return isAbsolute(expanded) ? expanded : resolve(base, expanded);
  };
  const cwd = locate(hookFolder, origin.cwd ?? '.');
  const shared = { ...origin, agent, cwd, env };
  if (request.kind === 'file') {
    const files = request.files.map((file) => ({ ...file, path: locate(cwd, file.path) }));
    return { call: { ...shared, ...request, files } };
  }
  if (request.kind !== 'shell') return { call: { ...shared, ...request } };
  const { command, ticket } = withoutEntryLine(request.command, paths);
  return { call: { ...shared, ...request, command }, sent: request.command, ticket };
}

function actionFor({ action, verdict }: Decision, { approves }: CallEvent): Action {
  if (action !== 'allow') return action;
  return approves === 'any' || (approves === 'vouched' && verdict.vouched) ? 'allow' : 'defer';
}

function messageFor(action: Action, decision: Decision, { attended }: CallEvent): string {
  if (action === 'allow') return visible(`lictor: ${decision.masker.values(decision.reason)} (${decision.rule})`);
  return action === 'ask' && attended ? decision.objection : decision.message;
}

function contextOf({ warnings, verdict, action }: Decision): string | undefined {
  const changed = verdict.rewritten !== undefined && action !== 'deny';
  const notes = changed ? [...warnings, `A rule changed the command to: ${verdict.rewritten}`] : warnings;
  return notes.map((note) => `lictor: ${note}`).join('\n') || undefined;
}

/** The verdict is about the new text, so the old must not run. */
function adviseRewrite(rewritten: string): Answer {
  return { action: 'deny', message: `lictor: a rule replaces this command. Run this instead: ${rewritten}` };
}
