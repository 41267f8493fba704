// Device printf. A kernel appends records to a buffer, and the host formats them when the kernel has ended.
#pragma once

#include <span>
#include <string>

#include "isa/types.h"

namespace lanewise::runtime {

inline constexpr u32 kPrintfBufferBytes = 16 << 20;

void reset_printf_buffer(std::span<u8> buffer);

// A HIP format and then its arguments, as hostcall sends them.
std::string format_printf_message(std::span<const u8> message);

// `formats` are the code object's. Throws if a record is damaged, or if the buffer may have been too small.
std::string format_printf_buffer(std::span<const u8> buffer, std::span<const std::string> formats);

// The message of an assertion that failed in the launch, or nothing.
std::string failed_assertion(std::span<const u8> buffer, std::span<const std::string> formats);

}  // namespace lanewise::runtime
