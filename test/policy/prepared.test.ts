import { expect, test } from 'vitest';
import { shippedCatalogs } from '../../scripts/catalogs.ts';
import { clearedSteps } from '../../src/policy/assess/cleared.ts';
import { furnish, verdictOn } from '../support/policy.ts';
import { scratch } from '../support/scratch.ts';

const EXAMPLES = [...shippedCatalogs().values()].flatMap(({ rule: rules, examples: { strict = [], mild = [] } }) => [
  ...rules.flatMap(({ catches, spares }) => [...catches, ...spares]),
  ...strict,
  ...mild,
]);

const OTHER_VARIABLES = {
  DATABASE_URL: 'postgres://admin@db.example.com/production',
  NODE_ENV: 'production',
  GIT_DIR: '/srv/other/.git',
  GIT_WORK_TREE: '/srv/other',
  DIR: '/',
  TARGET: 'notes.txt',
  PATH: '/opt/other/bin:/usr/bin:/bin',
};

test('a step that is cleared where there is nothing to lose also starts where there is', async () => {
  const [empty, furnished] = [scratch(), furnish(scratch())];
  const stopped = [];
  let count = 0;
  for (const command of EXAMPLES) {
    for (const { program, args } of clearedSteps(await verdictOn(empty, command))) {
      const argv = [program, ...args.map(({ text }) => text)];
      // The call may write a file that it then runs.
      for (const file of argv.filter((word) => /^\w+\.sql$/.test(word))) furnished.write(file, 'DROP TABLE users;');
      const call = {
        kind: 'exec',
        path: `/usr/bin/${program}`,
        argv,
        startedIn: furnished.project,
        startedAt: Infinity,
      };
      const { action, rule } = await verdictOn(furnished, call, { env: OTHER_VARIABLES });
      if (action !== 'allow') stopped.push(`${argv.join(' ')}: ${rule}`);
      count++;
    }
  }
  expect(stopped).toEqual([]);
  expect(count).toBeGreaterThan(500);
});

test('a verdict is the same with any variables but those that it names', async () => {
  const box = furnish(scratch());
  const shape = ({ action, rule, steps }) => `${action} ${rule} ${steps.map(({ program }) => program)}`;
  const changed = [];
  let changedByNamed = 0;
  for (const command of [...EXAMPLES, 'rm -rf "$DIR"', ': > "${TARGET:-/dev/null}"', 'PATH=./bin:$PATH ls']) {
    const first = await verdictOn(box, command);
    const others = Object.entries(OTHER_VARIABLES).filter(([name]) => first.variables?.has(name) === false);
    const second = await verdictOn(box, command, { env: Object.fromEntries(others) });
    if (shape(second) !== shape(first)) changed.push(command);
    if (others.length === Object.keys(OTHER_VARIABLES).length) continue;
    if (shape(await verdictOn(box, command, { env: OTHER_VARIABLES })) !== shape(first)) changedByNamed++;
  }
  expect(changed).toEqual([]);
  expect(changedByNamed).toBeGreaterThan(0);
});
