// The kinds of fault that --check looks for. Their names are in sim/config/check_names.h.
#pragma once

#include <initializer_list>

#include "isa/types.h"

namespace lanewise::exec {

enum class CheckKind : u8 { Bounds, Freed, Uninitialised, Races, Barriers, Waits, Hazards };

class CheckKinds {
 public:
  constexpr CheckKinds() = default;
  constexpr CheckKinds(std::initializer_list<CheckKind> kinds) {
    for (const CheckKind kind : kinds) add(kind);
  }

  constexpr void add(CheckKind kind) { bits_ |= 1U << static_cast<u32>(kind); }
  constexpr bool has(CheckKind kind) const { return (bits_ >> static_cast<u32>(kind) & 1) != 0; }
  bool operator==(const CheckKinds&) const = default;

 private:
  u32 bits_ = 0;
};

}  // namespace lanewise::exec
