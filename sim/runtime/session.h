// The simulated GPU inside a host program, for the HIP and OpenCL libraries. It takes its configuration from
// `lanewise run`, and gives back the result when the program exits.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <functional>
#include <string>

#include "sim/config/config.h"
#include "sim/runtime/device.h"

namespace lanewise::runtime::session {

// Real GPUs map large pages, and so some programs that work there run a little past the end of a buffer.
inline constexpr u64 kPageBytes = 65536;

// Runs `body`, one thread at a time and apart from the program's floating-point state. Calls may nest. An exception
// from `body` ends the process, with its message.
void enter(llvm::function_ref<void()> body);

// The rest are for use inside `enter`.

const config::Config& config();

// Made at first use. One process of a run may have a device; any number may read the configuration.
Device& device();

// Lets other threads enter while `wait` runs.
void step_aside(llvm::function_ref<void()> wait);

// Prints "lanewise: MESSAGE" on stderr, unless it has before.
void say_once(const std::string& message);

// Gives the report the text of a source that is not a file.
void add_source(const std::string& name, const std::string& text);

// Adds a step that comes before the report, if there is a device. If it throws, the run fails.
void before_report(std::function<void()> step);

}  // namespace lanewise::runtime::session
