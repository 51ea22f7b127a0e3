import { ROOT_STATE } from '../base/paths.ts';
import { CHANGES } from '../recovery/watch/change.ts';
import { SOCKET_NAME } from './daemon-place.ts';
import {
  COLUMNS,
  FORWARDED,
  GRACE_MS,
  LAST_READS,
  NOT_FOUND,
  PLAN_VARIABLE,
  REFUSED,
  ROWS,
  STARTS_OUTSIDE,
  UNSERVED_MS,
} from './plan.ts';
import { INTERNAL, PATH_SHIM, SNAPSHOT_OPTION } from './programs.ts';
import { FRAME, HEADER_SIZE, LARGEST_FRAME, PATIENCE_MS, PROTOCOL, SMALL_INPUT } from './protocol.ts';

/** Shells, which wait for their children in a way that SA_RESTART does not change. See shims/disguise.c. */
const SHELLS = ['sh', 'bash', 'dash', 'ash', 'busybox', 'zsh', 'zsh-*', 'mksh'].join('\n');

/** These hold their output back until they end, unless `isatty` says that they have a terminal. */
const BUFFERING_INTERPRETERS = ['python*', 'pypy*', 'ruby*', 'perl*'].join('\n');

const CONSTANTS = {
  ...{ PROTOCOL, HEADER_SIZE, LARGEST_FRAME, PATIENCE_MS, SMALL_INPUT, SOCKET_NAME, INTERNAL, PATH_SHIM, ROOT_STATE },
  ...{ COLUMNS, ROWS, GRACE_MS, LAST_READS, NOT_FOUND, REFUSED, STARTS_OUTSIDE, SHELLS, BUFFERING_INTERPRETERS },
  ...{ SNAPSHOT_OPTION, PLAN_VARIABLE, UNSERVED_MS },
};

/** The text of `shared.h`, which gives the shim the constants that it has in common with TypeScript. */
export function shimHeader(): string {
  const frames = Object.entries(FRAME).map(([name, type]) => `FRAME_${upperSnakeCase(name)} '${type}'`);
  const constants = Object.entries(CONSTANTS).map(([name, value]) => `${name} ${JSON.stringify(value)}`);
  const changes = CHANGES.map((name) => `CHANGE_${upperSnakeCase(name)} "${name}"`);
  const signals = `FORWARDED {${FORWARDED.join(', ')}}`;
  return [...frames, ...changes, ...constants, signals].map((line) => `#define ${line}\n`).join('');
}

function upperSnakeCase(name: string): string {
  return name.replace(/[A-Z]/g, '_$&').toUpperCase();
}
