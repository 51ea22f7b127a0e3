import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { PACKAGE_ROOT } from '../src/root.ts';
import { driver, installHooks, type Setting } from './calls/hosts.ts';
import { PROFILES, type Profile, writeProfile } from './calls/profile.ts';
import { Side } from './calls/side.ts';
import { type Bench, type Benchmark, median, type Place } from './harness.ts';
import { inPlace } from './place.ts';

// The whole call as a user waits for it, under the real agents: with lictor, and with a hook that does nothing.
// LICTOR_BENCH_ONLY is a pattern that picks settings by name, such as 'Codex, sandbox, bash'.

const HOSTS = { claude: 'Claude Code', codex: 'Codex' } as const;
const SHELLS = ['/bin/bash', '/bin/zsh'];
const SHORT_CALLS = [
  { name: '`git status`', text: 'git status', prints: 'notes.txt' },
  { name: 'a script that edits a file', text: 'sh edit.sh', prints: 'edited' },
  { name: 'a pipeline with a substitution', text: 'echo "$(git log -1 --format=%s)" | grep -n art', prints: 'Start' },
  // In a sandbox this needs Node, for the gate's question.
  { name: '`rm`', text: 'touch made.txt && rm made.txt && echo gone', prints: 'gone' },
];
const LONG_LOG = { name: 'a long log', text: 'sh build.sh', prints: 'lictor get|module 1 of' };

type Command = typeof LONG_LOG;

const WARM_UP_ROUNDS = 1;
const FEWEST_ROUNDS = 5;
/** For each of the 16 settings, so that with the agents' starts all take about 6 minutes. */
const SHORT_CALLS_MS = 16_000;
const LONG_LOG_MS = 3000;
/** What a side still does after its call, such as writing its logs, must not slow the other side's. */
const PAUSE_MS = 15;

export const benchmark: Benchmark = (bench) =>
  inPlace(async (idle) => {
    const { place } = bench;
    const only = new RegExp(process.env.LICTOR_BENCH_ONLY ?? '');
    for (const each of [place, idle]) fillProject(each);
    execFileSync(place.lictor, ['start'], { env: place.env });
    for (const host of ['claude', 'codex'] as const) {
      if (!driver.hasAgent(host)) throw new Error(`${HOSTS[host]} is missing: run scripts/install-test-tools.sh`);
      installHooks(place, host, true);
      installHooks(idle, host, false);
      for (const sandbox of [false, true]) {
        for (const shell of SHELLS.filter((path) => existsSync(path))) {
          for (const profile of PROFILES) {
            const name = [HOSTS[host], sandbox ? 'sandbox' : 'no sandbox', basename(shell), profile].join(', ');
            if (only.test(name)) await compare(bench, idle, name, { host, sandbox, shell }, profile);
          }
        }
      }
    }
  });

/** A repository of lictor's own sources, with uncommitted work and a secret to mask. */
function fillProject({ project, env }: Place): void {
  const git = (...args: string[]): unknown => execFileSync('git', args, { cwd: project, env });
  cpSync(join(PACKAGE_ROOT, 'src'), join(project, 'src'), { recursive: true });
  writeFileSync(join(project, '.gitignore'), '.env\n');
  writeFileSync(join(project, 'edit.sh'), 'date +%s%N >> src/root.ts\necho edited\n');
  writeFileSync(join(project, 'build.sh'), "seq -f 'compiled module %g of 3000' 3000\necho 'error: no cart'\nexit 1\n");
  git('add', '.');
  git('-c', 'user.name=Bench', '-c', 'user.email=bench@example.com', 'commit', '--quiet', '--message', 'Start');
  writeFileSync(join(project, 'notes.txt'), 'Work that is not committed.\n');
  writeFileSync(join(project, '.env'), 'SHOP_API_TOKEN=q7Rk2mVx9LpT4wZs8NcB3hYd\n');
}

async function compare(bench: Bench, idle: Place, name: string, setting: Setting, profile: Profile): Promise<void> {
  const places = [bench.place, idle];
  for (const { home } of places) writeProfile(home, profile);
  const sides = places.map((place) => new Side(place, setting));
  try {
    await Promise.all(sides.map(({ ready }) => ready));
    await checkSetting(sides, setting);
    const runs = await takeTurns(sides, SHORT_CALLS, SHORT_CALLS_MS);
    // Last, as whole logs in its conversation would slow every later call of the side without lictor.
    runs.push(...(await takeTurns(sides, [LONG_LOG], LONG_LOG_MS)));
    for (const { command, times } of runs) {
      const [value = Number.NaN, without = Number.NaN] = times.map(median);
      const against = { name: 'a hook that does nothing', value: without };
      const atMost = setting.sandbox ? 1.35 : 1.15;
      bench.report({ name: `${name}: ${command.name}`, value, unit: 'ms', against, atMost });
    }
  } finally {
    await Promise.all(sides.map((side) => side.end()));
  }
}

/** A figure would mean nothing if the call ran unwrapped, or in another shell or sandbox than its name says. */
async function checkSetting(sides: readonly Side[], { shell, sandbox }: Setting): Promise<void> {
  const probe = 'test -w "$HOME" && h=open || h=closed; echo "wrapped=$LICTOR_ENTERED home=$h $0"';
  for (const [index, side] of sides.entries()) {
    const { result } = await side.call(probe);
    const wanted = `wrapped=${index === 0 ? 1 : ''} home=${sandbox ? 'closed' : 'open'} \\S*${basename(shell)}`;
    if (!new RegExp(wanted).test(result)) throw new Error(`expected ${wanted}, and the model was told: ${result}`);
  }
}

async function takeTurns(
  sides: readonly Side[],
  commands: readonly Command[],
  forMs: number,
): Promise<{ command: Command; times: number[][] }[]> {
  const runs = commands.map((command) => ({ command, times: sides.map((): number[] => []) }));
  const end = performance.now() + forMs;
  for (let round = -WARM_UP_ROUNDS; round < FEWEST_ROUNDS || performance.now() < end; round++) {
    for (const { command, times } of runs) {
      for (const [index, side] of sides.entries()) {
        await sleep(PAUSE_MS);
        const { ms, result } = await side.call(command.text);
        if (!new RegExp(command.prints).test(result)) throw new Error(`${command.text} gave: ${result}`);
        if (round >= 0) times[index]?.push(ms);
      }
    }
  }
  return runs;
}
