import { once } from 'node:events';
import { linkSync, renameSync, rmSync, statSync } from 'node:fs';
import { createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { version } from '../../package.json';
import { openApi } from '../api/http/server.ts';
import { hasCode, messageOf } from '../base/errors.ts';
import { stampOf } from '../base/files.ts';
import { pathsOf } from '../base/paths.ts';
import type { Services } from '../base/services.ts';
import { sweepTickets } from '../decision/tickets.ts';
import { MARKER_NAME, ownMounts, SOCKET_NAME } from '../runtime/daemon-place.ts';
import { openPreparedCalls, type PreparedCalls } from '../runtime/prepared/calls.ts';
import { INTERNAL, programsOf } from '../runtime/programs.ts';
import { HEARTBEAT_MS, type Hello, PATIENCE_MS, PROTOCOL } from '../runtime/protocol.ts';
import { openAudit } from '../store/audit/log.ts';
import { type Commands, Connection, type Server } from './connection.ts';
import { type DaemonStatus, daemonStatus } from './control.ts';
import { warmUp } from './warm-up.ts';

const IDLE_MS = 30 * 60 * 1000;
const SWEEP_MS = 60 * 60 * 1000;
const LULL_MS = 50;
const OWNER_ONLY = 0o077;

/** Runs this home's daemon until it is stopped, replaced or idle. It returns at once if another is there. */
export async function runDaemon(services: Services, commands: Commands, idleMs: number = IDLE_MS): Promise<void> {
  // Sockets are bound by relative names, which fit their addresses however long the home's path is.
  process.chdir(services.paths.state);
  process.umask(OWNER_ONLY);
  await new Daemon(services, commands, idleMs).run();
}

class Daemon implements Server {
  readonly #listener = createServer((socket) => this.#accept(socket));
  readonly #connections = new Set<Connection>();
  readonly #status: DaemonStatus = { pid: process.pid, version, startedAt: new Date().toISOString() };
  readonly #mounts = ownMounts();
  readonly #installation: string;
  readonly prepared: PreparedCalls;
  /** The inode of this daemon's socket. */
  #socket?: number;
  #retiring?: Promise<void>;
  #activeAt = Date.now();
  #tickedAt = performance.now();
  #wasStalled = false;
  #end: () => void = () => {};

  constructor(
    readonly services: Services,
    readonly commands: Commands,
    private readonly idleMs: number,
  ) {
    this.#installation = this.#installationNow();
    this.prepared = services.use(openPreparedCalls);
  }

  async run(): Promise<void> {
    const ended = new Promise<void>((resolve) => {
      this.#end = resolve;
    });
    if (!(await this.#claimSocket())) return void this.#listener.close();
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, this.#end);
    process.on('uncaughtException', (error) => this.#log(error));
    const timers = [
      setInterval(() => this.#tick(), HEARTBEAT_MS),
      setInterval(() => sweepTickets(this.services.paths), SWEEP_MS),
    ];
    this.services.use(openApi).listen();
    warmUp(this.services, () => this.#lull()).catch((error) => this.#log(error));
    await ended;
    for (const timer of timers) clearInterval(timer);
    await this.#retire();
  }

  admit(hello: Hello, connection: Connection): boolean {
    const [first, request] = hello.args;
    const reply = (): void => connection.reply(JSON.stringify(this.#status));
    if (first === INTERNAL && request === 'stop') {
      reply();
      this.#end();
    } else if (this.#retiring || this.#installationNow() !== this.#installation) {
      this.#retire().then(() => connection.hangUp());
    } else if (first === INTERNAL && request === 'status') {
      this.services.use(openApi).listen().then(reply);
    } else if (!this.#hasJustStalled() && this.#fits(hello)) {
      return true;
    } else {
      connection.hangUp();
    }
    return false;
  }

  /** Calls that waited out a stall have been settled elsewhere. To decide them again could spend an approval. */
  #hasJustStalled(): boolean {
    return this.#wasStalled || performance.now() - this.#tickedAt > PATIENCE_MS;
  }

  /** Whether this process would give the client the results that it would get by itself. */
  #fits({ protocol, mounts, env }: Hello): boolean {
    const [own, theirs] = [this.services.paths, pathsOf(env)];
    const isSameHome = own.home === theirs.home && own.config === theirs.config && own.data === theirs.data;
    return protocol === PROTOCOL && mounts === this.#mounts && isSameHome;
  }

  /** A link cannot replace a file, so of two daemons that start together, one gets the name. */
  async #claimSocket(): Promise<boolean> {
    const draft = `daemon.${process.pid}.sock`;
    rmSync(draft, { force: true });
    await once(this.#listener.listen(draft), 'listening');
    const { ino } = statSync(draft);
    try {
      linkSync(draft, SOCKET_NAME);
    } catch (error) {
      if (hasCode(error, 'EEXIST') && (await daemonStatus(this.services.paths))) return false;
      // Its owner is dead or hung. One that is not notices that it has lost the name, and retires.
      renameSync(draft, SOCKET_NAME);
    }
    this.#socket = ino;
    for (const name of [draft, MARKER_NAME]) rmSync(name, { force: true });
    return true;
  }

  #accept(socket: Socket): void {
    const connection = new Connection(socket, socket, this);
    this.#connections.add(connection);
    connection.closed.then(() => {
      this.#connections.delete(connection);
      this.#activeAt = Date.now();
    });
  }

  #tick(): void {
    this.#wasStalled = performance.now() - this.#tickedAt > PATIENCE_MS;
    this.#tickedAt = performance.now();
    for (const connection of this.#connections) connection.beat();
    if (!this.#ownsSocket()) this.#retire();
    if (!this.#retiring) this.services.use(openApi).listen();
    if (this.#connections.size > 0) return;
    const isIdle = Date.now() - this.#activeAt > this.idleMs && !this.services.use(openApi).busy();
    if (this.#retiring || isIdle) this.#end();
  }

  /** Resolves once no call has ended for a moment. One that is still open may be a command that runs for hours. */
  async #lull(): Promise<void> {
    await nextTurn();
    while (Math.abs(Date.now() - this.#activeAt) < LULL_MS) await sleep(LULL_MS);
  }

  /** Takes no more calls; those in progress go on. The API goes first, as a successor will use the same names. */
  #retire(): Promise<void> {
    this.#retiring ??= this.services
      .use(openApi)
      .close()
      .finally(() => {
        if (this.#ownsSocket()) rmSync(SOCKET_NAME);
        this.#listener.close();
      });
    return this.#retiring;
  }

  #ownsSocket(): boolean {
    try {
      return statSync(join(this.services.paths.state, SOCKET_NAME)).ino === this.#socket;
    } catch {
      return false;
    }
  }

  /** Changes when lictor is built or upgraded in place, or installed from somewhere else. */
  #installationNow(): string {
    return stampOf(fileURLToPath(import.meta.url)) + stampOf(programsOf(this.services.paths).launch);
  }

  #log(error: unknown): void {
    this.services.use(openAudit).record({ type: 'failure', part: 'daemon', message: messageOf(error) });
  }
}
