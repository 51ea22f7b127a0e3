import { execFileSync } from 'node:child_process';
import {
  closeSync,
  existsSync,
  linkSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { makeSpareFolder } from '../../src/base/spare.ts';
import { ticketFile } from '../../src/decision/tickets.ts';
import { shellPayload } from '../../src/hosts/hosts.ts';
import { FRESH_MS } from '../../src/recovery/calls/checkpoints.ts';
import { Records } from '../../src/recovery/store/records.ts';
import { envFileText } from '../../src/runtime/entry.ts';
import { encodeExit, encodeFrame, encodeHello, FRAME, FrameReader } from '../../src/runtime/protocol.ts';
import { quote } from '../../src/shell/quote.ts';
import { claudeScript, hasSandbox, hooked, sandboxOf } from '../support/prepared.ts';
import { hasProgram } from '../support/scratch.ts';
import { eventually, hasSeccomp, RULES, wrapperBox } from '../support/wrapper.ts';

const FILE_SECRET = 'q7Rk2mVx9LpT4wZs8NcB3hYd';
const PROFILE_SECRET = 'Zp4Lw9Xc2Vn7Bq5Tm8Kd3Hs6';
const SANITIZERS = ['-O1', '-g', '-fsanitize=address,undefined', '-fno-sanitize-recover=all'];

async function project(options) {
  const box = await wrapperBox('shim and daemon', options);
  box.env.ASAN_OPTIONS = 'detect_leaks=0';
  box.write('.gitignore', '.env\n');
  box.write('tidy.cjs', "require('./lib.cjs');");
  box.write('lib.cjs', "require('fs').rmSync('notes.txt');");
  box.write('copied.txt', `${FILE_SECRET}\n`);
  box.commit();
  box.write('notes.txt', 'The only copy.\n');
  box.write('.env', `SHOP_API_TOKEN=${FILE_SECRET}\n`);
  return Object.assign(box, { spare: makeSpareFolder(box.paths) });
}

const answerTo = ({ file }) =>
  existsSync(`${file}.answer`) ? new FrameReader().push(readFileSync(`${file}.answer`)).at(-1)?.type : undefined;

const places = ['outside a sandbox', ...(hasSandbox ? ['in a sandbox'] : [])];
const settings = ['bash', 'zsh'].filter(hasProgram).flatMap((shell) => places.map((place) => [shell, place]));

describe.runIf(hasSeccomp).each(settings)('in %s, %s', (shell, place) => {
  async function agent(options) {
    const box = await project(options);
    box.env.SHELL = `/bin/${shell}`;
    const [program, ...args] = [...(place === 'in a sandbox' ? sandboxOf(box) : []), `/bin/${shell}`];
    const runScript = (script, more) => box.run(program, [...args, '-c', script], more);
    const start = (text, preamble, more) => runScript(claudeScript(box, text, preamble), more);
    /** Runs a command that has a plan. */
    async function call(command, preamble, more) {
      const prepared = await hooked(box, 'claude', command, { conversation: command });
      expect(prepared.hasPlan(), command).toBe(true);
      const ended = await start(prepared.text, preamble, more);
      return { ...ended, ...prepared };
    }
    return Object.assign(box, { call, runScript, startShell: start });
  }

  test('a call runs on its plan once, and is recorded', async () => {
    const box = await agent({ flags: SANITIZERS, homeName: "hö me's" });
    const ended = await box.call('git status --short; echo "it\'s $HOME" >&2; exit 3');
    expect(ended).toMatchObject({ status: 3, stdout: `?? notes.txt\nit's ${box.home}\n` });
    await eventually(ended.wasTaken).toBe(true);
    const bytes = { printed: Buffer.byteLength(ended.stdout), shown: Buffer.byteLength(ended.stdout) };
    await eventually(() => box.records('outcome')).toMatchObject([
      { decision: ended.decision, exit: 3, gate: 'seccomp', bytes },
    ]);
  });

  test('secrets are masked, wherever they come from', async () => {
    const box = await agent();
    const exported = `export DEPLOY_TOKEN=${PROFILE_SECRET}`;
    box.write('late.pl', 'do "./write.pl";');
    const write = '$v = "Hv3Nc8Rq5Wy2" . "Jx7Fb4Gt9Mz6"; open F, ">>.e" . "nv"; print F "LATE_TOKEN=$v\\n"; close F';
    box.write('write.pl', `${write}; print "$v\\n"`);
    const late = 'perl late.pl';
    for (const command of [
      'cat copied.txt',
      'printenv DEPLOY_TOKEN',
      late,
      "printf 'ghp_%s\\n' Zk3Vb9Qw7Lm2Xc5Tn8Rd",
    ]) {
      expect((await box.call(command, exported)).stdout, command).toMatch(/^\[masked: [^\n]*\]\n$/);
    }
  });

  test('a secret stays masked where the call goes on to remove its file', async () => {
    const box = await agent();
    box.write('move.pl', 'do "./steps.pl";');
    box.write('steps.pl', 'system "cat copied.txt"; rename ".e" . "nv", "old.txt";');
    box.env.OTHER_TOKEN = PROFILE_SECRET;
    const unforeseen = place === 'in a sandbox' ? [] : ['perl move.pl'];
    for (const command of ['cat copied.txt; gzip -f .env', 'cat copied.txt; mv .env other.txt', ...unforeseen]) {
      box.write('.env', `SHOP_API_TOKEN=${FILE_SECRET}\n`);
      const { text } = await hooked(box, 'claude', command, { conversation: command });
      expect((await box.startShell(text)).stdout, command).toMatch(/^\[masked: /);
      expect(existsSync(join(box.project, '.env')), command).toBe(false);
    }
  });

  test('long and slow output is stored and condensed', async () => {
    const box = await agent({ flags: SANITIZERS });
    for (const command of ['seq 90000', 'echo first; sleep 0.3; seq 90000']) {
      const { stdout } = await box.call(command);
      const id = /lictor get (\w+)/.exec(stdout)?.[1];
      expect((await box.lictor(['get', id, '--raw'])).stdout).toMatch(/^(first\n)?1\n2\n.*\n90000\n$/s);
    }
    expect((await box.call('echo first; sleep 0.3; echo last')).stdout).toBe('first\nlast\n');
  });

  test('what the hook could not see is stopped as it starts', async () => {
    const box = await agent({ flags: SANITIZERS });
    box.write('run.txt', '#!/bin/sh\ngit status --short; wipe-all; git reset --hard\n', 0o755);
    box.write('lib.cjs', 'changed');
    const { stdout } = await box.call('git status --short; install run.txt run && ./run');
    expect(stdout).toMatch(/It wipes everything.*git reset --hard/s);
    expect([box.ran(), readFileSync(join(box.project, 'lib.cjs'), 'utf8')]).toEqual(['', 'changed']);
  });

  test("a rule on a variable holds for each start, whatever the call's text has shown", async () => {
    const box = await agent();
    box.config('[[bash]]\nmatch = "git status !$STAGE=test"\naction = "deny"\n');
    box.write('go.pl', 'do "./lib.pl";');
    box.write('lib.pl', '$ENV{STAGE} = $ARGV[0]; system "g" . "it", "status", "--short";');
    box.git('add', 'go.pl', 'lib.pl');
    box.git('commit', '-qm', 'Add scripts');
    const run = async (command) => (await box.call(command)).stdout;
    expect(await run('STAGE=test git status --short; env STAGE=test git status --short; perl go.pl test')).toBe(
      '?? notes.txt\n'.repeat(3),
    );
    expect(await run('STAGE=test git status --short; perl go.pl live')).toMatch(/lictor refused.*git status/s);
  });

  test('lost work is named, and undo brings it back', async () => {
    const box = await agent();
    box.write('tidy.pl', 'do "./lib.pl";');
    box.write('lib.pl', 'print "tidy"; unlink "notes" . ".txt";');
    for (const command of ['perl tidy.pl', 'node tidy.cjs']) {
      expect((await box.call(command)).stdout).toMatch(/^(tidy\n)?lictor: .*notes.txt \(deleted\).*lictor undo/);
      await box.lictor(['undo', '--yes']);
      expect(readFileSync(join(box.project, 'notes.txt'), 'utf8')).toBe('The only copy.\n');
    }
  });

  test('under a host that joins two pipes, the line about lost work follows the output in its own', async () => {
    const box = await agent();
    box.write('tidy.pl', 'do "./lib.pl";');
    box.write('lib.pl', 'print "tidy"; unlink "notes" . ".txt";');
    const ended = await box.runScript((await hooked(box, 'codex', 'perl tidy.pl')).text);
    expect(ended).toMatchObject({ stdout: expect.stringMatching(/^tidy\nlictor: .*notes.txt/), stderr: '' });
  });

  test('the call is decided again where the shell is not as the hook found it', async () => {
    const box = await agent();
    box.write('sub/plain.txt', 'Another only copy.\n');
    expect(await box.call(': > "${TARGET:-/dev/null}"', 'export TARGET=notes.txt')).toMatchObject({ status: 126 });
    expect(await box.call(': > plain.txt', '', { cwd: join(box.project, 'sub') })).toMatchObject({ status: 126 });

    const other = await hooked(box, 'claude', 'echo harmless', { conversation: 'other' });
    expect(await box.startShell(`${other.text}; : > notes.txt`)).toMatchObject({ status: 126 });

    const late = await hooked(box, 'claude', ': > late.txt', { conversation: 'late' });
    late.setExpiry(Date.now() - 1);
    box.write('late.txt', 'Saved while a dialog was open.\n');
    expect(await box.startShell(late.text)).toMatchObject({ status: 126 });
    for (const file of ['notes.txt', 'sub/plain.txt', 'late.txt'])
      expect(readFileSync(join(box.project, file), 'utf8')).not.toBe('');
  });

  test("a call that met two of lictor's hooks runs on either's ticket", async () => {
    const box = await agent();
    const first = await hooked(box, 'claude', 'echo once >> made.txt; cat made.txt', { callId: 'one' });
    await hooked(box, 'claude', 'echo once >> made.txt; cat made.txt', { callId: 'one' });
    expect((await box.startShell(first.text)).stdout).toBe('once\n');
    await eventually(first.wasTaken).toBe(true);
  });

  test('a lone program starts with no second shell, and with the same variables', async () => {
    const box = await agent();
    const run = async (text) => (await box.runScript(text)).stdout;
    const command = 'printenv _ SHLVL PWD LICTOR_ENTERED LICTOR_PLAN LICTOR_OPTIONS LICTOR_PATH';
    const { text, file, wasTaken } = await hooked(box, 'codex', command);
    // The plan with a shell is of no use now.
    writeFileSync(`${file}.plan`, '');
    expect(await run(text)).toBe(await run(command));
    await eventually(wasTaken).toBe(true);
    for (const other of [`basename -a 'a  b' "c's" -- d=e`, "echo 'a\\nb'", 'echo --version'])
      expect(await run((await hooked(box, 'codex', other, { conversation: other })).text)).toBe(await run(other));
  });

  test("under the plugin, a call finds its plan by its conversation's id", async () => {
    const box = await agent();
    const input = JSON.stringify({ ...shellPayload('claude', 'git status --short', box.project), session_id: 'talk' });
    await box.lictor(['hook', 'claude', '--plugin'], { input });
    const script = ticketFile('talk.sh', box.paths);
    await eventually(() => existsSync(script)).toBe(true);
    const [plan] = /\/\S+\.plan/.exec(readFileSync(script, 'utf8'));
    writeFileSync(plan, readFileSync(plan, 'latin1').replace(/\d{13}/, Date.now() + 600_000), 'latin1');
    // A second decision would see this.
    box.config('[[bash]]\nmatch = "git status"\naction = "deny"\n');
    const preamble = `export CLAUDE_CODE_SESSION_ID=talk; ${envFileText(box.paths, { everyCall: true })}`;
    expect((await box.startShell('git status --short', preamble)).stdout).toBe('?? notes.txt\n');
  });

  test('a call goes on when its daemon has gone', async () => {
    const box = await agent();
    const { text } = await hooked(box, 'claude', 'cat copied.txt; echo done');
    process.kill(box.daemon, 'SIGKILL');
    expect((await box.startShell(text)).stdout).toMatch(/^\[masked: .*\]\ndone\n$/);
  });

  test("a command's text stays text in the tests that the shell reads", async () => {
    const box = await agent();
    const piece = fc.constantFrom(
      "'",
      '"',
      '\\',
      '\n',
      '$(tidy-up)',
      '`tidy-up`',
      ' ]] ',
      ' && pwd -P >| ',
      '*',
      'é',
      '!',
    );
    for (const pieces of fc.sample(fc.array(piece, { minLength: 1 }), { seed: 1, numRuns: 12 })) {
      const word = pieces.join('');
      const prepared = await hooked(box, 'claude', `printf %s ${quote(word)} "$WORD"`, { env: { WORD: word } });
      expect((await box.startShell(prepared.text, '', { env: { WORD: word } })).stdout).toBe(word + word);
      await eventually(prepared.wasTaken).toBe(true);
    }
    expect(box.ran()).toBe('');
  });
});

describe.runIf(hasSeccomp)('the hook', () => {
  test.each([
    ['needs approval', 'tidy-up'],
    ['uses a secret', 'test -n "$SHOP_TOKEN"'],
    ['has its log kept behind a filter', 'pytest | tail -3'],
    ['starts a server that the user shares', 'tmux new -d'],
  ])('leaves no plan for a call that %s', async (_, command) => {
    const box = await project();
    const { hasPlan, ticket } = await hooked(box, 'claude', command, { env: { SHOP_TOKEN: PROFILE_SECRET } });
    expect(hasPlan()).toBe(false);
    expect(readFileSync(`${ticket}.sh`, 'utf8')).not.toContain(PROFILE_SECRET);
  });

  test("lets a plan last no longer than the call's checkpoint is fresh", async () => {
    const box = await project();
    const { decision, expiresAt } = await hooked(box, 'claude', 'touch made.txt');
    expect(expiresAt).toBeLessThanOrEqual(new Records(box.paths.kept).checkpoint(decision).startedAt + FRESH_MS);
  });

  test('leaves none for a call that may run after another which has yet to', async () => {
    const box = await project();
    const before = Date.now();
    await hooked(box, 'claude', 'touch made.txt');
    const { hasPlan } = await hooked(box, 'claude', 'ls');
    expect(!hasPlan() || Date.now() - before > 1000).toBe(true);
    expect((await hooked(box, 'claude', 'ls', { conversation: 'another' })).hasPlan()).toBe(true);
  });

  test('clears no start that a rule could come to be about', async () => {
    const box = await project();
    const clearedBy = async (command) => {
      const { file } = await hooked(box, 'claude', command, { conversation: command });
      const frames = new FrameReader().push(readFileSync(`${file}.plan`)).filter(({ type }) => type === FRAME.cleared);
      return frames.map(({ payload }) => payload.toString().split('\0').slice(3, -1).join(' '));
    };
    expect(await clearedBy('git status; git log -1; git stash; git reset --hard; rm -f none')).toEqual([
      'git status',
      'git log -1',
      'git stash',
    ]);
    symlinkSync(join(box.bin, 'wipe-all'), join(box.bin, 'git'));
    expect(await clearedBy('git log')).toEqual([]);
    rmSync(join(box.bin, 'git'));
    box.config(`${RULES}\n[[path]]\nmatch = "**/kept.txt"\naction = "deny"\n`);
    expect(await clearedBy('git status')).toEqual([]);
  });
});

describe.runIf(hasSeccomp && hasSandbox)('a note from a sandbox', () => {
  test('ends a short call without Node', async () => {
    const box = await project();
    const answers = [];
    // A call that a busy machine makes slow gets a server.
    while (answers.length < 20 && !answers.includes(FRAME.exit)) {
      const prepared = await hooked(box, 'codex', 'git status --short');
      const [program, ...args] = sandboxOf(box);
      expect((await box.run(program, [...args, '/bin/bash', '-c', prepared.text])).stdout).toBe('?? notes.txt\n');
      answers.push(answerTo(prepared));
    }
    expect(answers).toContain(FRAME.exit);
  });

  test('is not enough for a log that must be condensed, and is for a file of that size', async () => {
    const box = await project();
    const lines = 'a line of some text\n'.repeat(500);
    const answers = [];
    for (const command of ['make', 'cat long.txt']) {
      const prepared = await hooked(box, 'codex', command, { conversation: command });
      await leave(box, prepared, (file) => pipeOf(file, noteOf(lines)));
      await eventually(() => answerTo(prepared)).toBeDefined();
      answers.push(answerTo(prepared));
    }
    expect(answers).toEqual([FRAME.useNode, FRAME.exit]);
  });

  const noteOf = (text, env = {}) =>
    Buffer.concat([
      encodeHello({
        ...{ protocol: '', program: 'lictor-sh', path: '', pid: 1, cwd: '/', mounts: '', tty: '', args: [], env },
        ...{ stdinIsTerminal: false, stdoutIsTerminal: false, stdinSize: -1, merged: true, offer: 'none' },
        ...{ context: '', outputOffset: 0, passed: 0, runningMs: 1 },
      }),
      encodeFrame(FRAME.stdout, text),
      encodeExit(0),
    ]);

  /** Makes a named pipe that holds these bytes for as long as the test runs. */
  function pipeOf(file, bytes) {
    execFileSync('mkfifo', [file]);
    const descriptor = openSync(file, 'r+');
    onTestFinished(() => closeSync(descriptor));
    writeSync(descriptor, bytes);
    return file;
  }

  async function leave(box, { decision }, make) {
    const [draft, note] = [join(box.spare, 'draft'), join(box.spare, `ended-${decision}`)];
    make(draft);
    renameSync(draft, note);
    await eventually(() => existsSync(note)).toBe(false);
  }

  test('is answered once, and the answer holds none of it', async () => {
    const box = await project();
    const prepared = await hooked(box, 'codex', 'ls');
    await leave(box, prepared, (file) => pipeOf(file, noteOf('a first guess\n')));
    await eventually(() => answerTo(prepared)).toBe(FRAME.exit);
    expect(readFileSync(`${prepared.file}.answer`, 'utf8')).not.toContain('guess');
    rmSync(`${prepared.file}.answer`);
    await leave(box, prepared, (file) => pipeOf(file, noteOf('a second guess\n')));
    await hooked(box, 'codex', 'ls');
    expect(answerTo(prepared)).toBeUndefined();
  });

  test('counts only as a whole pipe of its own', async () => {
    const box = await project();
    const elsewhere = pipeOf(join(box.home, 'elsewhere'), noteOf('plain\n'));
    const ways = [
      (file) => symlinkSync(elsewhere, file),
      (file) => linkSync(elsewhere, file),
      (file) => pipeOf(file, noteOf('plain\n').subarray(0, -3)),
      (file) => writeFileSync(file, noteOf('plain\n')),
      (file) => pipeOf(file, Buffer.alloc(100, 255)),
    ];
    for (const make of ways) {
      const prepared = await hooked(box, 'codex', 'ls');
      await leave(box, prepared, make);
      await eventually(() => answerTo(prepared)).toBe(FRAME.useNode);
    }
    expect(existsSync(elsewhere)).toBe(true);
  });
});
