import { pathsNamedBy } from '../../analysis/step.ts';
import type { Services } from '../../base/services.ts';
import { MaskedDisplay } from '../../secrets/display.ts';
import { Masker } from '../../secrets/masker.ts';
import type { OutputPiece, Stream } from '../../store/outputs/format.ts';
import {
  type CapturePosition,
  type CaptureRequest,
  type CaptureResult,
  hostWouldShow,
  type Show,
  TICK_MS,
  wholeLimit,
} from '../request.ts';
import type { Recording } from './recording.ts';
import { Screen } from './screen.ts';
import { fitsWhole, isLog } from './untouched.ts';
import { showWhole } from './verbatim.ts';

export type { CaptureRequest, CaptureResult, HostLimits, Show } from '../request.ts';

/**
 * One command's output on its way to the agent. Output that is small and quick is only held and handed on. Anything
 * else starts a `Recording`, which stores and condenses it. No method throws: what goes wrong gives the raw output.
 */
export class Capture {
  readonly #startedAt = Date.now();
  readonly #screen: Screen;
  readonly #masker: Masker;
  readonly #display?: MaskedDisplay;
  readonly #timer: NodeJS.Timeout | undefined;
  #held: OutputPiece[] = [];
  #printed = 0;
  /** Where logs are filtered: the start of what is left of them. */
  readonly #start: Uint8Array[] = [];
  #starting?: Promise<Recording>;
  #recording?: Recording;

  constructor(
    private readonly services: Services,
    private readonly request: CaptureRequest,
    show: Show,
  ) {
    this.#masker = new Masker(services, { ...request, paths: pathsNamedBy(request.steps) });
    this.#masker.learn(request.secrets);
    if (!request.unmasked) this.#display = new MaskedDisplay(this.#masker, show);
    if (this.#display && !services.resident) setImmediate(() => this.#masker.prepare()).unref();
    this.#screen = new Screen(this.#display?.show ?? show);
    const delay = Math.min(TICK_MS, (request.host?.timeoutMs ?? Infinity) / 2);
    if (!request.patient) this.#timer = setTimeout(() => this.#record(), delay).unref();
  }

  /** Goes on with a capture whose process has died. The caller then writes all that came after `safeBytes`. */
  static async resume(
    services: Services,
    request: CaptureRequest,
    show: Show,
    { passed, offset }: CapturePosition,
  ): Promise<Capture> {
    const capture = new Capture(services, request, show);
    const screen = capture.#screen;
    screen.passedBefore = passed;
    await capture.#record(true);
    // Output that is passed on raw has no stored start to count.
    screen.passedBytes = Math.max(screen.passedBytes, Math.min(passed, offset));
    capture.#printed = capture.safeBytes;
    return capture;
  }

  /** How many of the bytes written so far would outlive this process. */
  get safeBytes(): number {
    return this.#recording?.safeBytes ?? 0;
  }

  /** Keeps `data`, which the caller must not change. Waiting for the result slows the caller to the store's pace. */
  async write(stream: Stream, data: Uint8Array): Promise<void> {
    if (data.length === 0) return;
    const piece = { stream, data };
    if (this.request.taps && this.#printed < wholeLimit(this.request)) this.#start.push(data);
    this.#printed += data.length;
    const showing = this.request.live ? this.#screen.pass(piece) : undefined;
    if (this.#starting) {
      await (await this.#starting).write(piece);
    } else {
      this.#held.push(piece);
      if (this.#printed > wholeLimit(this.request)) await this.#record();
    }
    await showing;
  }

  /** Shows what is left to show. `exit` is 128 plus the number of a fatal signal, and undefined if it is not known. */
  async end(exit: number | undefined): Promise<CaptureResult> {
    clearTimeout(this.#timer);
    const { services, request } = this;
    let output: string | undefined;
    if (this.#starting || !(await fitsWhole(services, request, this.#held, exit)))
      output = await (await this.#record()).end(exit);
    else if (!this.request.live) await showWhole(this.#screen, this.#held, () => isLog(services, request));
    const hidden = await this.#showHidden();
    output ??= hidden;
    await this.#display?.end();
    const printed = this.#printed;
    const bytes = { printed, shown: this.#screen.shownBytes, host: hostWouldShow(this.request, printed, exit) };
    return output ? { output, bytes } : { bytes };
  }

  /** Names each log that a filter has hidden some of, and returns the last one's id. */
  async #showHidden(): Promise<string | undefined> {
    const { services, request } = this;
    let last: string | undefined;
    for (const tap of request.taps ?? []) {
      const call = {
        services,
        request,
        masker: this.#masker,
        startedAt: this.#startedAt,
        printed: Buffer.concat(this.#start),
      };
      const notice = await (await import('./hidden.ts')).storeHidden(tap, call);
      if (notice) await this.#screen.say('stderr', notice);
      if (notice?.includes(tap.id)) last = tap.id;
    }
    return last;
  }

  #record(resuming: boolean = false): Promise<Recording> {
    clearTimeout(this.#timer);
    this.#starting ??= import('./recording.ts').then(async ({ Recording }) => {
      const recording = new Recording(this.services, this.request, this.#screen, this.#startedAt, this.#masker);
      await recording.start(resuming);
      await Promise.all(this.#held.splice(0).map((piece) => recording.write(piece)));
      this.#recording = recording;
      return recording;
    });
    return this.#starting;
  }
}
