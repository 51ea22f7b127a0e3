import { beforeAll, describe, expect, test } from 'vitest';
import { HOST_NAMES } from '../../src/hosts/hosts.ts';
import { ACCIDENTS } from './accidents.ts';
import { canRun, expectUndone, fillProject, makeUndoBox, type UndoBox } from './support.ts';

/** One project serves for all accidents, as each is undone before the next. */
function eachAccident(options, happen, check = () => {}) {
  let box: UndoBox;
  beforeAll(async () => {
    box = await makeUndoBox(options);
    fillProject(box);
    return box.remove;
  });
  for (const [name, accident] of Object.entries(ACCIDENTS)) {
    test.skipIf(!canRun(accident))(name, async () => {
      check(await expectUndone(box, accident, (command) => happen(box, command)), accident);
    });
  }
}

function expectLine(ran, { loses }, stream = 'stderr') {
  const lines = ran[stream].split('\n').filter((line) => line.includes('lictor undo'));
  expect(lines).toEqual(loses ? [expect.stringContaining(loses)] : []);
}

describe('one undo takes back an accident under lictor-sh', () => {
  eachAccident({}, (box, command) => box.sh(['-c', command]), expectLine);
});

describe('one undo takes back an accident with no daemon, no shim and no file watch', () => {
  eachAccident({ daemon: false }, (box, command) => box.sh(['-c', command]), expectLine);
});

/** These join two pipes, so the line follows the output in its own. */
const JOINING_HOSTS = ['codex', 'opencode'];

describe.each(HOST_NAMES)('one undo takes back an accident under the hook for %s', (host) => {
  eachAccident(
    {},
    (box, command) => box.call(host, command),
    (ran, accident) => ran.isWrapped && expectLine(ran, accident, JOINING_HOSTS.includes(host) ? 'stdout' : 'stderr'),
  );
});
