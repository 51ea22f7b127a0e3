import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { quote } from '../../src/shell/quote.ts';
import { claudeScript, hooked } from '../support/prepared.ts';
import { hasProgram } from '../support/scratch.ts';
import { wrapperBox } from '../support/wrapper.ts';

const ALIASES = 'shopt -s expand_aliases 2>/dev/null';

/** A profile, a command, and how many times the profile is read for it. */
const CASES = {
  both: [
    ['unused() { :; }; export SHOP=open', 'cd sub && printenv SHOP; echo "$SHOP" ~/x', 1],
    ['set -o pipefail', 'sh -c false | cat', 1],
    ['set -o noclobber', 'echo x > sub/a.txt', 1],
    ['umask 027; ulimit -n 99', 'sh -c "umask; ulimit -n; ls /dev/fd"', 1],
    ['HIDDEN=here', 'echo "$(cat sub/a.txt)" $((1 + 2))', 1],
    ['HIDDEN=here', 'for f in sub/*.txt; do [ -f "$f" ] && wc -l < "$f"; done', 1],
    ['HIDDEN=here', "cat <<'E'\nit's HIDDEN\nE", 1],
    ['HIDDEN=here', 'set -e; export NEW=1; show() { printenv NEW; }; show', 1],
    ['', 'env | grep -c "^LICTOR_[EOP]"; true', 1],
    ['trap "" USR1', "sh -c 'kill -USR1 $$; echo alive'", { bash: 1, zsh: 2 }],
    ['cat() { echo own cat; }', 'true && cat sub/a.txt', 2],
    ['cat() { echo own cat; }', '"c"at sub/a.txt', 2],
    ['cat() { echo own cat; }', 'eval cat; type cat', 2],
    ['cat() { echo own cat; }', 'echo "$(cat sub/a.txt)"', 2],
    ['cat() { echo own cat; }', 'if false; then :; else (cat sub/a.txt); fi', 2],
    ['cat() { echo own cat; }', 'echo <(cat sub/a.txt) > /dev/null; name=cat; $name', 2],
    ['cat() { echo own cat; }', 'tac <<E\n$(cat sub/a.txt)\nE', 2],
    ['cat() { echo own cat; }', 'command -v cat', 2],
    [`${ALIASES}; alias cd='echo no'`, 'cd sub', 2],
    [`${ALIASES}; alias cat='cat -n'`, 'cat sub/a.txt', { preamble: 1, login: 2 }],
    [`${ALIASES}; own() { echo own; }; alias cat='cat -n; own'`, 'cat sub/a.txt', 2],
    ['grep() { ARGV0=other command grep -n "$@"; }', 'grep one sub/a.txt', { preamble: 1, login: 2 }],
    ['own() { echo own; }; grep() { own; }', 'grep one sub/a.txt', 2],
    ['', 'grep one sub/a.txt', 1],
    ['HIDDEN=here', 'echo "$HIDDEN"', 2],
    ['HIDDEN=here', 'echo "$(echo ${OTHER:-$HIDDEN})"', 2],
    ['HIDDEN=here', 'export HIDDEN; printenv HIDDEN', 2],
    ['HIDDEN=here', 'cat <<E\n$HIDDEN\nE', 2],
    ['HIDDEN=4', 'echo $((HIDDEN + 1))', 2],
    ['HIDDEN=4', '[[ HIDDEN -eq 4 ]] && echo four', 2],
    ['HIDDEN=2', 'word=abcd; echo "${word:$((0)):HIDDEN}" 2>/dev/null', 2],
    ['HIDDEN=4', 'name=HIDDEN; echo $((name + 1))', 2],
    ['HIDDEN=4', 'echo $(( (1 + (2))\n+ HIDDEN ))', 2],
    ['HIDDEN=here', 'for HIDDEN in other; do true; done', 2],
    ['set -a', 'env | grep -E "^(BASH_FUNC_)?lictor_|^LICTOR_E"; NEW=1; printenv NEW', 2],
    ['', 'echo "[[" $((1 + 2))', 1],
    ['typeset -i count', 'count=1+2; echo $count', 2],
    ['cd sub; cd ..', 'cd - > /dev/null; pwd; cd ..', 2],
    [
      'PATH=/bin:/usr/bin:$PATH; [ -n "$MARK" ] || export MARK=1 PATH=/opt/tool:$PATH',
      'eval :; printenv PATH | cut -d: -f1-3',
      2,
    ],
    ['CDPATH=$PWD/sub', 'cd deep', 2],
    ['trap "echo heard" USR1', 'kill -USR1 $$; true', 2],
    ['command_not_found_handle() { echo own; }; command_not_found_handler() { echo own; }', 'no-such-program', 2],
  ],
  bash: [
    ['shopt -u compat31', "awk '{ print $NF }' sub/a.txt", 1],
    ['trap "echo bye" EXIT', 'cat sub/a.txt', 2],
    ['shopt -s dotglob globstar nullglob', 'echo sub/** none*', 1],
    ['shopt -u globskipdots', 'echo sub/.*', 1],
    ['GLOBIGNORE=sub/a.txt', 'echo sub/*', 2],
    ['HIDDEN=here', 'name=HIDDEN; echo ${!name}', 2],
  ],
  zsh: [
    ['setopt globdots nullglob', 'echo sub/* none*', 1],
    ['setopt warncreateglobal', 'cat sub/a.txt', 1],
    ['setopt rcquotes', "echo 'it''s'", 2],
    ['alias -g UP="| tr a-z A-Z"', 'cat sub/a.txt UP', 2],
    ['chpwd() { echo moved; }', 'cd sub', 2],
    ['HIDDEN=here', 'echo $#HIDDEN', 2],
    ['hash -d shop=/srv', 'echo ~shop', 2],
    ['cat() { echo own cat; }', 'which cat', 2],
  ],
};

