import { rmSync } from 'node:fs';
import { version } from '../../../package.json';
import { readText } from '../../base/files.ts';
import { loadConfig } from '../../config/load.ts';
import { checkpointsOf } from '../../decision/recovery.ts';
import { Capture } from '../../output/capture/capture.ts';
import type { CapturePosition, CaptureRequest } from '../../output/request.ts';
import { decide } from '../../policy/assess/decide.ts';
import type { Verdict } from '../../policy/verdict.ts';
import { noteRunning } from '../../store/running.ts';
import { type Admission, admit, LABEL_LENGTH } from '../admit/admit.ts';
import { readArguments, USAGE } from '../arguments.ts';
import type { ShellCaller } from '../caller.ts';
import type { ChangeAnswer, FileGate } from '../gates/file-gate.ts';
import type { Mailbox } from '../gates/mailbox.ts';
import type { SeccompGate } from '../gates/seccomp-gate.ts';
import type { GateOffer, RunContext, RunPlan } from '../plan.ts';
import type { ChangeQuestion, GateAnswer, GateQuestion } from '../protocol.ts';
import { conclude, noticeStream, streamOf } from './ending.ts';
import { makePlan } from './planner.ts';
import { adoptCheckpoint, withCheckpoint } from './recovery.ts';

/** One call of `lictor-sh`, from its arguments to its audit record. An executor does the running: the shim, or Node. */
export class Session {
  #context?: RunContext;
  #capture?: Capture;
  #gate?: Promise<SeccompGate>;
  #files?: Promise<FileGate>;
  #mailbox?: Mailbox;
  /** How much of the output that is to come is in the store already. */
  #stored = 0;
  #hasEnded = false;
  #latest?: Uint8Array;
  #stopNoting?: () => void;

  private constructor(
    private readonly caller: ShellCaller,
    private admission?: Admission,
  ) {}

  /** Checks the call. Returns an exit status where nothing is to run, having said why. */
  static async open(caller: ShellCaller): Promise<Session | number> {
    const [first] = caller.args;
    // The entry line comes here where the host's shell lacks the function. The command then goes on unwrapped.
    if (first === '--enter') return 0;
    if (first === '--help' || first === '--version') {
      await caller.print(first === '--help' ? USAGE : `lictor-sh ${version}\n`);
      return 0;
    }
    const admission = await admit(caller, readArguments(caller.args));
    return typeof admission === 'number' ? admission : new Session(caller, admission);
  }

