import type { Work } from '../catalog/format.ts';
import type { Command, Scope, Word } from '../shell/model.ts';

/** One program that a call would run, and what it would do. A wrapper and what it wraps are a step each. */
export interface Step {
  /** The program's plain name: `git` for `/usr/bin/git`. Empty where it is unknown, or there is none. */
  readonly program: string;
  /** The program as it was written. */
  readonly word?: Word;
  readonly args: readonly Word[];
  /** The subcommand that the catalogs recognise among the arguments: `['stash', 'drop']`. */
  readonly subcommand: readonly string[];
  readonly work: Work;
  /** Whether a terminal would change what it prints. */
  readonly pipes: boolean;
  /** Whether it gains privileges; absent where the catalogs do not say. */
  readonly privileged?: boolean;
  /** Whether it may start a server that the user's own terminals go on to use. */
  readonly shared: boolean;
  readonly effects: readonly Effect[];
  /** What leads to it, outermost first: `['sudo', 'npm run fresh']`. */
  readonly via: readonly string[];
  /** The shell command that it came from; absent for a file or web tool. */
  readonly command?: Command;
  /** Its folder and variables, as any wrappers have left them. A program that the gate has caught has these too. */
  readonly scope: Scope;
}

export interface Effect {
  readonly kind: 'read' | 'write' | 'delete' | 'execute' | 'fetch' | 'remote';
  /** An absolute path or a URL, where it can be known. */
  readonly target: Word;
  /** Whether the shell does this, and not the program. */
  readonly redirect?: boolean;
}

/** A step's program and subcommand, such as `git stash drop`. */
export function nameOfStep({ program, subcommand }: Step): string {
  return [program, ...subcommand].join(' ');
}

/** The files and folders that the steps are known to touch. */
export function pathsNamedBy(steps: readonly Step[]): string[] {
  const targets = steps.flatMap(({ effects }) => effects.map(({ target }) => target));
  return targets.flatMap((target) => (target.kind === 'literal' && target.text.startsWith('/') ? target.text : []));
}
