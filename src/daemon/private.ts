import { Socket } from 'node:net';
import { setFlagsFromString } from 'node:v8';
import { pathsOf } from '../base/paths.ts';
import { Services } from '../base/services.ts';
import { wakeDaemon } from '../runtime/executor/wake-daemon.ts';
import { Connection } from './connection.ts';

export { rehearse } from './rehearsal.ts';

/** A host that ends a command signals all of its descendants. This process must live to show what was printed. */
const IGNORED_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

/** Serves one shim over stdin and stdout, as the daemon would. */
export async function servePrivately(): Promise<never> {
  // V8 would compile each of a digest's large patterns twice, first for its interpreter.
  setFlagsFromString('--no-regexp-tier-up');
  const services = new Services(pathsOf(process.env), false);
  for (const signal of IGNORED_SIGNALS) process.on(signal, () => {});
  let waking: Promise<void> | undefined;
  // `process.stdin` and `process.stdout` would be the same, and take longer to set up.
  const [input, output] = [new Socket({ fd: 0, writable: false }), new Socket({ fd: 1, readable: false })];
  const connection = new Connection(input, output, {
    services,
    admit({ context, env }) {
      // In mid-command this process is the supervisor's child, and the supervisor would wait for the daemon.
      if (!context) waking = wakeDaemon(services.paths, env);
      return true;
    },
    // A sandbox's processes are killed as soon as the call is over.
    beforeExit: () => services.close(),
  });
  await connection.closed;
  await waking;
  await services.close();
  process.exit(0);
}
