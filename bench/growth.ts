import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { writeAtomically } from '../src/base/files.ts';
import { pathsOf } from '../src/base/paths.ts';
import { userConfigPath } from '../src/config/sources.ts';
import { shellPayload } from '../src/hosts/hosts.ts';
import { type Bench, type Benchmark, median, type Place, type Program, peakMemory, timePrograms } from './harness.ts';

const FILES = 100_000;
const FILES_PER_FOLDER = 100;
const DELETED = 100;
const ROUNDS = 9;
const HOOK_RUNS = 300;
const MOST_OF_PLAIN = 3;
const MOST_GROWTH = 12;
const MOST_OF_IDLE = 2;
const LARGE_CALL_BYTES = 4_000_000;
const SMALL = 1000;
const LARGE = 10_000;

/** Calls that grow with a count. Each is only ever text for the hook. */
const CALLS: Readonly<Record<string, (count: number) => string>> = {
  'function definitions': (count) => lines(count, (index) => `f${index}() { echo ${index}; }`),
  assignments: (count) => lines(count, (index) => `v${index}=${index}`),
  'assignments joined by &&': (count) => lines(count, (index) => `v${index}=${index}`, ' && '),
  'overwrites of files': (count) => lines(count / 2, (index) => `date > pairs/${count}/${index}.txt`),
};

/** How the cost of deciding grows with a repository and with a call. */
export const benchmark: Benchmark = async (bench) => {
  execFileSync(bench.place.lictor, ['start'], { env: bench.place.env });
  for (const count of [SMALL, LARGE]) addPairs(bench.place, count);
  timeXargs(bench);
  for (const [name, call] of Object.entries(CALLS)) measureCall(bench, name, call);
  await timeBesideLargeCall(bench);
  timeScript(bench);
};

function lines(count: number, line: (index: number) => string, separator: string = '\n'): string {
  return Array.from({ length: count }, (_, index) => line(index)).join(separator);
}

function write({ project }: Place, path: string, content: string): void {
  mkdirSync(dirname(join(project, path)), { recursive: true });
  writeFileSync(join(project, path), content);
}

function git({ project, env }: Place, ...args: string[]): void {
  const settings = ['user.name=bench', 'user.email=bench@example.com', 'gc.auto=0'].flatMap((each) => ['-c', each]);
  execFileSync('git', [...settings, ...args], { cwd: project, env, stdio: 'ignore' });
}

/** Committed files, each beside one that git ignores. */
function addPairs(place: Place, count: number): void {
  write(place, '.gitignore', '*.note\n');
  for (let index = 0; index < count; index++) {
    for (const ending of ['txt', 'note']) write(place, `pairs/${count}/${index}.${ending}`, 'content\n');
  }
  write(
    place,
    `list-${count}`,
    lines(count, (index) => `pairs/${count}/${index}.txt`),
  );
  git(place, 'add', '.');
  git(place, 'commit', '-m', 'Add pairs');
}

/** The median time of a command that deletes committed files, which the shell `restorer` puts back after each round. */
function timeDeletion(place: Place, shell: string, command: string, restorer: string = 'bash'): number {
  const times: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = performance.now();
    const { status, stderr } = spawnSync(shell, ['-c', command], { cwd: place.project, env: place.env });
    times.push(performance.now() - start);
    if (status !== 0) throw new Error(`${command} exited with ${status}: ${stderr}`);
    execFileSync(restorer, ['-c', 'git checkout --quiet .'], { cwd: place.project, env: place.env });
  }
  return median(times);
}

function timeXargs({ place, report }: Bench): void {
  // The script hides its list from the hook, so that it is the run-time gate that weighs the files.
  write(place, 'sweep.sh', 'xargs rm < "list-$(cat size)"\n');
  git(place, 'add', '.');
  git(place, 'commit', '-m', 'Add a script');
  const timeOf = (count: number): number => {
    write(place, 'size', String(count));
    return timeDeletion(place, place.lictorSh, 'sh sweep.sh');
  };
  const against = { name: 'a tenth of them', value: timeOf(SMALL) };
  const name = `\`xargs rm\` of ${LARGE} committed files beside as many ignored`;
  report({ name, value: timeOf(LARGE), unit: 'ms', against, atMost: MOST_GROWTH });
  rmSync(join(place.project, 'size'));
}

