import type { Env, Paths } from '../base/paths.ts';
import { quote } from '../shell/quote.ts';
import { programsOf } from './programs.ts';

/** `function` needs `envFileText` in the host's shell. `source` works in any bash or zsh. */
export type EntryForm = 'function' | 'source';

/** What a host does to the shell in which it runs a command. */
export interface HostShell {
  /** The variables that it sets there, and not for a hook, as far as they bear on lictor's plan. */
  readonly settings: Env;
  /** Functions that it defines in place of programs. They call only builtins, and are known by the mark in their text. */
  readonly functions: {
    readonly names: readonly string[];
    readonly mark: string;
    readonly builtins: readonly string[];
  };
}

const FORMS: readonly EntryForm[] = ['function', 'source'];
const TICKET_AND_END = /^([0-9a-z][0-9a-z-]{0,40})\r?(?:\n|$)/;

/** The command with the line in front that hands the host's shell over to `lictor-sh`. */
export function withEntryLine(command: string, ticket: string, form: EntryForm, paths: Paths): string {
  return `${entryPrefix(form, paths)}${ticket}\n${command}`;
}

/** The command without any entry lines in front, and the ticket that the first of them names. */
export function withoutEntryLine(text: string, paths: Paths): { command: string; ticket?: string } {
  const prefixes = FORMS.map((form) => entryPrefix(form, paths));
  let command = text;
  let ticket: string | undefined;
  for (;;) {
    const prefix = prefixes.find((candidate) => command.startsWith(candidate));
    const match = prefix && TICKET_AND_END.exec(command.slice(prefix.length));
    if (!match) return { command, ticket };
    ticket ??= match[1];
    command = command.slice(prefix.length + match[0].length);
  }
}

/** The ticket of the first entry line anywhere in a host's script. */
export function ticketNamedIn(script: string): string | undefined {
  return /(?:--|\/)enter['"\\]* ([0-9a-z][0-9a-z-]{0,40})\n/.exec(script)?.[1];
}

/**
 * Shell text for the start of every call, which is what Claude Code makes of `CLAUDE_ENV_FILE`. It defines the function
 * form of the entry line. With `everyCall` it hands each call over by itself, and the hook issues `unnamed` tickets.
 */
export function envFileText(paths: Paths, { everyCall }: { everyCall: boolean }): string {
  const { enter, lictorSh } = programsOf(paths);
  const entering = (ticket: string): string => `if [ -r ${quote(enter)} ]; then . ${quote(enter)} ${ticket}; fi`;
  const definition = `lictor-sh() { if [ "\${1-}" = --enter ]; then ${entering('"${2-}"')}; else ${quote(lictorSh)} "$@"; fi; }`;
  return everyCall ? `${definition}\n${entering(`'' "\${CLAUDE_CODE_SESSION_ID-}"`)}\n` : `${definition}\n`;
}

function entryPrefix(form: EntryForm, paths: Paths): string {
  return form === 'function' ? 'lictor-sh --enter ' : `. ${quote(programsOf(paths).enter)} `;
}
