import { basename } from 'node:path';
import { expandHome } from '../../base/paths.ts';
import { scopeOf } from '../../shell/scope.ts';
import { literal } from '../../shell/words.ts';
import type { Call, ExecRequest, FileAccess, ShellRequest, ToolRequest } from '../call.ts';
import type { Facts } from '../facts/facts.ts';
import { alarmFor } from './alarms.ts';
import { type Manner, touch } from './effects.ts';
import type { Surroundings } from './model.ts';
import { LimitError, Tracer } from './tracer.ts';

const FILE_MANNERS: Record<FileAccess['effect'], Manner> = {
  read: { kind: 'read' },
  write: { kind: 'write', how: 'edit' },
  delete: { kind: 'delete' },
};

/** Works out the steps of any kind of call. */
export async function traceCall(facts: Facts): Promise<Tracer> {
  const tracer = new Tracer(facts);
  try {
    const { call, variables } = facts;
    // Whether it is read for zsh shows in the scope, whichever variable has said so.
    const scope = variables.aside(() => scopeOf(call.cwd, call.env, call.kind === 'shell' ? call.shell : undefined));
    await follow(tracer, { scope });
  } catch (error) {
    if (!(error instanceof LimitError)) throw error;
    const reason = `The call is too large to judge: ${error.message}.`;
    tracer.alarms.push(alarmFor({ kind: 'limit', reason }));
  }
  return tracer;
}

async function follow(tracer: Tracer, frame: Surroundings): Promise<void> {
  const { call, paths } = tracer.facts;
  if (call.kind === 'shell') return followShell(call, tracer, frame);
  if (call.kind === 'exec') return followExec(call, tracer, frame);
  if (call.kind === 'tool') return followTool(call, tracer, frame);
  const step = tracer.start([], frame);
  if (call.kind === 'web') {
    step.effects.push(...call.urls.map((url) => ({ kind: 'fetch' as const, target: literal(url) })));
  }
  for (const { effect, path } of call.kind === 'file' ? call.files : []) {
    touch(step, literal(expandHome(path, paths.home)), FILE_MANNERS[effect], tracer);
  }
}

async function followTool({ tool, argv }: ToolRequest, tracer: Tracer, frame: Surroundings): Promise<void> {
  if (!argv) return;
  await tracer.run(argv.map(literal), frame);
  tracer.alarms.push({
    action: 'defer',
    rule: 'tool.runs-code',
    reason: `${tool} runs code that lictor does not approve.`,
  });
}

async function followShell(call: Call & ShellRequest, tracer: Tracer, frame: Surroundings): Promise<void> {
  await tracer.shell(call.command, frame, call.parameters?.map(literal));
  const reaching = tracer.steps.filter(
    ({ usage: { traits }, work, frame }) =>
      !frame.elsewhere && (work === 'remote' ? traits.calls : work === 'system' && traits.stops),
  );
  if (reaching.length === 0 || call.conversation === undefined) return;
  await (await import('./own-servers.ts')).markOwnServers(reaching, call.conversation, tracer);
}

/** A program may be started under any name, so both that name and its file's own are looked up. */
async function followExec(
  { path, argv: [name = path, ...args] }: ExecRequest,
  tracer: Tracer,
  frame: Surroundings,
): Promise<void> {
  const called = basename(name).replace(/^-/, '');
  const real = basename(path);
  const { library, config } = tracer.facts;
  const isKnown = library.program(real).entries.length > 0 || library.program(real).rules.length > 0;
  const names = real !== called && (isKnown || config.rules.length > 0) ? [called, real] : [called];
  for (const program of names) await tracer.run([program, ...args].map(literal), frame);
}
