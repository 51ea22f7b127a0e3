import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { hooked } from '../support/prepared.ts';
import { hasProgram, makeScratch } from '../support/scratch.ts';
import { installShim, withDaemon } from '../support/shim.ts';
import { numbered } from './captured.ts';

const LOG = numbered(50, (n) => `line ${n}`);
const NOTICE = /^\[lictor: `.*\]\n/gm;
const box = makeScratch();
afterAll(box.remove);

beforeAll(async () => {
  box.write('log', LOG);
  box.write('check', '#!/bin/sh\ncat log; echo "oh dear $*" >&2; exit 3\n', 0o755);
  box.write('crash', '#!/bin/sh\ncat log; kill -SEGV $$\n', 0o755);
  // It would never end if its second line did not stop it.
  box.write('serve', '#!/bin/sh\necho ready; sleep 0.5; echo request; sleep 600\n', 0o755);
  await installShim(box);
  await withDaemon(box);
});

const wrapped = (command) => box.sh(['--condense', '-c', command], { timeout: 60_000 });

test('the log behind a filter is stored, with one line for its id and its real status', async () => {
  const { stdout, stderr, status } = await wrapped('./check 2>&1 | tail -2');
  expect({ stdout, status }).toEqual({ stdout: 'line 50\noh dear \n', status: 0 });
  const [, id] = /^\[lictor: `.\/check` exited 3 after 51 lines. Unfiltered: lictor get (\w+)\]\n$/.exec(stderr);
  const found = await box.lictor(['get', 'last', '--grep', 'line 7']);
  expect(found.stdout).toBe('7:line 7\n');
  expect(found.stderr).toContain(`this project's last stored output is ${id}, of \`./check 2>&1\``);
  expect(readdirSync(box.tmp, { recursive: true }).filter((name) => name.includes('taps/'))).toEqual([]);
});

test.each([
  ['./check | head -1; echo "${PIPESTATUS[*]}"', 1],
  ['set -eo pipefail; ./check 2>&1 | grep "line 4" | tail -1; echo unreached', 1],
  ['set -eu; X=1 ./check "it\'s | this" |& tail -1; echo $?', 1],
  ['if ! ./check 2>&1 | grep absent; then (./check two 2>&1|tail -1); fi', 2],
  ['cat log | ./check 2>&1 \\\n  | wc -l', 1],
  ["./check <<'END' 2>&1 | tail -1\ninput\nEND\necho after", 0],
  ['./crash | tail -1; echo "${PIPESTATUS[*]}"', 1],
  ['./serve | head -1', 1],
  ['./absent 2>&1 | tail -1', 0],
  ['./check 2>&1 | tail -100', 0],
  ['cat log | tail -1', 0],
  ['f() { ./check $1 2>&1 | tail -1; }; f a; f b', 0],
  ['echo é🙂; ./check 2>&1 | tail -1 # ü | tail', 1],
  ['false; ./check $? 2>&1 | tail -1', 1],
  ['x=$(./check 2>&1 | tail -1); echo "$x"; ./check 2>&1 | tail -1 > kept', 0],
  ['for n in 1 2; do ./check $n 2>&1 | tail -1; done', 0],
  ["echo './check | tail -1'; bash -c './check 2>&1 | tail -1'", 0],
])('%j prints and ends as it does in bash, and names %i logs', async (command, logs) => {
  const plain = await box.run('bash', ['-c', command]);
  const { stdout, stderr, status } = await wrapped(command);
  const lines = (text) => text.replace(NOTICE, '').split('\n').sort();
  expect([lines(stdout + stderr), status]).toEqual([lines(plain.stdout + plain.stderr), plain.status]);
  expect(stderr.match(NOTICE) ?? []).toHaveLength(logs);
});

test.runIf(hasProgram('zsh')).each(['./check | grep ^line.49', './check | grep -v ^oh | head -1'])(
  '%j names its log once, though zsh may read it in two ways',
  async (command) => {
    const env = { SHELL: '/bin/zsh' };
    const { text } = await hooked(box, 'codex', command, { env });
    const { stdout, stderr } = await box.run('zsh', ['-c', text], { env });
    expect((stdout + stderr).match(NOTICE)).toHaveLength(1);
  },
);

test('a gate that judges every program lets the tap through', async () => {
  box.config(
    'mode = "strict"\n[[bash]]\nmatch = "./check"\naction = "allow"\n[[bash]]\nmatch = "* --wipe"\naction = "deny"\n',
  );
  expect(await wrapped('./check 2>&1 | tail -1')).toMatchObject({
    stdout: 'oh dear \n',
    stderr: expect.stringContaining('exited 3'),
  });
});
