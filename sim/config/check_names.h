// What sim.skip_checks calls the kinds of fault that --check looks for, in the order of exec::CheckKind.
#pragma once

#include <array>
#include <string_view>

namespace lanewise::config {

inline constexpr std::array<std::string_view, 7> kCheckNames = {"bounds",   "freed", "uninitialised", "races",
                                                                "barriers", "waits", "hazards"};

}  // namespace lanewise::config
