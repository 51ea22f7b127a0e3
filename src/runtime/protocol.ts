/**
 * All that passes between a client, which is the shim or Node, and a server, which is the daemon or the shim's private
 * Node process. A frame is four bytes of length, least significant first, a type and a payload. A payload is either
 * bytes or a row of zero-ended fields. shims/ holds the other side.
 */
import { decodeName, onDisk } from '../base/file-names.ts';
import type { Env } from '../base/paths.ts';
import type { FileChange, Zone } from '../recovery/watch/change.ts';
import type { GateOffer, PreparedPlan, RunPlan } from './plan.ts';
import type { Process } from './processes.ts';

export const PROTOCOL = '4';

export const FRAME = {
  /** Client: opens a call. A server that will not take it closes the connection. */
  hello: 'H',
  /** Client: all of stdin. It follows a hook's hello unasked. */
  input: 'I',
  /** Client: the planned seccomp gate does not work here, and nothing has run. */
  noSeccomp: 'N',
  /** Client: a watched program is waiting to start. */
  question: 'Q',
  /** Client: a system call is waiting to change a watched file. */
  change: 'C',
  /** Client: what the command printed. Server: what to print. */
  stdout: 'O',
  stderr: 'E',
  /** Server: how much of the command's output it has now had printed. The client tells that to any successor. */
  passed: 'S',
  /** Client: the command's status. Server: the call is over, with this status. */
  exit: 'X',
  /** Server: it is alive. */
  heartbeat: '.',
  /** Server: the client is to become Node and do this by itself. */
  useNode: 'U',
  /** Server: asks for `input`. */
  wantInput: 'W',
  /** Server: how to run the shell. */
  plan: 'P',
  /** Opens a prepared plan's file. A `plan` follows, and then any number of `cleared`. */
  prepared: 'R',
  cleared: 'K',
  /** Server: more zones for the file watch. */
  zones: 'Z',
  /** Server: the reply to a `question` or a `change`. */
  answer: 'A',
} as const;

export const HEARTBEAT_MS = 500;

/** How long a client bears silence. A stopped daemon must not hold a hook until the host gives up on it. */
export const PATIENCE_MS = 2000;

export const LARGEST_FRAME: number = 64 * 1024 * 1024;
export const HEADER_SIZE = 5;

/** The daemon is given stdin in one piece. More than this, other than a hook's, is streamed by a process of its own. */
export const SMALL_INPUT: number = 8 * 1024 * 1024;

export interface Frame {
  readonly type: string;
  readonly payload: Buffer;
}

export interface Hello {
  readonly protocol: string;
  /** `node` has chosen to hand its command over; for the shim, the server chooses. */
  readonly program: 'lictor' | 'lictor-sh' | 'node';
  /** The shim's own file. */
  readonly path: string;
  readonly pid: number;
  /** Empty where the folder has been deleted. */
  readonly cwd: string;
  /** Names the client's mount namespace, where the system has them. */
  readonly mounts: string;
  /** The device of the terminal on stdin or stderr; empty where there is none. */
  readonly tty: string;
  readonly stdinIsTerminal: boolean;
  readonly stdoutIsTerminal: boolean;
  /** The size of stdin; negative unless it is a file. */
  readonly stdinSize: number;
  /** Whether stdout and stderr are one file. */
  readonly merged: boolean;
  readonly offer: GateOffer;
  /** Of a plan that another server made; empty for a new call. */
  readonly context: string;
  /** Where the output that follows begins; negative if the call is over and only questions follow. */
  readonly outputOffset: number;
  /** What the latest `passed` frame said. */
  readonly passed: number;
  /** How long a call has run on a prepared plan, if no server has heard of it yet. Otherwise negative. */
  readonly runningMs: number;
  readonly args: readonly string[];
  readonly env: Env;
}

export interface GateQuestion {
  readonly id: string;
  readonly pid: number;
  readonly supervisor: number;
  /** Its starter could not be read, so it is held just after its start, and the process is the program itself. */
  readonly hasStarted: boolean;
  /** Absent where the process's memory could not be read. */
  readonly exec?: Pick<Exec, 'path' | 'argv' | 'env'>;
}

