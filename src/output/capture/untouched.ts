import { pathsNamedBy } from '../../analysis/step.ts';
import type { Services } from '../../base/services.ts';
import { Masker } from '../../secrets/masker.ts';
import type { OutputPiece } from '../../store/outputs/format.ts';
import { type CaptureRequest, type CaptureResult, hostWouldShow, verbatimLimit } from '../request.ts';
import { hasTerminalCodes } from './verbatim.ts';

/** What a `Capture` of a quick command would report, where it would show all the output as it is and store none. */
export function resultIfUntouched(
  services: Services,
  request: CaptureRequest,
  pieces: readonly OutputPiece[],
  exit: number,
): CaptureResult | undefined {
  const printed = pieces.reduce((sum, { data }) => sum + data.length, 0);
  if (printed > verbatimLimit(request) || pieces.some(({ stream, data }) => stream === 'pty' && hasTerminalCodes(data)))
    return undefined;
  const masker = new Masker(services, { ...request, paths: pathsNamedBy(request.steps) });
  const isMasked = (stream: string): boolean =>
    masker.findsIn(Buffer.concat(pieces.filter((piece) => piece.stream === stream).map(({ data }) => data)));
  if ([...new Set(pieces.map(({ stream }) => stream))].some(isMasked)) return undefined;
  return { bytes: { printed, shown: printed, host: hostWouldShow(request, printed, exit) } };
}
