import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { AS_ON_MACOS } from '../support/macos.ts';
import { furnish } from '../support/policy.ts';
import { hasSeccomp, wrapperBox } from '../support/wrapper.ts';

// Whatever passes here deletes only a scratch project's files, and pushes only to a folder beside it.

/** Both programs run the lines of `$STEPS`, which the hook cannot read. */
const IN_SHELL = '#!/bin/sh\n. "$STEPS"\n';
const IN_NODE = `#!/usr/bin/env node
const line = require('fs').readFileSync(process.env.STEPS, 'utf8').trim();
const options = { stdio: 'inherit', shell: process.argv[2] === 'shell' };
const [program, ...args] = options.shell ? [line] : line.split(' ');
process.exitCode = require('child_process').spawnSync(program, args, options).status ?? 1;\n`;

const TOOLS = {
  'a shell script on PATH': 'tool',
  'a package in node_modules': 'node_modules/.bin/packaged',
  'such a package, through a shell': 'node_modules/.bin/packaged shell',
  "a tool that the project's script starts": 'sh -c "tool; true"',
};

const PROJECTS = {
  'a script of the project': './own.sh',
  'a Node script of the project': 'node own.js',
  "the project's script that is linked into node_modules": 'node_modules/.bin/linked',
  'a test runner': 'node_modules/.bin/mocha',
  "a test runner's worker": 'node_modules/.bin/jest',
  make: 'make -s -f "$STEPS.mk"',
  'a tool whose arguments name it': 'tool rm -rf src',
  'a tool whose settings in the project name it': 'echo "{\\"*\\": \\"rm -rf src\\"}" > .toolrc && tool',
  'a hook manager, where it is not git': 'node_modules/.bin/lint-staged',
  'a commit hook': 'git -c core.hooksPath=hooks commit -q --allow-empty -m x',
  'git rebase -x': 'git rebase -q --autostash --root -x ". $STEPS"',
  'a git alias': 'git steps',
};

describe.each(hasSeccomp ? ['seccomp', 'path'] : ['path'])('behind the %s gate', (gate) => {
  async function project(steps) {
    const box = furnish(await wrapperBox('shim and daemon', { flags: gate === 'path' ? AS_ON_MACOS : [] }));
    box.env.STEPS = box.write(join(box.tmp, 'steps'), `${steps}\n`);
    box.write(`${box.env.STEPS}.mk`, `all:\n\t${steps}\n`);
    box.write(join(box.bin, 'tool'), IN_SHELL, 0o755);
    for (const path of ['own.sh', 'hooks/pre-commit']) box.write(path, IN_SHELL, 0o755);
    for (const path of ['own.js', 'node_modules/jest/worker.js']) box.write(path, IN_NODE, 0o755);
    for (const name of ['packaged', 'mocha', 'lint-staged']) box.write(`node_modules/.bin/${name}`, IN_NODE, 0o755);
    box.write(
      'node_modules/.bin/jest',
      "#!/usr/bin/env node\nrequire('child_process').fork('node_modules/jest/worker.js');\n",
      0o755,
    );
    await box.run('ln', ['-s', '../../own.js', 'node_modules/.bin/linked']);
    box.write('src/untracked.ts', 'export {};\n');
    box.git('config', 'alias.steps', `!${steps}`);
    box.git('config', 'alias.wipe', 'reset --hard');
    for (const key of ['name', 'email']) box.git('config', `user.${key}`, 'test@example.com');
    const run = async (command, ...options) => (await box.sh([...options, '-c', box.unseen(command)])).stderr;
    return { box, run, hasWork: () => existsSync(join(box.project, 'src/app.ts')) };
  }

  test.for(Object.entries(TOOLS))('a deletion is the own step of %s', async ([, command]) => {
    const { run, hasWork } = await project('rm -rf src');
    expect(await run(command)).toMatch(/^lictor: this call destroyed work .*lictor undo[^\n]*\n$/);
    expect(hasWork()).toBe(false);
  });

  test.for(Object.entries(PROJECTS))('a deletion is stopped where it is started by %s', async ([, command]) => {
    const { run, hasWork } = await project('rm -rf src');
    expect(await run(command)).toContain('files.only-copy');
    expect(hasWork()).toBe(true);
  });

  test('a supervised program does not vouch for the commands that it runs', async () => {
    const { box, hasWork } = await project('rm -rf src');
    for (const args of [[], ['shell']]) {
      expect((await box.sh(['--supervise', 'node_modules/.bin/packaged', ...args])).stderr).toContain(
        'files.only-copy',
      );
    }
    expect(hasWork()).toBe(true);
  });

  test.for([
    ['a denied program', 'wipe-all x', 'It wipes everything.'],
    ["a program that the user's rule asks about", 'tidy-up x', 'It tidies things away.'],
    ['a forced push', 'git push --force ../remote.git main', 'git.force-push'],
  ])("%s is stopped as a tool's step too, with no advice to run it alone", async ([, steps, reason]) => {
    const { box, run } = await project(steps);
    const said = await run('tool');
    expect(said).toContain(reason);
    expect(said).not.toMatch(/directly|Instead:/);
    expect(box.ran()).toBe('');
  });

  test("a script's step may be run directly, unless variables point it at another repository", async () => {
    const { run } = await project('git reset --hard');
    expect(await run('./own.sh')).toContain('run that command directly');
    for (const variable of ['GIT_DIR', 'GIT_COMMON_DIR'])
      expect(await run(`${variable}=.git ./own.sh`)).toContain('do not run it by itself');
  });

  // git finds itself in a folder that it puts first on PATH.
  test.runIf(gate === 'seccomp')("an alias for one of git's commands is the project's step", async () => {
    const { box, run } = await project(':');
    expect(await run('git wipe')).toContain('git.reset-hard');
    expect(readFileSync(join(box.project, 'src/app.ts'), 'utf8')).toContain('changed');
  });
});
