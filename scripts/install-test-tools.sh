#!/bin/sh
# Runs before `npm test`, so that a fresh clone needs no earlier step.
set -eu

sh scripts/install-dependencies.sh
# With its install script, lefthook would put a config and a git hook into this repository.
sh scripts/install-dependencies.sh test/differential/tools --ignore-scripts ||
  echo 'The hook managers did not install; the tests that run them will report a skip.' >&2
sh scripts/install-dependencies.sh test/agents ||
  echo 'The agent CLIs did not install; the tests that drive them will report a skip.' >&2
