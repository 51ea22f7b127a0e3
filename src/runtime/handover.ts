import type { Env, Paths } from '../base/paths.ts';
import { readTicket, type Ticket, unnamedTicketId } from '../decision/tickets.ts';
import { quote } from '../shell/quote.ts';
import { ticketNamedIn, withoutEntryLine } from './entry.ts';

/** How Claude Code's script ends: `eval`, the command as one word, and a note of the working folder. */
const EVAL_WORD = / && eval ((?:'[^']*'|"'"|\\.|[^\s'"\\])+)(?: \\?< \/dev\/null)? && pwd -P >\| .+\n?$/;
const QUOTED_PART = /'([^']*)'|"(')"|\\(.)/g;

export interface Handover {
  /** The agent's command, without the host's script around it as far as that can be told. */
  readonly command: string;
  /** The hook's ticket for this very command. */
  readonly ticket?: Ticket;
}

/** Finds the agent's command in the script that a host's shell has handed over. */
export function readHandover(script: string, env: Env, paths: Paths): Handover {
  const word = EVAL_WORD.exec(script)?.[1];
  const text = word?.replace(QUOTED_PART, '$1$2$3') ?? script;
  const { command, ticket: named } = withoutEntryLine(text, paths);
  if (word === undefined && named === undefined) return inUnknownFrame(script, paths);
  const ticket = readTicket(named ?? unnamedTicketId(env.CLAUDE_CODE_SESSION_ID, command), paths, command);
  return { command, ticket: ticket?.command.trim() === command.trim() ? ticket : undefined };
}

/** The script with other text in place of the agent's command; nothing where it is not plain how that is quoted. */
export function withCommand(script: string, command: string, replacement: string): string | undefined {
  const match = EVAL_WORD.exec(script);
  const [, word] = match ?? [];
  const text = word?.replace(QUOTED_PART, '$1$2$3') ?? script;
  if (!text.trimEnd().endsWith(command.trimEnd())) return undefined;
  const changed = text.slice(0, text.lastIndexOf(command.trimEnd())) + replacement;
  if (!match || word === undefined) return changed;
  const start = match.index + match[0].indexOf('eval ') + 'eval '.length;
  return script.slice(0, start) + quote(changed) + script.slice(start + word.length);
}

/** The host has put text of its own around the command, and may have quoted it. */
function inUnknownFrame(script: string, paths: Paths): Handover {
  const named = ticketNamedIn(script);
  const ticket = named === undefined ? undefined : readTicket(named, paths);
  if (!ticket) return { command: script };
  const [, ...rest] = unquoted(script).split(unquoted(`${named}\n${ticket.command.trim()}`));
  // Further words would make it another command.
  const isItsOwn = rest.some((after) => /^[ \t]*(?:$|[\n;)}]|\d?[<>])/.test(after));
  return isItsOwn ? { command: ticket.command, ticket } : { command: script };
}

/** What is left of a text however it was quoted. */
export function unquoted(text: string): string {
  return text.replace(/['"\\]/g, '');
}