function hook(place: Place, command: string): Program {
  // With an id, the second run would be taken for a repeat of the first and not be decided.
  const input = JSON.stringify({ ...shellPayload('claude', command, place.project), tool_use_id: undefined });
  return { argv: [place.lictor, 'hook', 'claude'], input };
}

/** Each is decided in a process of its own, as the daemon has it done for a large call, so that memory can be measured. */
function measureCall({ place, report }: Bench, name: string, call: (count: number) => string): void {
  const alone = (count: number): Program => ({ ...hook(place, call(count)), env: { LICTOR_DAEMON: 'off' } });
  const [small, large] = [alone(SMALL), alone(LARGE)];
  const reply = execFileSync(place.lictor, large.argv.slice(1), {
    env: place.env,
    input: large.input,
    maxBuffer: Infinity,
  });
  if (!reply.includes('"allow"')) throw new Error(`many ${name} were not approved: ${reply.subarray(0, 500)}`);
  const times = timePrograms(place, { small, large }, ROUNDS);
  const tenth = 'a tenth of them';
  report({
    name: `Many ${name}`,
    value: times.large,
    unit: 'ms',
    against: { name: tenth, value: times.small },
    atMost: MOST_GROWTH,
  });
  const against = { name: tenth, value: peakMemory(place, small) };
  report({ name: `Many ${name}, memory`, value: peakMemory(place, large), unit: 'MB', against, atMost: MOST_GROWTH });
}

async function timeBesideLargeCall({ place, report }: Bench): Promise<void> {
  const small = hook(place, 'git status --short && ls -la src | head -20');
  const definition = (index: number): string => `function_${index}() { echo ${'word '.repeat(36)}; }`;
  const large = hook(place, lines(LARGE_CALL_BYTES / definition(LARGE).length, definition));
  const file = join(place.home, 'large-call.json');
  const stop = join(place.home, 'stop');
  writeFileSync(file, large.input ?? '');
  const idle = timePrograms(place, { small }, HOOK_RUNS).small;
  const loop = 'echo; until [ -e "$2" ]; do "$0" hook claude < "$1" > /dev/null; done';
  const other = spawn('sh', ['-c', loop, place.lictor, file, stop], { env: place.env, cwd: place.project });
  await once(other.stdout, 'data');
  const busy = timePrograms(place, { small }, 10 * HOOK_RUNS).small;
  writeFileSync(stop, '');
  await once(other, 'exit');
  const against = { name: 'idle', value: idle };
  report({ name: "A hook beside another agent's 4 MB calls", value: busy, unit: 'ms', against, atMost: MOST_OF_IDLE });
}

function timeScript({ place, report }: Bench): void {
  const pathOf = (index: number): string => `tree/${Math.floor(index / FILES_PER_FOLDER)}/${index}.txt`;
  for (let index = 0; index < FILES; index++) write(place, pathOf(index), `${index % FILES_PER_FOLDER}\n`);
  write(place, 'prune.sh', `set -e\n${lines(DELETED, (index) => `rm ${pathOf((index * FILES) / DELETED)}`)}\n`);
  git(place, 'add', '.');
  git(place, 'commit', '-m', 'Add a tree');
  const against = { name: 'bash', value: timeDeletion(place, 'bash', 'sh prune.sh') };
  const value = timeDeletion(place, place.lictorSh, 'sh prune.sh');
  const afterACall = timeDeletion(place, place.lictorSh, 'sh prune.sh', place.lictorSh);
  writeAtomically(userConfigPath(pathsOf(place.env)), '[undo]\nenabled = false\n');
  const gateAlone = timeDeletion(place, place.lictorSh, 'sh prune.sh');
  report({
    name: `A script's ${DELETED} \`rm\` among ${FILES} files`,
    value,
    unit: 'ms',
    against,
    atMost: MOST_OF_PLAIN,
  });
  const name = 'The same where the `git checkout` before it went through lictor too';
  report({ name, value: afterACall, unit: 'ms', against, atMost: MOST_OF_PLAIN });
  report({ name: 'The same with undo off', value: gateAlone, unit: 'ms', against, atMost: MOST_OF_PLAIN });
}
