import type { Call } from '../../analysis/call.ts';
import { type Facts, factsFor } from '../../analysis/facts/facts.ts';
import type { Finding } from '../../analysis/finding.ts';
import { traceCall } from '../../analysis/trace/call.ts';
import type { TracedStep } from '../../analysis/trace/model.ts';
import type { Tracer } from '../../analysis/trace/tracer.ts';
import { stops } from '../../base/action.ts';
import { Deadline } from '../../base/deadline.ts';
import type { Services } from '../../base/services.ts';
import { libraryFor } from '../../catalog/library.ts';
import type { Config } from '../../config/config.ts';
import { failureVerdict } from '../failure.ts';
import { matchRules } from '../rules/match.ts';
import { rewriteCommand } from '../rules/rewrite.ts';
import type { Verdict } from '../verdict.ts';
import { combine } from './combine.ts';
import { destructionObjections } from './destruction.ts';
import { modeFindings } from './modes.ts';
import { ruleObjections } from './rules.ts';
import { secretFindings } from './secrets.ts';
import { underSettings } from './settings.ts';

/** Hosts let a call through when its hook times out, so the rules must answer well before that. */
export const DEADLINE_MS = 8000;

/**
 * What the rules say about a call. It runs nothing and never throws: a fault gives `ask`. The user's rules whose ids
 * are in `waived` are left out.
 */
export async function decide(
  call: Call,
  config: Config,
  services: Services,
  waived?: ReadonlySet<string>,
): Promise<Verdict> {
  try {
    const deadline = new Deadline(DEADLINE_MS);
    const library = await libraryFor(config, services);
    const verdict = await verdictOn(factsFor(call, config, library, services, deadline), [], waived);
    const rewrite = rewriteCommand(config, call, verdict.steps);
    if (!rewrite || call.kind !== 'shell') return verdict;
    const facts = factsFor({ ...call, command: rewrite.command }, config, library, services, deadline);
    return { ...(await verdictOn(facts, [rewrite.finding], waived)), rewritten: rewrite.command };
  } catch (error) {
    return { ...failureVerdict(error), config };
  }
}

async function verdictOn(facts: Facts, notes: readonly Finding[], waived?: ReadonlySet<string>): Promise<Verdict> {
  const tracer = await traceCall(facts);
  const findings = [...notes, ...(await matchRules(tracer)).filter(({ rule }) => !waived?.has(rule))];
  for (const alarm of tracer.alarms) findings.push({ ...alarm, source: 'lictor' });
  for (const step of tracer.steps) for (const finding of await assess(step, tracer)) findings.push(finding);
  for (const found of secretFindings(facts, tracer.steps)) findings.push(found);
  if (facts.stage.predicts) return { ...combine(facts, findings, tracer.steps), variables: facts.variables.names };
  const verdict = combine(facts, findings.filter(appliesAtRunTime), tracer.steps);
  if (!stops(verdict.action)) return verdict;
  // Advice helps only for a command that the agent or the project chose, not for one that an installed tool starts.
  const { starter } = tracer;
  return { ...verdict, starter, instead: starter === 'project' ? verdict.instead : undefined };
}

async function assess(step: TracedStep, tracer: Tracer): Promise<Finding[]> {
  const { facts } = tracer;
  const { kind } = facts.call;
  await facts.deadline.pause();
  const destruction = kind === 'file' ? [] : await destructionObjections(step, tracer);
  const inForce = (found: readonly Finding[]): Finding[] =>
    found.flatMap((each) => underSettings(each, facts.config) ?? []);
  // Among equals the first is the one shown: the widest harm, then a rule's own reason, then the single file.
  const findings = [
    ...inForce(destruction.filter(({ action }) => action === 'deny')),
    ...(await ruleObjections(step, tracer)),
    ...inForce(destruction.filter(({ action }) => action !== 'deny')),
    ...inForce(step.alarms.map((alarm) => ({ ...alarm, step }))),
  ];
  return kind === 'shell' ? [...findings, ...(await modeFindings(step, facts))] : findings;
}

function appliesAtRunTime({ action, about }: Finding): boolean {
  return action !== 'defer' && (action === 'deny' || about !== 'text');
}