/** Only a login shell has these, or can show them to the entry line. */
const LOGIN_CASES = {
  bash: [
    ['set -o posix', 'cat sub/a.txt', 2],
    ['trap "echo failed" ERR', 'sh -c false; true', 2],
    ['echo "echo bye" > ~/.bash_logout', 'exit 3', 2],
  ],
  zsh: [['trap "echo bye" EXIT', 'cat sub/a.txt', 2]],
};

describe.each(['bash', 'zsh'].filter(hasProgram))('in %s', (shell) => {
  test.each(["the host's preamble", 'a login profile'])(
    'a command does what it does without lictor, and %s is read again only if it could tell',
    async (where) => {
      const box = await wrapperBox('shim and daemon', { homeName: "hö me's" });
      box.env.SHELL = `/bin/${shell}`;
      for (const file of ['a.txt', '.hidden', 'deep/b.txt']) box.write(join('sub', file), 'one\n');
      const [readings, folder] = [join(box.tmp, 'readings'), join(box.tmp, 'cwd')];
      const isLogin = where === 'a login profile';
      for (const [profile, command, times] of [
        ...CASES.both,
        ...CASES[shell],
        ...(isLogin ? LOGIN_CASES[shell] : []),
      ]) {
        const text = `printf x >> ${quote(readings)}; ${profile}`;
        const run = async (line) => {
          for (const file of [readings, folder]) box.write(file, '');
          for (const name of ['.bash_profile', '.zprofile']) box.write(join(box.home, name), text);
          const script = isLogin ? ['-lc', line] : ['-c', claudeScript(box, line, text).replace('2>&1', '2>/dev/null')];
          const { status, stdout, stderr } = await box.run(`/bin/${shell}`, script);
          expect.soft(stdout + stderr, command).not.toMatch(/lictor_|not a valid identifier/);
          return {
            command,
            status,
            stdout: stdout.replace(/^.*line \d+: .*\n|^(\(eval\)|zsh):\d+: .*\n/gm, ''),
            folder: readFileSync(folder, 'utf8'),
            readings: readFileSync(readings, 'utf8').length,
          };
        };
        const entered = await hooked(box, isLogin ? 'codex' : 'claude', command);
        expect.soft(await run(entered.text)).toEqual({
          ...(await run(command)),
          readings: times[shell] ?? times[isLogin ? 'login' : 'preamble'] ?? times,
        });
      }
    },
  );
});
