// The annotated listing, and the words for a profile that it shares with other reports.
#pragma once

#include <string>

#include "sim/stats/result.h"

namespace lanewise::report {

// For each kernel: its findings, divergence and registers, then its source lines and its instructions.
std::string annotated_listing(const stats::Result& result);

// "file:line" without the file's folder, or for code without lines "pc 0x1a04".
std::string place_text(const stats::Result& result, const stats::Profile& profile, stats::Place place, u32 instruction);

// "12 VGPRs", "3 SGPRs" or both.
std::string registers_to_shed(const stats::PressureProfile& pressure);

// Tabs become spaces, and characters that would control a terminal become '?'.
std::string printable(std::string_view text);

}  // namespace lanewise::report
