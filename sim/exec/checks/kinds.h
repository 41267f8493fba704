// The kinds of fault that --check looks for, by the names that sim.skip_checks gives them.
#pragma once

#include <array>
#include <initializer_list>
#include <string_view>

#include "isa/types.h"

namespace lanewise::exec {

enum class CheckKind : u8 { Bounds, Freed, Uninitialised, Races, Barriers, Waits, Hazards };

inline constexpr std::array<std::string_view, 7> kCheckNames = {"bounds",   "freed", "uninitialised", "races",
                                                                "barriers", "waits", "hazards"};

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
