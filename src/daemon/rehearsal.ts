import { EventEmitter, once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { writeAtomically } from '../base/files.ts';
import { pathsOf } from '../base/paths.ts';
import { Services } from '../base/services.ts';
import { userConfigPath } from '../config/sources.ts';
import { gate } from '../decision/gate.ts';
import { issueTicket } from '../decision/tickets.ts';
import { withEntryLine } from '../runtime/entry.ts';
import {
  encodeExit,
  encodeFrame,
  encodeHello,
  encodeQuestion,
  FRAME,
  FrameReader,
  PROTOCOL,
} from '../runtime/protocol.ts';
import { auditFolder, segmentPath } from '../store/audit/segments.ts';
import { Connection } from './connection.ts';

/** Nothing runs: these are only judged. Each is plain enough to need neither tree-sitter nor git. */
const COMMANDS = ['git status --short', 'cd . && sh job.sh > log 2>&1; grep -n "error" log | head -5 && cat ./log'];
/** A sandbox takes no checkpoint, and all that is loaded here makes each start slower. */
const CONFIG = 'version = 1\nmode = "mild"\n\n[undo]\nenabled = false\n';
const OUTPUT = 'On branch main\nChanges not staged for commit:\n\tmodified:   src/shop/cart_total.ts\n';

/** Serves a few calls in a throwaway home, to a client that only says what a shim would. */
export async function rehearse(): Promise<void> {
  const paths = pathsOf(process.env);
  writeAtomically(userConfigPath(paths), CONFIG);
  writeAtomically('job.sh', 'date +%s >> made.txt\necho "$HOME"\n');
  for (const command of COMMANDS) {
    const services = new Services(paths, false);
    const script = await scriptFor(command, services);
    // The second time it is a call that has begun on a prepared plan.
    await serve(script, services, await serve(script, services));
    await services.close();
  }
  // A fault may have left a module half loaded.
  const log = readFileSync(segmentPath(auditFolder(paths), 1), 'utf8');
  if (/"type":"failure"|"action":"(ask|deny)"/.test(log)) throw new Error(`the rehearsal went wrong:\n${log}`);
  // What a sandbox adds, where the state folder is read-only.
  (await import('../store/audit/spare.ts')).setAside(paths, []);
  await (await import('../recovery/calls/ring.ts')).ringFor('none', paths);
}

async function scriptFor(command: string, services: Services): Promise<string> {
  const call = { kind: 'shell', command, cwd: process.cwd(), env: process.env, conversation: 'rehearsal' } as const;
  const decision = await gate(call, { canAsk: false }, services);
  const ticket = issueTicket({ call, decision, host: { timeoutMs: 10_000 } }, services.paths);
  return withEntryLine(command, ticket ?? '', 'source', services.paths);
}

/** Returns the call's context. */
async function serve(script: string, services: Services, context: string = ''): Promise<string> {
  // A real socket, so that Node's own code for one is compiled too.
  const listener = createServer().listen('rehearsal.sock');
  const client = connect('rehearsal.sock');
  const [socket] = await once(listener, 'connection');
  listener.close();
  const connection = new Connection(socket, socket, { services, admit: () => true });
  const replies = new EventEmitter();
  const reader = new FrameReader();
  client.on('data', (chunk: Buffer) => {
    for (const { type, payload } of reader.push(chunk)) {
      if (type === FRAME.stderr) replies.emit('error', new Error(payload.toString()));
      else replies.emit(type, payload);
    }
  });
  const send = (frames: Buffer, answer: string): Promise<unknown[]> => {
    client.write(frames);
    return once(replies, answer);
  };
  const { pid, ppid: supervisor, env } = process;
  const hello = encodeHello({
    ...{ protocol: PROTOCOL, program: 'lictor-sh', path: '', pid, cwd: process.cwd(), env, mounts: '', tty: '' },
    ...{ stdinIsTerminal: false, stdoutIsTerminal: false, stdinSize: -1, merged: true, offer: 'seccomp' },
    ...{ context, outputOffset: 0, passed: 0, runningMs: context ? 0 : -1, args: ['--handover', 'bash', '-c', script] },
  });
  const exec = { path: '/usr/bin/git', argv: ['git', 'status'], env };
  if (context) client.write(hello);
  const [plan] = context ? [context] : await send(hello, FRAME.plan);
  const question = encodeQuestion({ id: '1', pid, supervisor, hasStarted: false, exec });
  if (process.platform === 'linux') await send(question, FRAME.answer);
  await send(Buffer.concat([encodeFrame(FRAME.stdout, OUTPUT), encodeExit(0)]), FRAME.exit);
  client.end();
  await connection.closed;
  return String(plan).split('\0')[0] ?? '';
}
