import { existsSync } from 'node:fs';
import type { Origin, ShellRequest } from '../../analysis/call.ts';
import type { Paths } from '../../base/paths.ts';
import type { Decision } from '../../decision/decision.ts';
import { issueTicket } from '../../decision/tickets.ts';
import { withEntryLine } from '../../runtime/entry.ts';
import type { HookedCall } from '../../runtime/prepared/plan.ts';
import { programsOf } from '../../runtime/programs.ts';
import type { HookOptions, Wrapping } from './adapter.ts';

/** Issues a command's ticket, and makes the entry line that names it. Nothing where the command will not be wrapped. */
export async function wrap(
  call: Origin & ShellRequest,
  decision: Decision,
  wrapping: Wrapping | undefined,
  paths: Paths,
  { wrap: isWanted = true, plugin }: HookOptions,
): Promise<HookedCall | undefined> {
  if (!isWanted || !wrapping) return undefined;
  const unnamed = isWrappedBySession(wrapping, { plugin });
  if (!unnamed && (wrapping.suits?.(decision.verdict) === false || wrapsItself(decision))) return undefined;
  if (wrapping.entry === 'source' && !(await ensurePrograms(paths))) return undefined;
  const { entry: form, live, host, shell } = wrapping;
  const id = issueTicket({ call, decision, unnamed, live, host }, paths);
  if (id === undefined) return undefined;
  const entry = unnamed ? '' : withEntryLine('', id, form, paths);
  return { call, decision, id: unnamed ? (call.conversation ?? id) : id, form, live, host, shell, entry };
}

/** Under the Claude Code plugin, the session's start has wrapped every call, and none needs an entry line. */
export function isWrappedBySession(wrapping: Wrapping | undefined, { plugin }: HookOptions): boolean {
  return plugin === true && wrapping?.entry === 'function';
}

/** Whether the entry script is there. A hook that was added by hand has had no setup to install it. */
export async function ensurePrograms(paths: Paths): Promise<boolean> {
  if (existsSync(programsOf(paths).enter)) return true;
  try {
    const { packagedShim, placePrograms } = await import('../../runtime/build-shim.ts');
    placePrograms(paths, packagedShim(paths));
    return true;
  } catch {
    return false;
  }
}

/** The agent has typed `lictor-sh` around all of the command, and there is no consent for a ticket to carry. */
function wrapsItself({ verdict: { steps }, consent }: Decision): boolean {
  const outermost = steps.filter(({ via }) => via.length === 0);
  return consent.length === 0 && outermost.length > 0 && outermost.every(({ program }) => program === 'lictor-sh');
}
