// How much input Lanewise takes. docs/limits.md states each of these.
#pragma once

#include "isa/types.h"

namespace lanewise::limits {

inline constexpr u64 kYamlBytes = u64{4} << 20;
inline constexpr u64 kCsvBytes = u64{64} << 20;
inline constexpr u64 kSourceBytes = u64{1} << 30;  // Device code in any language, code objects included.
inline constexpr u64 kResultBytes = u64{1} << 30;
inline constexpr u64 kNpyBytes = u64{4} << 30;
inline constexpr u64 kNpyHeaderBytes = u64{64} << 10;
inline constexpr u64 kDeviceFileBytes = u64{4} << 20;  // From a terminal, or from a device such as /dev/zero.

inline constexpr u64 kNesting = 32;  // Of YAML and JSON.
inline constexpr u64 kExtendsChain = 32;
inline constexpr u64 kAliasedValues = 100'000;
inline constexpr u64 kSubstitutedValues = 1'000'000;
inline constexpr u64 kParamItems = 16;
inline constexpr u64 kParamBytes = 4096;
inline constexpr u64 kNpyDimensions = 64;
inline constexpr u64 kSweepPoints = 1'000'000;

inline constexpr u64 kBufferBytes = u64{256} << 30;
inline constexpr u64 kGridItems = u64{1} << 48;

inline constexpr u64 kResidentItems = u64{1} << 24;
inline constexpr u64 kCacheSets = u64{1} << 22;
inline constexpr u64 kMachineBytes = u64{32} << 30;  // Of host memory, once every cache and register file is full.

}  // namespace lanewise::limits
