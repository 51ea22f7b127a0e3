import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/**
 * Collects young garbage. A flood leaves several dead buffers for each one read, and V8 by itself lets 60 MB of them
 * pile up. A collection takes well under a millisecond.
 */
export function openCollector(): () => void {
  // V8 would also answer a flood by growing its heap, on Node 24 by 100 MB.
  setFlagsFromString('--expose-gc --semi-space-growth-factor=1 --heap-growing-percent=70');
  const collect = runInNewContext('gc') as (options: { type: 'minor' }) => void;
  return () => collect({ type: 'minor' });
}
