#!/usr/bin/env bash
# An installed tree works after it is moved, and another project can link it.
source "$(dirname "$0")/support.sh"

cmake --install "$build" --prefix "$scratch/first" >/dev/null
prefix="$scratch/déjà moved"
mv "$scratch/first" "$prefix"
use_installed_tree "$prefix"
expect 'lanewise sweep FILE' groff -man -Tascii -P-cbou -ww "$prefix/share/man/man1/lanewise.1"
[[ -z $(groff -man -z -ww "$prefix/share/man/man1/lanewise.1" 2>&1) ]] || fail "groff warns about the manual page"

# With Debian's default compiler, not the one that built the library.
CXX=g++ cmake -S "$repository/tests/install/consumer" -B consumer -G Ninja -DCMAKE_PREFIX_PATH="$prefix" >/dev/null
cmake --build consumer
expect '63 squared is 3969' consumer/consumer