export type ChangeQuestion = Pick<GateQuestion, 'id' | 'pid' | 'supervisor'> & FileChange;

type Field = string | number | boolean;

export function encodeFrame(type: string, payload: string | Uint8Array = ''): Buffer {
  const bytes = typeof payload === 'string' ? Buffer.from(payload) : payload;
  return Buffer.concat([encodeHeader(type, bytes.length), bytes]);
}

export function encodeHeader(type: string, size: number): Buffer {
  const header = Buffer.allocUnsafe(HEADER_SIZE);
  header.writeUInt32LE(size);
  header[HEADER_SIZE - 1] = type.charCodeAt(0);
  return header;
}

/** Cuts a stream into frames. */
export class FrameReader {
  #chunks: Buffer[] = [];
  #size = 0;
  #needed = HEADER_SIZE;

  push(chunk: Buffer): Frame[] {
    this.#chunks.push(chunk);
    this.#size += chunk.length;
    if (this.#size < this.#needed) return [];
    const frames: Frame[] = [];
    let rest = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    for (;;) {
      this.#needed = HEADER_SIZE + (rest.length < HEADER_SIZE ? 0 : rest.readUInt32LE());
      if (this.#needed > HEADER_SIZE + LARGEST_FRAME) throw new Error('a frame is too large');
      if (rest.length < this.#needed) break;
      const type = String.fromCharCode(rest.readUInt8(HEADER_SIZE - 1));
      frames.push({ type, payload: rest.subarray(HEADER_SIZE, this.#needed) });
      rest = rest.subarray(this.#needed);
    }
    this.#chunks = rest.length > 0 ? [rest] : [];
    this.#size = rest.length;
    return frames;
  }
}

export function encodeHello(hello: Hello): Buffer {
  const { protocol, program, path, pid, cwd, mounts, tty, stdinIsTerminal, stdoutIsTerminal, stdinSize } = hello;
  return encodeFields(FRAME.hello, [
    ...[protocol, program, path, pid, cwd, mounts, tty, stdinIsTerminal, stdoutIsTerminal, stdinSize],
    ...[hello.merged, hello.offer, hello.context, hello.outputOffset, hello.passed, hello.runningMs],
    ...[hello.args.length, ...hello.args],
    ...settingsOf(hello.env),
  ]);
}

export function decodeHello(payload: Buffer): Hello {
  const fields = new Fields(payload);
  return {
    protocol: fields.text(),
    program: fields.text() as Hello['program'],
    path: fields.text(),
    pid: fields.number(),
    cwd: fields.text(),
    mounts: fields.text(),
    tty: fields.text(),
    stdinIsTerminal: fields.flag(),
    stdoutIsTerminal: fields.flag(),
    stdinSize: fields.number(),
    merged: fields.flag(),
    offer: fields.text() as GateOffer,
    context: fields.text(),
    outputOffset: fields.number(),
    passed: fields.number(),
    runningMs: fields.number(),
    args: fields.list(),
    env: envOf(fields.rest()),
  };
}

export function encodeQuestion({ id, pid, supervisor, hasStarted, exec }: Required<GateQuestion>): Buffer {
  const lists = [exec.argv, settingsOf(exec.env)].flatMap((list) => [list.length, ...list]);
  return encodeFields(FRAME.question, [id, pid, supervisor, hasStarted, exec.path, ...lists]);
}

export function decodeQuestion(payload: Buffer): GateQuestion {
  const fields = new Fields(payload);
  const asker = { id: fields.text(), pid: fields.number(), supervisor: fields.number(), hasStarted: fields.flag() };
  const path = fields.text();
  return path ? { ...asker, exec: { path, argv: fields.list(), env: envOf(fields.list()) } } : asker;
}

export function decodeChange(payload: Buffer): ChangeQuestion {
  // A path is bytes, which need not be UTF-8.
  const texts = payload.toString('latin1').split('\0');
  const [id = '', pid, supervisor, kind, ...ends] = texts.map((text) => decodeName(Buffer.from(text, 'latin1')));
  const [path = '', isWatched, toPath, toIsWatched] = ends;
  const to = toPath ? { path: toPath, isWatched: toIsWatched === '1' } : undefined;
  const asker = { id, pid: Number(pid), supervisor: Number(supervisor) };
  return { ...asker, kind: kind as FileChange['kind'], path, isWatched: isWatched === '1', to };
}

export function encodeZones(zones: readonly Zone[]): Buffer {
  return encodeFields(FRAME.zones, zones.map(zoneField));
}

function zoneField({ path, isPassed }: Zone): string {
  return `${isPassed ? '+' : '-'}${path}`;
}

export function encodeAnswer(id: string, { starts, message, chain }: GateAnswer): Buffer {
  return encodeFields(FRAME.answer, [id, starts, message, ...chain]);
}

export function encodePlan(plan: RunPlan): Buffer {
  const { context, streams, shell, name, leading, skipped, watched, zones, settings } = plan;
  const own = shell ? [name, ...leading] : [];
  const unset = Object.keys(settings).filter((each) => settings[each] === undefined);
  return encodeFields(FRAME.plan, [
    ...[JSON.stringify(context), watched.length > 0, streams.map((stream) => stream[0]).join(''), shell, skipped],
    ...[watched.join('\n'), own.length, ...own, ...zones.map(zoneField), '', ...settingsOf(settings), ...unset],
  ]);
}

export function encodePrepared({ plan, cleared, expiresAt, mostBytes, answer, notes }: PreparedPlan): Buffer {
  return Buffer.concat([
    encodeFields(FRAME.prepared, [PROTOCOL, expiresAt, mostBytes, answer, ...notes]),
    encodePlan(plan),
    ...cleared.map(({ cwd, path, argv }) => encodeFields(FRAME.cleared, [cwd, path, argv.length, ...argv])),
  ]);
}

export function encodeExit(status: number): Buffer {
  return encodeFields(FRAME.exit, [status]);
}

export function encodePassed(passed: number): Buffer {
  return encodeFields(FRAME.passed, [passed]);
}

export function decodeExit(payload: Buffer): number {
  return new Fields(payload).number();
}

function encodeFields(type: string, fields: readonly Field[]): Buffer {
  const texts = fields.map((field) => (typeof field === 'string' ? field.replaceAll('\0', '') : Number(field)));
  return encodeFrame(type, onDisk(`${texts.join('\0')}\0`));
}

function settingsOf(env: Env): string[] {
  return Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : [`${name}=${value}`]));
}

export function envOf(settings: readonly string[]): Env {
  const env: Record<string, string> = Object.create(null);
  for (const setting of settings) {
    const equals = setting.indexOf('=');
    if (equals > 0) env[setting.slice(0, equals)] = setting.slice(equals + 1);
  }
  return env;
}

class Fields {
  readonly #texts: string[];
  #next = 0;

  constructor(payload: Buffer) {
    this.#texts = payload.toString().split('\0');
    this.#texts.pop();
  }

  text(): string {
    return this.#texts[this.#next++] ?? '';
  }

  number(): number {
    return Number(this.text());
  }

  flag(): boolean {
    return this.text() === '1';
  }

  /** A count, and then that many fields. */
  list(): string[] {
    const count = this.number();
    this.#next += count;
    return this.#texts.slice(this.#next - count, this.#next);
  }

  rest(): string[] {
    return this.#texts.slice(this.#next);
  }
}

/** A program that is waiting to start. */
export interface Exec {
  readonly pid: number;
  /** Its file, with symbolic links resolved. */
  readonly path: string;
  readonly argv: readonly string[];
  readonly cwd: string;
  readonly env: Env;
  /** The processes that led to it, outermost first. */
  line(): readonly Process[];
}

export interface GateAnswer {
  readonly starts: boolean;
  /** For the caller's stderr. Empty where there is nothing to say. */
  readonly message: string;
  /** The processes that led to the program, outermost first, where there is a message. */
  readonly chain: readonly number[];
}
