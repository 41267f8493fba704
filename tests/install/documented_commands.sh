#!/usr/bin/env bash
# Runs the commands that the README and the tutorial show.
source "$(dirname "$0")/support.sh"
PATH=$build/bin:$PATH
export LANEWISE_CACHE_DIR=$build/cache
ln -s "$repository/configs" "$repository/workloads" .

for page in README.md docs/tutorial.md; do
  # .ci/run itself calls those that start with scripts/.
  sed -n '/^```sh$/,/^```$/{/^```/d;/^scripts\//d;p}' "$repository/$page" >commands
  grep -q '^lanewise ' commands || fail "$page shows no command"
  bash -ex commands </dev/null >output 2>&1 || fail "$page: $(tail -n 20 output)"
done
