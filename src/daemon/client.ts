import { connect, type Socket } from 'node:net';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Caller } from '../base/command.ts';
import type { Paths } from '../base/paths.ts';
import { hasOwnSocket, ownMounts, SOCKET_NAME } from '../runtime/daemon-place.ts';
import {
  decodeExit,
  encodeFrame,
  encodeHello,
  FRAME,
  FrameReader,
  LARGEST_FRAME,
  PATIENCE_MS,
  PROTOCOL,
} from '../runtime/protocol.ts';

/** What fits in a socket's address on every system. */
const LONGEST_ADDRESS = 100;

export type Client = Omit<Caller, 'services'> & { readonly services: { readonly paths: Paths } };

/**
 * Runs `lictor <args>` in the daemon, and returns its exit status; or nothing, with nothing printed, if no daemon
 * takes it. The caller's input may have been read by then.
 */
export async function runInDaemon(args: readonly string[], caller: Client): Promise<number | undefined> {
  const { paths } = caller.services;
  if (!hasOwnSocket(paths)) return undefined;
  const reader = new FrameReader();
  let hasPrinted = false;
  for await (const chunk of exchange(paths, helloOf(args, caller))) {
    for (const { type, payload } of reader.push(chunk.data)) {
      if (type === FRAME.exit) return decodeExit(payload);
      if (type === FRAME.wantInput) chunk.reply(await inputOf(caller));
      if (type === FRAME.stdout) await caller.print(payload);
      if (type === FRAME.stderr) caller.warn(payload.toString());
      hasPrinted ||= type === FRAME.stdout || type === FRAME.stderr;
    }
  }
  if (hasPrinted) throw new Error('the daemon stopped before it had finished');
  return undefined;
}

/** What the daemon sends, until it closes, fails or falls silent. */
async function* exchange(paths: Paths, hello: Buffer): AsyncIterable<{ data: Buffer; reply(frame: Buffer): void }> {
  try {
    const socket = connectTo(paths);
    socket.on('timeout', () => socket.destroy()).setTimeout(PATIENCE_MS);
    socket.write(hello);
    for await (const data of socket) {
      // Time spent on a slow reader or writer of the caller's is not the daemon's silence.
      socket.setTimeout(0);
      yield { data, reply: (frame) => socket.write(frame) };
      socket.setTimeout(PATIENCE_MS);
    }
  } catch {
    // The socket is stale, or a sandbox forbids it.
  }
}

/** A long path is reached from inside its folder. `connect` reads the address before it returns. */
function connectTo({ state }: Paths): Socket {
  const path = join(state, SOCKET_NAME);
  if (Buffer.byteLength(path) <= LONGEST_ADDRESS) return connect(path);
  const here = process.cwd();
  process.chdir(state);
  try {
    return connect(SOCKET_NAME);
  } finally {
    process.chdir(here);
  }
}

function helloOf(args: readonly string[], { cwd, env, terminal }: Client): Buffer {
  return encodeHello({
    ...{ protocol: PROTOCOL, program: 'node', path: '', pid: process.pid, cwd, mounts: ownMounts(), args, env },
    ...{ tty: '', stdinIsTerminal: false, stdoutIsTerminal: terminal, stdinSize: -1, merged: false },
    ...{ offer: 'none', context: '', outputOffset: 0, passed: 0, runningMs: -1 },
  });
}

async function inputOf(caller: Client): Promise<Buffer> {
  return encodeFrame(FRAME.input, (await buffer(caller.input())).subarray(0, LARGEST_FRAME));
}
