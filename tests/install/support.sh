# What the scripts here share. Each starts in an empty folder, with a cache of its own.
set -euo pipefail
build=$1
repository=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export LANEWISE_CACHE_DIR=$scratch/cache
mkdir "$scratch/work"
cd "$scratch/work"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect PATTERN COMMAND...: the command succeeds, and its output matches.
expect() {
  local output
  output=$("${@:2}" 2>&1) || fail "${*:2}"$'\n'"$output"
  grep -qE -- "$1" <<<"$output" || fail "no \"$1\" from ${*:2}"$'\n'"$output"
}

# A bundled workload, the user's own HIP file and a sweep, from the tree at $1 alone.
use_installed_tree() {
  ! grep -rlF -e "$repository/" -e "$build/" "$1" || fail "those files name the source or the build folder"
  [[ -z $(find "$1" -lname '/*' -o -lname '*..*') ]] || fail "a link leads out of the tree"
  cp "$repository/tests/cli/inputs/scale.hip" mine.hip
  printf 'gpu: small\nworkloads: [saxpy]\nsweep: {cu.wave_size: [32, 64]}\n' >waves.yaml
  expect 'cycles' "$1/bin/lanewise" run saxpy --html report.html
  expect 'cycles' "$1/bin/lanewise" run mine.hip -- hello 0
  expect '2 ok' "$1/bin/lanewise" sweep waves.yaml
}
