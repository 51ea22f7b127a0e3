import { dirname, join } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { Caller } from '../base/command.ts';
import { messageOf } from '../base/errors.ts';
import type { Services } from '../base/services.ts';
import { isInteractive } from '../runtime/arguments.ts';
import type { ShellCaller } from '../runtime/caller.ts';
import type { RunContext } from '../runtime/plan.ts';
import type { PreparedCalls } from '../runtime/prepared/calls.ts';
import {
  decodeChange,
  decodeExit,
  decodeHello,
  decodeQuestion,
  encodeAnswer,
  encodeExit,
  encodeFrame,
  encodeHeader,
  encodePassed,
  encodePlan,
  encodeZones,
  FRAME,
  type Frame,
  FrameReader,
  type Hello,
  PROTOCOL,
} from '../runtime/protocol.ts';
import type { Session } from '../runtime/session/session.ts';
import { openAudit } from '../store/audit/log.ts';

/** The status of a command whose shim vanished, which only SIGKILL can cause. */
const KILLED = 137;

/** A frame holds no more than this of what a command prints. */
const PRINT_SIZE = 1024 * 1024;

/** The `lictor` commands, which a server runs for its callers. */
export interface Commands {
  /** Whether the daemon may run this one. `inputSize` is negative unless stdin is a file. */
  isQuick(args: readonly string[], inputSize: number): boolean;
  runCommand(args: readonly string[], caller: Caller): Promise<number>;
}

export interface Server {
  readonly services: Services;
  /** Absent from a private server, which only `lictor-sh` starts. */
  readonly commands?: Commands;
  /** Whether to take this call. It may also answer the call by itself. */
  admit(hello: Hello, connection: Connection): boolean;
  /** Absent from a private server. */
  readonly prepared?: PreparedCalls;
  /** Runs before the client hears that its call is over. */
  beforeExit?(): Promise<void>;
}