  /** Takes over a call whose server was lost. Its output follows from `standing.offset`, unless that is negative. */
  static async resume(caller: ShellCaller, context: RunContext, standing: CapturePosition): Promise<Session> {
    const session = new Session(caller);
    session.#hasEnded = standing.offset < 0;
    session.#context = session.#hasEnded ? { ...context, tty: undefined } : context;
    if (!session.#hasEnded) session.#noteRunning(context);
    if (context.stops) (await import('../gates/mailbox.ts')).closeMailbox(mailboxOf(context.stops));
    if (session.#hasEnded || !context.capture) return session;

    const request = await captureRequest(context.capture, context, caller);
    session.#capture = await Capture.resume(caller.services, request, caller.show, standing);
    session.#stored = session.#capture.safeBytes - standing.offset;
    if (session.#stored < 0)
      caller.warn(`lictor: the daemon was lost, and with it ${-session.#stored} bytes of output\n`);
    return session;
  }

  /** Serves a call that has begun on a prepared plan. The daemon that made the plan still has its `admission`. */
  static async join(caller: ShellCaller, context: RunContext, admission?: Admission): Promise<Session> {
    const session = new Session(caller, admission && { ...admission, options: readArguments(caller.args) });
    session.#context = { ...context, script: caller.args.at(-1)?.slice(0, LABEL_LENGTH) };
    session.#noteRunning(context);
    if (context.checkpoint) await adoptCheckpoint(context.checkpoint, caller.services);
    if (!context.capture) return session;
    const request = await captureRequest(context.capture, context, caller, admission?.decision.verdict);
    session.#capture = new Capture(caller.services, { ...request, secrets: admission?.secrets }, caller.show);
    return session;
  }

  /** The id of the call's decision, once it has a plan. */
  get id(): string | undefined {
    return this.#context?.decision;
  }

  /** What was read from stdin, which the shell must be given. */
  get input(): Buffer | undefined {
    return this.admission?.job.input;
  }

  /** It may be called again with a lesser offer, as long as nothing has run. */
  async plan(offer: GateOffer): Promise<RunPlan> {
    if (!this.admission) throw new Error('the command is running already');
    const isNested = !this.admission.job.ticket && (offer === 'outer' || this.caller.env.LICTOR_RUN !== undefined);
    if (!this.#context) this.admission = await withCheckpoint(this.caller, this.admission, { isNested });
    const { caller, admission } = this;
    const plan = await makePlan(caller, admission, offer);
    this.#context = plan.context;
    this.#noteRunning(plan.context);
    const { capture } = plan.context;
    const { config, verdict } = admission.decision;
    if (capture && config) {
      this.#capture ??= new Capture(
        caller.services,
        { ...capture, cwd: caller.cwd, env: caller.env, steps: verdict.steps, config },
        caller.show,
      );
    }
    const { stops } = plan.context;
    if (!stops || caller.services.resident) return plan;
    this.#mailbox = (await import('../gates/mailbox.ts')).openMailbox(mailboxOf(stops), caller);
    return { ...plan, settings: { ...plan.settings, LICTOR_MAILBOX: this.#mailbox?.address ?? '' } };
  }

  /** Takes the command's output, and resolves when there is room for more. */
  async write(stream: 'stdout' | 'stderr', data: Uint8Array): Promise<void> {
    const fresh = data.subarray(Math.max(this.#stored, 0));
    this.#stored -= data.length;
    if (data.length > 0) this.#latest = data;
    if (this.#context) await this.#capture?.write(streamOf(stream, this.#context), fresh);
  }

  /** Checks a program that seccomp has caught. */
  async answer(question: GateQuestion): Promise<GateAnswer> {
    const context = this.#context;
    if (!context) throw new Error('no command is running');
    this.#gate ??= import('../gates/seccomp-gate.ts').then(({ SeccompGate }) => new SeccompGate(context, this.caller));
    const { approved, ...answer } = await (await this.#gate).answer(question);
    if (approved?.length && context.ground) (await this.#fileGate()).allow(approved);
    return answer;
  }

  /** Keeps a file that the watch has caught about to change. */
  async answerChange(question: ChangeQuestion): Promise<ChangeAnswer> {
    return (await this.#fileGate()).answer(question);
  }

  /** Shows what is left to show, and records the outcome. `exit` is 128 plus the number of a fatal signal. */
  async end(exit: number): Promise<void> {
    if (this.#hasEnded || !this.#context) return;
    this.#hasEnded = true;
    this.#stopNoting?.();
    this.#mailbox?.close();
    const { stops } = this.#context;
    const captured = await this.#capture?.end(exit);
    if (stops) await this.#repeatStops(stops, noticeStream(this.#context));
    // What background jobs change from here on goes into a record of its own.
    const files = this.#files;
    this.#files = undefined;
    await (await files)?.idle;
    const notice = await conclude(this.#context, { exit, captured, latest: this.#latest }, this.caller.services);
    if (notice) await this.caller.show(noticeStream(this.#context), Buffer.from(notice));
  }

  /** Ends a call whose plan never reached its executor, so that nothing ran. */
  async abandon(): Promise<void> {
    this.#stopNoting?.();
    this.#mailbox?.close();
    const checkpoint = this.#context?.checkpoint;
    if (checkpoint) (await checkpointsOf(this.caller.services)).records.release(checkpoint);
    await this.#capture?.end(undefined);
  }

  #fileGate(): Promise<FileGate> {
    const context = this.#context;
    if (!context) throw new Error('no command is running');
    const isOver = this.#hasEnded;
    this.#files ??= import('../gates/file-gate.ts').then(({ FileGate }) => FileGate.open(context, this.caller, isOver));
    return this.#files;
  }

  #noteRunning({ decision: id, startedAt, capture }: RunContext): void {
    this.#stopNoting ??= noteRunning(this.caller.services.paths, { id, startedAt, output: capture?.id });
  }

  /** A PATH shim can only write to its own stderr, which a script may have hidden. */
  async #repeatStops(file: string, stream: 'stdout' | 'stderr'): Promise<void> {
    const stops = readText(file);
    rmSync(file, { force: true });
    if (stops) await this.caller.show(stream, Buffer.from(`lictor stopped part of this command:\n${stops}`));
  }
}

/** A server that has not decided the call itself works its steps out again. */
async function captureRequest(
  capture: NonNullable<RunContext['capture']>,
  { startedIn: cwd }: RunContext,
  { services, env }: ShellCaller,
  verdict?: Verdict,
): Promise<CaptureRequest> {
  const config = verdict?.config ?? (await loadConfig(services, cwd));
  const { steps } = verdict ?? (await decide({ kind: 'shell', command: capture.command, cwd, env }, config, services));
  return { ...capture, cwd, env, steps, config };
}

function mailboxOf(stops: string): string {
  return `${stops}.mailbox`;
}
