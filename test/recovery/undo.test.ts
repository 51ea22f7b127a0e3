import { execFileSync, spawnSync } from 'node:child_process';
import {
  appendFileSync,
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  utimesSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { HOST_NAMES } from '../../src/hosts/hosts.ts';
import { openCheckpoints } from '../../src/recovery/calls/checkpoints.ts';
import { deleteUnneeded } from '../../src/recovery/store/sweep.ts';
import { FORMATS } from '../hosts/formats.ts';
import { eventually } from '../support/wrapper.ts';
import { fillProject, treeOf, UNGUARDED, undoBox } from './support.ts';

async function filled(options) {
  const box = await undoBox(options);
  fillProject(box);
  return box;
}

/** Runs shell text from a script, so that the call names nothing. */
const script = (box, text, options) => box.sh(['-c', `bash ${box.write(join(box.tmp, 'job.sh'), text)}`], options);
const read = (box, path) => readFileSync(join(box.project, path), 'utf8');
const filesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((name) => join(folder, name))
    .filter((path) => lstatSync(path).isFile());
const storedBytes = (box) => filesIn(box.paths.kept).reduce((sum, path) => sum + statSync(path).size, 0);

describe('lictor undo', () => {
  test('shows its plan, asks first, takes single paths, and can itself be undone', async () => {
    const box = await filled();
    const before = treeOf(box.project);
    await script(box, 'rm src/new.ts; echo x > notes.txt; echo y > made.txt; git branch -qD idea');
    const changed = treeOf(box.project);
    const plan = await box.cli(['undo', '--dry-run']);
    expect(plan.stdout).toMatch(
      /restore +the branch idea\n.*remove +made.txt\n +revert +notes.txt\n +restore +src\/new.ts/s,
    );
    expect(await box.lictor(['undo'])).toMatchObject({ status: 1, stderr: expect.stringContaining('--yes') });
    expect(treeOf(box.project)).toEqual(changed);

    expect(await box.cli(['undo', '--yes', '--', 'new.ts'], join(box.project, 'src'))).toMatchObject({ status: 0 });
    expect(treeOf(box.project)).toEqual({ ...changed, 'src/new.ts': before['src/new.ts'] });
    const { id } = await box.json('undo', '--yes');
    expect(treeOf(box.project)).toEqual(before);
    expect((await box.cli(['changes'])).stdout).toMatch(/1 deleted, 1 modified, 1 created, git \(undone\)/);
    expect(await box.cli(['undo', id, '--yes'])).toMatchObject({ status: 0 });
    expect(treeOf(box.project)).toEqual({ ...changed, 'src/new.ts': before['src/new.ts'] });
  });

  test('takes the latest call that lost something, and nothing that came after it', async () => {
    const box = await filled();
    await script(box, 'rm notes.txt');
    await script(box, 'echo "// more" >> src/new.ts; git add src/new.ts; git commit -qm New');
    await box.cli(['undo', '--yes']);
    expect([read(box, 'notes.txt'), read(box, 'src/new.ts')]).toEqual([
      expect.stringContaining('Ring'),
      expect.stringContaining('more'),
    ]);
    expect(box.git('log', '-1', '--format=%s')).toBe('New\n');
  });

  test('leaves alone what has changed since, unless forced, and then keeps it', async () => {
    const box = await filled();
    await script(box, 'echo x > notes.txt; rm src/new.ts .env; mkdir made; echo 1 > made/a');
    for (const path of ['notes.txt', '.env', 'made/mine']) box.write(path, 'later work');
    const { id } = (await box.json('changes'))[0];
    const undone = await box.cli(['undo', '--yes']);
    expect(undone).toMatchObject({
      status: 1,
      stdout: expect.stringMatching(/Left alone:\n +\.env .*\n +notes.txt +it has changed/),
    });
    expect(['notes.txt', '.env', 'made/mine', 'src/new.ts'].map((path) => read(box, path).slice(0, 5))).toEqual([
      'later',
      'later',
      'later',
      'expor',
    ]);
    const forced = await box.json('undo', id, '--yes', '--force');
    expect([forced.left, read(box, 'notes.txt').slice(0, 4), read(box, 'made/mine')]).toEqual([
      [],
      'Ring',
      'later work',
    ]);
    await box.cli(['undo', forced.id, '--yes']);
    expect(read(box, 'notes.txt')).toBe('later work');
  });

  test("does not overwrite a second agent's edits, made while the call ran", async () => {
    const box = await filled();
    box.write('wait.sh', 'rm notes.txt; until [ -e "$TMPDIR/go" ]; do sleep 0.02; done');
    const running = box.call('codex', 'bash wait.sh');
    await eventually(() => existsSync(join(box.project, 'notes.txt'))).toBe(false);
    await box.edit('claude', 'src/app.ts', 'theirs, by a tool', 'two');
    await box.call('claude', 'echo "theirs, by name" > README.md', { conversation: 'two' });
    box.write(join(box.tmp, 'job.sh'), 'echo "theirs, unnamed" > src/new.ts');
    await box.call('claude', `bash ${box.tmp}/job.sh`, { conversation: 'two' });
    box.write(join(box.tmp, 'go'), '');
    const id = /lictor undo (\w+)/.exec((await running).stdout)[1];
    expect(await box.json('undo', id, '--yes')).toMatchObject({
      steps: [{ path: join(box.project, 'notes.txt'), action: 'restore' }],
      left: [{ path: join(box.project, 'src/new.ts'), forcible: true }],
    });
    for (const path of ['src/app.ts', 'README.md', 'src/new.ts']) expect(read(box, path)).toContain('theirs');
  });

  test('is not put off by a later git status, and works when the whole project is gone', async () => {
    const box = await filled();
    for (let index = 0; index < 150; index++) box.write(`many/${index}.txt`, `clean file ${index}`);
    for (const args of ['add many', 'commit -qm Many many', 'gc -q']) box.git(...args.split(' '));
    const before = treeOf(box.project);
    await script(box, 'git reset -q --hard HEAD~1');
    utimesSync(join(box.project, 'README.md'), 1, 1);
    box.git('status');
    expect(await box.cli(['undo', '--yes'])).toMatchObject({ status: 0 });
    expect(treeOf(box.project)).toEqual(before);

    await script(box, 'cd ..; rm -r project');
    expect(existsSync(box.project)).toBe(false);
    const undone = await box.lictor(['undo', '--yes'], { cwd: box.home });
    expect(undone).toMatchObject({ status: 0 });
    expect(treeOf(box.project)).toEqual(before);
  });

  test('says what it cannot take back, and what it did not keep', async () => {
    const box = await filled({ daemon: false, config: `${UNGUARDED}[undo]\nmax_megabytes = 8\n` });
    box.git('init', '-q', '--bare', join(box.tmp, 'remote'));
    truncateSync(box.write('video.mov', ''), 5 * 2 ** 20);
    for (let index = 0; index < 300; index++) box.write(`node_modules/p/${index}.js`, '');
    await box.sh(['-c', 'mv video.mov film.mov; mv node_modules old']);
    expect(await box.cli(['undo', '--yes'])).toMatchObject({
      status: 0,
      stdout: expect.stringMatching(/move back +video.mov/),
    });
    const { stderr } = await script(box, `git push -q ${box.tmp}/remote main; rm -r video.mov node_modules notes.txt`);
    expect(stderr).toContain('all but video.mov');
    const { status, stdout } = await box.cli(['undo', '--yes']);
    expect([status, read(box, 'notes.txt').slice(0, 4)]).toEqual([1, 'Ring']);
    expect(stdout).toMatch(
      /video.mov +no copy was kept, as it is too large.*remakes it: node_modules.*take back what `git push` did/s,
    );
  });

  test('removes thousands of files that a call has only made, straight away or once the daemon has kept them', async () => {
    const box = await undoBox();
    const made = 'mkdir -p made/{1..40} && touch made/{1..40}/{1..75}';
    for (const waits of [false, true]) {
      await script(box, made);
      if (waits) await eventually(() => box.services.use(openCheckpoints).records.openCalls()).toEqual([]);
      expect(await box.cli(['undo', '--yes'])).toMatchObject({
        status: 0,
        stdout: expect.stringContaining('3041 paths'),
      });
      expect(readdirSync(box.project)).toEqual([]);
    }
  });

  test.skipIf(process.getuid() === 0)(
    'gives back the right to read, and writes in folders that are read-only',
    async () => {
      const box = await undoBox({ daemon: false });
      for (const path of ['ro/a', 'closed/b', 'c']) box.write(path, path);
      await box.run('chmod', ['555', 'ro']);
      const before = treeOf(box.project);
      await script(box, 'chmod 0 closed c; chmod u+w ro; rm ro/a; touch ro/new; chmod 555 ro');
      expect([(await box.cli(['undo', '--yes'])).status, treeOf(box.project)]).toEqual([0, before]);
      await box.run('chmod', ['755', 'ro']);
    },
  );

  test('restores no database beside a journal that is newer', async () => {
    const box = await undoBox({ daemon: false });
    box.write('app.db', 'first');
    await box.sh(['-c', 'echo second > app.db']);
    box.write('app.db-wal', 'later rows');
    utimesSync(join(box.project, 'app.db-wal'), new Date(), new Date(Date.now() + 1000));
    expect([(await box.cli(['undo', '--yes'])).status, read(box, 'app.db')]).toEqual([1, 'second\n']);
  });

  test.each([
    'rm -rf .git/objects/*',
    "find . -type f -exec sed -i 's/x/y/g' {} +",
    "find .git/objects -type f -exec sed -i '1s/^/header/' {} +",
  ])("tells of damage to git's objects by %s, and mends it", async (text) => {
    const box = await filled();
    const before = treeOf(box.project);
    expect((await script(box, text)).stderr).toContain("the repository's history");
    expect((await box.cli(['undo', '--yes'])).status).toBe(0);
    expect(treeOf(box.project)).toEqual(before);
  });

  test('brings back the commits that only the reflog held', async () => {
    const box = await filled();
    const commit = box.git('rev-parse', 'idea').trim();
    for (const args of ['branch -qD idea', 'pack-refs --all']) box.git(...args.split(' '));
    await script(box, 'git reflog expire --expire-unreachable=now HEAD; git prune');
    expect(() => box.git('cat-file', '-t', commit)).toThrow();
    await box.cli(['undo', '--yes']);
    expect(box.git('cat-file', '-t', commit)).toBe('commit\n');
  });

  test('goes on to the accident before, when run again', async () => {
    const box = await filled({ daemon: false });
    const before = treeOf(box.project);
    for (const name of ['notes.txt', 'src/new.ts']) await script(box, `rm ${name}`);
    for (let count = 0; count < 2; count++) await box.cli(['undo', '--yes']);
    expect(treeOf(box.project)).toEqual(before);
  });

  test('does not go back to a branch without its index', async () => {
    const box = await filled({ daemon: false });
    await script(box, 'git checkout -q idea');
    box.git('commit', '-qam', 'Later');
    expect((await box.cli(['undo', '--yes'])).stdout).toContain('its index has changed again since');
    expect(box.git('branch', '--show-current')).toBe('idea\n');
  });

  test('brings back a large backup or model, whose name a build might have given it', async () => {
    const box = await undoBox({ daemon: false });
    for (const name of ['shop.bak', 'teapot.obj']) truncateSync(box.write(name, name), 2 * 2 ** 20);
    for (let index = 0; index < 210; index++) box.write(`test-results/${index}.csv`, `${index}`);
    const before = treeOf(box.project);
    await script(box, 'rm -r shop.bak teapot.obj test-results');
    await box.cli(['undo', '--yes']);
    expect(treeOf(box.project)).toEqual(before);
  });

  test('never writes through a link that has taken the place of a folder', async () => {
    const box = await filled();
    await script(box, 'rm src/deep/util.ts');
    box.write(join(box.home, 'elsewhere/keep'), '');
    await box.run('sh', ['-c', 'rmdir src/deep; ln -s ~/elsewhere src/deep']);
    expect(await box.cli(['undo', '--yes', '--force'])).toMatchObject({ status: 1 });
    expect(readdirSync(join(box.home, 'elsewhere'))).toEqual(['keep']);
  });

  test('says so where there is nothing to undo', async () => {
    const box = await undoBox({ daemon: false });
    expect(await box.cli(['undo'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no call has changed files'),
    });
    expect(await box.cli(['undo', '../version'])).toMatchObject({
      status: 1,
      stderr: expect.stringContaining('no changes are kept'),
    });
    expect(await box.cli(['undo', 'a', 'b'])).toMatchObject({ status: 2 });
  });
});

describe('a checkpoint', () => {
  async function expectUndone(box, text, cwd, whole = box.home) {
    const treeNow = () => Object.entries(treeOf(whole)).filter(([path]) => !path.startsWith('.local'));
    const before = treeNow();
    expect(await box.sh(['-c', text], { cwd })).toMatchObject({ status: 0 });
    expect(treeNow()).not.toEqual(before);
    const [{ id }] = JSON.parse((await box.cli(['changes', '--json'], cwd)).stdout);
    const undone = await box.cli(['undo', id, '--yes'], cwd);
    expect(undone, `${text}\n${undone.stdout}${undone.stderr}`).toMatchObject({ status: 0 });
    expect(treeNow()).toEqual(before);
  }

  test('covers a folder with no repository, and the paths that a call names outside it', async () => {
    const box = await undoBox({ daemon: false });
    box.write('a/b.txt', 'b');
    for (const path of ['Documents/tax/2025.pdf', 'todo.txt']) box.write(join(box.home, path), path);
    await expectUndone(
      box,
      'rm -r a ~/Documents/tax; echo x > ~/todo.txt; mkdir -p ~/new/deep; git init -q; git add .',
    );
    await expectUndone(box, 'rm todo.txt', box.home);
  });

  test('covers a linked worktree, a submodule, and another repository that the call works in', async () => {
    const box = await filled({ daemon: false });
    const [linked, other] = [join(box.home, 'linked'), join(box.home, 'other')];
    box.git('clone', '-q', '.', other);
    box.git('worktree', 'add', '-q', linked, 'idea');
    box.git('-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', other, 'module');
    for (const folder of [linked, other, 'module']) box.write(join(folder, 'README.md'), 'Edited, and only here.');
    await expectUndone(box, 'git reset -q --hard HEAD~1; git stash clear; rm -r src', linked);
    await expectUndone(box, 'git reset -q --hard HEAD~1; git branch extra', join(box.project, 'module'));
    await expectUndone(box, 'git submodule -q deinit -f module; rm -rf .git/modules');
    await expectUndone(box, 'git -C ../other reset -q --hard HEAD~1');
    await expectUndone(box, 'git worktree remove --force ../linked');
  });

  test.each([2, 4])(
    'copies no clean file, runs no filter, and leaves .git as it is, with an index of version %i',
    async (version) => {
      const box = await undoBox({ daemon: false });
      box.write('.gitattributes', '*.up filter=upper\n*.bat text eol=crlf\n');
      box.git('init', '-q');
      box.git('config', 'filter.upper.clean', `touch ${box.tmp}/filtered; tr a-z A-Z`);
      for (let index = 0; index < 150; index++) box.write(`many/${index}.txt`, `${index} `.repeat(10_000));
      box.write('many/a.up', 'lower case');
      box.write('many/a.bat', 'one\r\ntwo\r\n');
      box.write('many/hidden.txt', 'committed');
      for (const args of ['add .', 'commit -qm Many', 'update-index --assume-unchanged many/hidden.txt'])
        box.git(...args.split(' '));
      box.write('many/hidden.txt', 'different');
      box.git('update-index', '--index-version', String(version));
      box.git('commit', '-q', '--allow-empty', '-m', 'Again');
      rmSync(join(box.tmp, 'filtered'));
      const stamps = () => filesIn(join(box.project, '.git')).map((path) => [path, statSync(path).ctimeMs]);
      const before = stamps();
      await box.sh(['-c', 'touch made']);
      expect([stamps(), existsSync(join(box.tmp, 'filtered'))]).toEqual([before, false]);
      expect(storedBytes(box)).toBeLessThan(500_000);
      await expectUndone(box, 'rm -rf many .git');
    },
  );

  test('is not taken for a call that only reads, nor with undo turned off', async () => {
    const box = await filled();
    await box.call('claude', 'git status && cat notes.txt 2>/dev/null | wc -l');
    box.config(`${UNGUARDED}[undo]\nenabled = false\n`);
    await box.call('claude', 'rm notes.txt');
    expect(existsSync(box.paths.kept)).toBe(false);
  });

  test.each(HOST_NAMES)("covers the edit tool of %s, and tells its work from the user's", async (host) => {
    const box = await undoBox();
    box.write('notes.txt', 'The only copy.');
    await box.edit(host, 'notes.txt', 'Replaced');
    await box.edit(host, 'deep/new.txt', 'Made');
    appendFileSync(join(box.project, 'deep/new.txt'), ' and edited by hand');
    const [second, first] = await box.json('changes');
    expect(await box.cli(['undo', first.id, '--yes'])).toMatchObject({ status: 0 });
    expect(await box.cli(['undo', second.id, '--yes'])).toMatchObject({ status: 1 });
    expect([read(box, 'notes.txt'), read(box, 'deep/new.txt')]).toEqual(['The only copy.', 'Made and edited by hand']);
  });

  test('waits for edits that a host has put to the hook together', async () => {
    const box = await undoBox();
    for (const name of ['a', 'b']) box.write(name, `The only ${name}.`);
    for (const name of ['a', 'b'])
      await box.hook('gemini', { ...FORMATS.gemini.write(name, 'x', box.project), session_id: 'one' });
    for (const name of ['a', 'b']) box.write(name, 'x');
    for (const { id } of await box.json('changes')) await box.cli(['undo', id, '--yes']);
    expect([read(box, 'a'), read(box, 'b')]).toEqual(['The only a.', 'The only b.']);
  });

  test("sees what the daemon's watches cannot tell: a flood, a write through another link, a folder swapped", async () => {
    const box = await filled();
    await box.run('ln', ['notes.txt', join(box.tmp, 'other-name')]);
    await script(box, 'touch first');
    const floods = 'for i in $(seq 10000); do echo >> a; echo >> b; done; rm src/deep/util.ts';
    const swap = 'mv src old; mkdir -p src/deep; echo 1 > src/deep/util.ts';
    for (const text of [
      'echo x > "$TMPDIR/other-name"',
      floods,
      swap,
      'ln run.sh second; echo more >> second',
      'echo 2 > src/deep/util.ts; mv odd src/odd',
    ]) {
      await expectUndone(box, `bash ${box.write(join(box.tmp, 'job.sh'), text)}`, box.project, box.project);
      await script(box, text);
    }
  });
});

describe('the line about lost work', () => {
  test('is not given for a compiled program, or a clean file whose line endings git changes', async () => {
    const box = await undoBox();
    box.write('.gitattributes', '*.bat text eol=crlf\n');
    box.commit();
    box.git('branch', 'old');
    for (const name of ['a.bat', 'b.bat']) box.write(name, `echo ${name}\r\n`);
    for (const args of ['add -A', 'commit -qm More']) box.git(...args.split(' '));
    box.write('server', readFileSync('/bin/sh'), 0o755);
    for (const text of ['rm server', 'rm a.bat', 'git checkout -q old', 'git checkout -q main']) {
      expect(await script(box, text), text).toMatchObject({ status: 0, stderr: '' });
    }
    box.write('b.bat', 'echo edited\r\n');
    expect((await script(box, 'rm b.bat')).stderr).toContain('b.bat (deleted)');
  });

  test('is not given for a formatter, a commit, a stash, a switch of branch, a build or committed files', async () => {
    const box = await filled();
    for (const text of [
      "sed -i 's/ = /=/; s/;$//' src/app.ts src/new.ts; git add src/app.ts",
      'mkdir -p dist; echo one > dist/a.js; echo a > debug.log',
      'rm -r dist debug.log src/cart.ts',
      'git worktree add -q ../wt idea',
      'git worktree remove ../wt',
      'git stash -qu',
      'git checkout -q idea',
      'git checkout -q main; git stash pop -q',
      'git stash -qu; echo More > a.txt; git stash -qu',
      'git stash pop -q stash@{1}',
      'git add -A; git commit -qm All; git gc -q; git branch -m idea notion',
      'git branch merged; git update-ref refs/remotes/origin/old HEAD; git pack-refs --all; git branch loose',
      'git branch -qd merged loose; git update-ref -d refs/remotes/origin/old',
    ]) {
      expect(await script(box, text), text).toMatchObject({ status: 0, stderr: '' });
    }
  });

  test.each([
    ['cursor', { hook_event_name: 'postToolUse', conversation_id: 'one', tool_input: { command: 'bash job.sh' } }],
    ['gemini', { hook_event_name: 'AfterTool', session_id: 'one', tool_input: { command: 'bash job.sh 2>&1' } }],
    ['copilot', { sessionId: 'one', toolName: 'bash', toolArgs: { command: 'bash job.sh' } }],
    ['hermes', { session_id: 'one', command: 'bash job.sh' }],
    ['antigravity', { conversationId: 'one' }],
  ])('reaches %s, whose word that the call is over keeps a later edit out of it', async (host, payload) => {
    const box = await undoBox();
    box.write('notes.txt', 'The only copy.');
    box.write('job.sh', 'rm notes.txt');
    await box.call(host, host === 'gemini' ? 'bash job.sh 2>&1' : 'bash job.sh');
    const { stdout } = await box.lictor(['hook', host, '--ended'], { input: JSON.stringify(payload) });
    box.write('mine.txt', 'Later.');
    const told = host === 'antigravity' ? (await box.call(host, 'touch next', { run: false })).reply : stdout;
    expect(told).toMatch(/notes.txt \(deleted\).*lictor undo/);
    await box.cli(['undo', '--yes']);
    expect([read(box, 'notes.txt'), read(box, 'mine.txt')]).toEqual(['The only copy.', 'Later.']);
  });
});

describe.runIf(spawnSync('bwrap', ['--ro-bind', '/', '/', 'true']).status === 0)('in a sandbox', () => {
  test.each([true, false])(
    'a call ends with its line, and a later edit is no part of it; daemon %s',
    async (daemon) => {
      const box = await filled();
      if (!daemon) {
        await box.lictor(['stop']);
        box.env.LICTOR_DAEMON = 'off';
      }
      const writable = [box.project, box.tmp].flatMap((path) => ['--bind', path, path]);
      // A sandbox hides a file by mounting a device over it.
      const mounts = [
        '--ro-bind',
        '/',
        '/',
        '--dev',
        '/dev',
        ...writable,
        '--ro-bind',
        '/dev/null',
        join(box.project, '.env'),
      ];
      const store = box.services.use(openCheckpoints);
      for (const name of ['src/new.ts', 'notes.txt']) {
        box.write('job.sh', `rm ${name}`);
        const { command } = await box.call('codex', 'sh job.sh', { run: false });
        const { stdout } = await box.run('bwrap', [...mounts, 'bash', '-c', command]);
        expect(stdout).toContain(`copy: ${name} (deleted). If`);
      }
      // The daemon has heard of the second call's end, and so has its record before anybody asks.
      expect(store.records.ids()).toHaveLength(daemon ? 2 : 1);
      box.write('mine.txt', 'Later.');
      expect((await box.json('undo', '--yes')).steps).toEqual([
        { path: join(box.project, 'notes.txt'), action: 'restore' },
      ]);
    },
  );
});

describe('lictor changes', () => {
  test('lists calls and changes, and shows diffs with no secret and no control character', async () => {
    const box = await filled();
    await script(
      box,
      'cat .env >> notes.txt; rm -r odd; echo PORT=1 > .env.local; chmod 700 run.sh; printf "a\\0" > src/new.ts',
    );
    const [call] = await box.json('changes');
    expect(call).toMatchObject({ counts: { created: 1, modified: 3 }, project: box.project });
    const { changes } = await box.json('changes', call.id);
    expect(changes).toContainEqual({
      path: join(box.project, 'odd/-dash'),
      change: 'deleted',
      kind: 'file',
      kept: true,
      lost: true,
      git: false,
    });
    const { stdout } = await box.cli(['changes', '--diff']);
    expect(stdout).toMatch(/mode +run.sh +755 to 700/);
    expect(stdout).toContain(
      '--- a/notes.txt\n+++ b/notes.txt\n@@ -1,2 +1,3 @@\n Ring the supplier on Monday.\n Then order more paper.\n+STRIPE',
    );
    expect(stdout).toMatch(/it may hold secrets.*odd\/\\x1b\[31m.*a binary file/s);
    for (const text of ['91827364', '\x1b']) expect(stdout).not.toContain(text);
  });
});

test("a call's id is completed", async () => {
  const box = await undoBox({ daemon: false });
  await box.sh(['-c', 'touch made']);
  const [{ id }] = await box.json('changes');
  const offer = `source <(lictor completions bash); COMP_WORDS=(lictor undo ${id[0]}); COMP_CWORD=2; _lictor; echo $COMPREPLY`;
  expect((await box.run('bash', ['-c', offer])).stdout).toBe(`${id}\n`);
});

describe('the store', () => {
  test('is owner-only, holds an unchanged database once, and goes with lictor purge', async () => {
    const box = await filled();
    execFileSync('sh', ['-c', 'head -c 8000000 /dev/urandom > big.db'], { cwd: box.project });
    for (let call = 0; call < 20; call++) await box.sh(['-c', `touch big.db; echo ${call} > count`]);
    expect(storedBytes(box)).toBeLessThan(9_000_000);
    const all = readdirSync(box.paths.kept, { recursive: true }).map((name) => join(box.paths.kept, name));
    expect([box.paths.kept, ...all].filter((path) => statSync(path).mode & 0o077)).toEqual([]);

    expect((await box.cli(['purge', '--older-than', '1d'])).stdout).not.toContain('undo');
    expect((await box.cli(['purge'])).stdout).toContain('kept to undo 20 calls');
    expect(storedBytes(box)).toBeLessThan(1000);
    // The daemon must not go on believing that the store has what it had.
    const before = treeOf(box.project);
    await script(box, 'rm -r big.db src');
    await box.cli(['undo', '--yes']);
    expect(treeOf(box.project)).toEqual(before);
  });

  test('forgets the oldest calls past its size, and all past their time', async () => {
    const box = await undoBox({ daemon: false });
    for (let call = 0; call < 5; call++) await box.sh(['-c', `head -c 1000000 /dev/urandom > data; echo ${call}`]);
    const store = box.services.use(openCheckpoints);
    store.open();
    await deleteUnneeded(store, { keepMs: 60_000_000, maxBytes: 4_000_000 }, 0);
    expect((await box.json('changes')).map(({ command }) => command.at(-1))).toEqual(['4', '3']);
    expect(await box.cli(['undo', '--yes'])).toMatchObject({ status: 0 });
    await deleteUnneeded(store, { keepMs: 0.001, maxBytes: 4_000_000 }, 0);
    expect([await box.json('changes'), storedBytes(box) < 1000]).toEqual([[], true]);
  });

  test('keeps a file that it knows by a blob, after git has dropped the blob', async () => {
    const box = await undoBox({ daemon: false });
    box.git('init', '-q');
    for (let index = 0; index < 150; index++) box.write(`many/${index}.txt`, `staged once ${index}`);
    await box.run('sh', ['-c', 'sleep 0.05; git add many']);
    await box.sh(['-c', 'git rm -rq --cached many; git prune']);
    const store = box.services.use(openCheckpoints);
    store.open();
    for (const id of store.records.ids()) store.records.remove(id);
    await deleteUnneeded(store, { keepMs: 60_000_000, maxBytes: 2 ** 30 }, 0);
    expect(filesIn(join(box.paths.kept, 'git/objects'))).toEqual([]);
    await box.sh(['-c', 'rm -r many']);
    expect(await box.cli(['undo', '--yes'])).toMatchObject({ status: 0 });
    expect(read(box, 'many/7.txt')).toBe('staged once 7');
  });
});