/** A server's side of one call. */
export class Connection {
  /** Resolves once the client has gone and its call has been dealt with. */
  readonly closed: Promise<void>;
  readonly #reader = new FrameReader();
  #turn: Promise<void> = Promise.resolve();
  #call?: Promise<void>;
  #session?: Session;
  #giveInput: (input: Buffer | undefined) => void = () => {};
  readonly #input = new Promise<Buffer | undefined>((resolve) => {
    this.#giveInput = resolve;
  });
  #hasInput = false;
  readonly #gone: Promise<void>;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly server: Server,
  ) {
    input.on('data', (chunk: Buffer) => this.#take(chunk));
    for (const stream of new Set([input, output])) stream.on('error', () => input.destroy());
    this.#gone = new Promise((resolve) => input.once('close', resolve));
    this.closed = this.#gone.then(() => this.#close()).catch((error) => this.#fail(error));
  }

  beat(): void {
    if (this.output.writable && this.output.writableLength === 0) this.output.write(encodeFrame(FRAME.heartbeat));
  }

  reply(text: string): void {
    this.output.write(Buffer.concat([encodeFrame(FRAME.stdout, text), encodeExit(0)]));
  }

  /** The client takes this as its cue to try elsewhere. */
  hangUp(): void {
    this.#session = undefined;
    this.input.destroy();
  }

  #take(chunk: Buffer): void {
    try {
      const frames = this.#reader.push(chunk);
      const isOutput = frames.some(({ type }) => type === FRAME.stdout || type === FRAME.stderr);
      // Output is taken one read at a time, so a flood waits for the store, and lets other calls in between.
      if (isOutput) this.input.pause();
      for (const frame of frames) this.#turn = this.#turn.then(() => this.#receive(frame));
      if (isOutput) this.#turn = this.#turn.then(() => void setImmediate(() => this.input.resume()));
      this.#turn = this.#turn.catch((error) => this.#fail(error));
    } catch (error) {
      this.#fail(error);
    }
  }

  async #receive({ type, payload }: Frame): Promise<void> {
    if (type === FRAME.hello && !this.#call) {
      this.#call = this.#open(decodeHello(payload)).catch((error) => this.#fail(error));
    } else if (type === FRAME.input) {
      this.#hasInput = true;
      this.#giveInput(payload);
    } else {
      await this.#call;
      if (this.#session) await this.#receiveInSession(this.#session, { type, payload });
    }
  }

  async #receiveInSession(session: Session, { type, payload }: Frame): Promise<void> {
    if (type === FRAME.stdout) await session.write('stdout', payload);
    else if (type === FRAME.stderr) await session.write('stderr', payload);
    else if (type === FRAME.noSeccomp) this.output.write(encodePlan(await session.plan('none')));
    else if (type === FRAME.exit) await this.#end(session, decodeExit(payload));
    else if (type === FRAME.question) this.#answer(session, payload).catch((error) => this.#fail(error));
    else if (type === FRAME.change) this.#answerChange(session, payload).catch((error) => this.#fail(error));
  }

  async #end(session: Session, status: number): Promise<void> {
    await session.end(status);
    if (session.id) this.server.prepared?.noteEnd(session.id);
    await this.#exit(0);
  }

  async #answerChange(session: Session, payload: Buffer): Promise<void> {
    const change = decodeChange(payload);
    const { zones, ...answer } = await session.answerChange(change);
    this.output.write(Buffer.concat([encodeZones(zones), encodeAnswer(change.id, answer)]));
  }

  async #answer(session: Session, payload: Buffer): Promise<void> {
    const question = decodeQuestion(payload);
    this.output.write(encodeAnswer(question.id, await session.answer(question)));
  }

  async #open(hello: Hello): Promise<void> {
    if (!this.server.admit(hello, this)) return;
    if (hello.protocol !== PROTOCOL) return this.#leaveToNode();
    const caller = this.#callerOf(hello);
    if (hello.program !== 'lictor-sh') {
      const { commands } = this.server;
      const isTaken = commands && (hello.program === 'node' || commands.isQuick(hello.args, hello.stdinSize));
      return isTaken ? this.#exit(await commands.runCommand(hello.args, caller)) : this.#leaveToNode();
    }
    if (isInteractive(hello.args, hello.stdinIsTerminal)) return this.#leaveToNode();
    const { Session } = await import('../runtime/session/session.ts');
    if (hello.context) {
      const context: RunContext = JSON.parse(hello.context);
      const admission = this.server.prepared?.take(context.decision)?.admission;
      this.#session = await (hello.runningMs < 0
        ? Session.resume(caller, context, { offset: hello.outputOffset, passed: hello.passed })
        : Session.join(caller, { ...context, startedAt: Date.now() - hello.runningMs }, admission));
      return;
    }
    const opened = await Session.open(caller);
    if (typeof opened === 'number') return this.#exit(opened);
    const plan = encodePlan(await opened.plan(hello.offer));
    // A shim that gave up waiting has run the command through another server, which knows how it ended.
    const failure = await new Promise((resolve) => this.output.write(plan, resolve));
    if (failure) await opened.abandon();
    else this.#session = opened;
  }

  #callerOf(hello: Hello): ShellCaller {
    const { args, pid, env, stdinIsTerminal, merged } = hello;
    return {
      ...{ args, pid, env, stdinIsTerminal, merged },
      cwd: hello.cwd || env.PWD || '/',
      services: this.server.services,
      terminal: hello.stdoutIsTerminal,
      tty: hello.tty || undefined,
      lictor: [join(dirname(hello.path), 'lictor')],
      gone: this.#gone,
      input: () => this.#readInput(),
      print: (data) => this.#print(FRAME.stdout, data),
      show: (stream, data, passed) => this.#show(FRAME[stream], data, passed),
      warn: (text) => void this.output.write(encodeFrame(FRAME.stderr, text)),
    };
  }

  async *#readInput(): AsyncIterable<Uint8Array> {
    // Input that came with the hello is a few turns behind it.
    await this.#turn;
    if (!this.#hasInput) this.output.write(encodeFrame(FRAME.wantInput));
    const input = await this.#input;
    if (!input) throw new Error('the caller has gone');
    yield input;
  }

  /** The count leaves in one write with the bytes, so the client's is right whenever this process dies. */
  #show(type: string, data: Uint8Array, passed: number | undefined): Promise<void> {
    const printing = this.#print(type, data).catch(() => {});
    if (passed !== undefined && this.output.writable) this.output.write(encodePassed(passed));
    return printing;
  }

  async #print(type: string, data: string | Uint8Array): Promise<void> {
    const bytes = typeof data === 'string' ? Buffer.from(data) : data;
    // A short reply and the exit status then leave in one write.
    this.output.cork();
    process.nextTick(() => this.output.uncork());
    for (let start = 0; start < bytes.length; start += PRINT_SIZE) {
      if (!this.output.writable) throw new Error('the caller has gone');
      const piece = bytes.subarray(start, start + PRINT_SIZE);
      this.output.write(encodeHeader(type, piece.length));
      if (!this.output.write(piece)) await this.#drained();
    }
  }

  #drained(): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        this.output.off('drain', done).off('close', done);
        resolve();
      };
      this.output.on('drain', done).on('close', done);
    });
  }

  async #exit(status: number): Promise<void> {
    await this.server.beforeExit?.();
    this.output.write(encodeExit(status));
  }

  #leaveToNode(): void {
    this.output.write(encodeFrame(FRAME.useNode));
  }

  async #close(): Promise<void> {
    this.#giveInput(undefined);
    await this.#turn;
    await this.#call;
    await this.#session?.end(KILLED);
  }

  #fail(error: unknown): void {
    this.server.services.use(openAudit).record({ type: 'failure', part: 'daemon', message: messageOf(error) });
    // The shim has nowhere else to turn after its private server.
    if (!this.server.services.resident) this.output.write(encodeFrame(FRAME.stderr, `lictor: ${messageOf(error)}\n`));
    this.hangUp();
  }
}
