#!/usr/bin/env bash
# Usage: tests/readers/make_seeds.sh READER FOLDER
# Fills the folder with good inputs for a fuzzer to start from. Machine code needs none: see instruction_mutator.cpp.
set -euo pipefail
folder=$2
mkdir -p "$folder"

compile() { build/bin/lanewise compile "$@" >/dev/null; }

# npy NAME VERSION HEADER: 64 bytes of data follow.
npy() {
  local length
  length=$(printf '\\x%02x\\x00' "${#3}")
  (($2 == 1)) || length+='\x00\x00'
  printf "\\x93NUMPY\\x0$2\\x00$length%s%064d" "$3" 0 >"$folder/$1"
}

case $1 in
  code_object)
    compile tests/cli/inputs/lanes.s -o "$folder/lanes"
    for backend in own llvm; do
      for kernel in saxpy compact; do
        compile "workloads/$kernel.cl" --set "codegen.backend=$backend" -o "$folder/$kernel-$backend"
      done
    done
    ;;
  configuration)
    cp configs/*.yaml "$folder"
    printf '%s\n' 'extends: small' 'cu: {wave_size: 32, vgprs: 0x100}' 'sim.max_cycles: 1e6' >"$folder/numbers"
    printf '%s\n' 'extends: small' 'l2: &a {ways: 8}' 'vector_l1: {<<: *a}' >"$folder/anchors"
    printf '%s\n' 'extends: small' 'codegen.disable: [shrink]' 'name: "caf\u00e9"' >"$folder/texts"
    ;;
  ir_text)
    for file in tests/filecheck/*.lir; do grep -v '^ *;' "$file" >"$folder/${file##*/}"; done
    for kernel in saxpy bond compact; do compile "workloads/$kernel.cl" --passes simplify -o "$folder/$kernel"; done
    ;;
  npy)
    npy flat 1 "{'descr': '<f4', 'fortran_order': False, 'shape': (16,), }"
    npy columns 2 "{'descr': '>i2', 'fortran_order': True, 'shape': (2, 4, 4), }"
    npy bytes 3 "{'descr': '|u1', 'fortran_order': False, 'shape': (8, 8), }"
    ;;
  workload) cp workloads/*.yaml tests/readers/every_key.yaml "$folder" ;;
esac
