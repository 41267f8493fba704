#!/usr/bin/env bash
# The schemas accept every bundled file, and refuse mistakes.
source "$(dirname "$0")/support.sh"

validate() {
  local schemas=$build/share/lanewise/schemas instances=()
  yq -c . "${@:2}" | split -l 1 - instance.
  for instance in instance.*; do instances+=(-i "$instance"); done
  local status=0
  /usr/bin/python3 -m jsonschema --base-uri "file://$schemas/" "${instances[@]}" "$schemas/$1.json" || status=$?
  rm instance.*
  return $status
}

# refuse SCHEMA TEXT REASON
refuse() {
  local output
  echo "$2" >wrong.yaml
  ! output=$(validate "$1" wrong.yaml 2>&1) || fail "$1 accepts $2"
  grep -qF -- "$3" <<<"$output" || fail "$2 is refused for another reason: $output"
}

"$build/bin/lanewise" config >resolved.yaml
validate configuration "$repository"/configs/*.yaml resolved.yaml
validate experiment "$repository"/configs/experiments/*.yaml "$repository/configs/regressions/default.yaml"
mapfile -t workloads < <(find "$repository/workloads" -name '*.yaml')
validate workload "${workloads[@]}"

refuse configuration 'cu: {wavesize: 32}' "'wavesize' was unexpected"
refuse configuration 'cu.wave_size: 128' 'greater than the maximum'
refuse configuration 'lds.size_bytes: 32 KB' 'does not match'
refuse experiment '{workloads: [bfs], set: {codegen.backend: gcc}}' "'gcc' is not one of"
refuse workload '{source: a.cl, launches: [{kernel: a, global: [1], local: [1], arg: []}]}' "'arg' was unexpected"
