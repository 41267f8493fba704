#!/usr/bin/env bash
# The package names what it needs, and its files work.
source "$(dirname "$0")/support.sh"

cpack --config "$build/CPackConfig.cmake" -B "$scratch/package" >/dev/null
package=("$scratch"/package/lanewise_*.deb)
for needed in clang-19 lld-19 rocm-device-libs libamdhip64-dev libllvm19 libsystemc; do
  expect "(^|, )$needed( |,|\$)" dpkg-deb --field "${package[0]}" Depends
done
dpkg-deb --extract "${package[0]}" "$scratch/root"
[[ -z $(find "$scratch/root/usr/lib" -maxdepth 1 -name 'libamdhip64*') ]] || fail "it would shadow AMD's library"
use_installed_tree "$scratch/root/usr"
