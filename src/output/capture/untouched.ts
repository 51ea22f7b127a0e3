/** Which output needs no digest, and which needs nothing at all. */
import { pathsNamedBy } from '../../analysis/step.ts';
import type { Services } from '../../base/services.ts';
import { Masker } from '../../secrets/masker.ts';
import type { OutputPiece } from '../../store/outputs/format.ts';
import type { OutputPlan } from '../plan.ts';
import { type CaptureRequest, type CaptureResult, hostLimit, hostWouldShow, verbatimLimit } from '../request.ts';
import { hasTerminalCodes } from './verbatim.ts';

/** Whether all that a quick command has printed is shown, and none of it stored. */
export async function fitsWhole(
  services: Services,
  request: CaptureRequest,
  pieces: readonly OutputPiece[],
  exit: number | undefined,
): Promise<boolean> {
  const printed = sizeOf(pieces);
  if (printed <= verbatimLimit(request) || request.live) return true;
  if (printed > hostLimit(request, exit) || (await isLog(services, request))) return false;
  if (!(await planFor(services, request)).folds) return true;
  const [{ fold }, { openOutputCatalog }] = await Promise.all([import('../folds.ts'), import('../catalog.ts')]);
  return !fold(bytesOf(pieces).toString(), services.use(openOutputCatalog).patterns.stamp);
}

export async function isLog(services: Services, request: CaptureRequest): Promise<boolean> {
  return ['digest', 'report'].includes((await planFor(services, request)).show);
}

/** What a `Capture` of a quick command would report, where it would show all the output as it is and store none. */
export async function resultIfUntouched(
  services: Services,
  request: CaptureRequest,
  pieces: readonly OutputPiece[],
  exit: number,
): Promise<CaptureResult | undefined> {
  const hasCodes = pieces.some(({ stream, data }) => stream === 'pty' && hasTerminalCodes(data));
  if (hasCodes || !(await fitsWhole(services, request, pieces, exit))) return undefined;
  const masker = new Masker(services, { ...request, paths: pathsNamedBy(request.steps) });
  const isMasked = (stream: string): boolean =>
    masker.findsIn(bytesOf(pieces.filter((each) => each.stream === stream)));
  if ([...new Set(pieces.map(({ stream }) => stream))].some(isMasked)) return undefined;
  const printed = sizeOf(pieces);
  return { bytes: { printed, shown: printed, host: hostWouldShow(request, printed, exit) } };
}

async function planFor(services: Services, request: CaptureRequest): Promise<OutputPlan> {
  return (await import('../plan.ts')).planOf(services, request);
}

function sizeOf(pieces: readonly OutputPiece[]): number {
  return pieces.reduce((sum, { data }) => sum + data.length, 0);
}

function bytesOf(pieces: readonly OutputPiece[]): Buffer {
  return Buffer.concat(pieces.map(({ data }) => data));
}
