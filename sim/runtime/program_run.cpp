#include "sim/runtime/program_run.h"

#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "isa/error.h"
#include "isa/input_file.h"
#include "isa/input_limits.h"
#include "isa/interrupt.h"
#include "isa/process.h"
#include "isa/resources.h"
#include "sim/runtime/cache.h"
#include "sim/runtime/dependencies.h"
#include "sim/runtime/device.h"
#include "sim/runtime/fat_binary.h"
#include "sim/runtime/hip_libraries.h"
#include "sim/runtime/hip_source.h"
#include "sim/runtime/run_folder.h"

namespace lanewise::runtime {
namespace {

namespace fs = std::filesystem;

Product build(const fs::path& hipcc, const fs::path& source, u32 wave_size, bool progress) {
  const TemporaryFolder folder;
  const fs::path executable = folder / "program", dependencies = folder / "dependencies";
  const fs::path argument = source.string().find_first_of("-@") == 0 ? "." / source : source;
  if (progress && isatty(STDERR_FILENO)) std::fprintf(stderr, "building %s\n", source.filename().c_str());
  const ProcessResult built = run_process({.arguments = {hipcc, "-O2", fmt::format("--wave-size={}", wave_size), "-MD",
                                                         "-MF", dependencies, "-o", executable, argument}});
  if (!built.succeeded()) {
    bad_input("{}: cannot build it:\n{}", source.string(), built.errors.substr(0, built.errors.rfind('\n')));
  }
  std::fputs(built.errors.c_str(), stderr);
  return {.bytes = read_file(executable), .inputs = read_dependencies(dependencies)};
}

// The key leaves out the backend and the model, which the executable finds in the runtime library when it starts.
std::string cached_build(const fs::path& source, u32 wave_size, bool progress) {
  const fs::path hipcc = install_root() / "bin/lanewise-hipcc";
  Digest key;
  key.add(hipcc.string()).add(read_file(hipcc)).add(std::to_string(wave_size));
  key.add(source.string()).add(fs::absolute(source).string()).add(read_limited(source, limits::kSourceBytes));
  return cached(key, [&] { return build(hipcc, source, wave_size, progress); });
}

void write_executable(const fs::path& source, const fs::path& executable, u32 wave_size, bool progress) {
  std::string bytes = cached_build(source, isa::kMaxWaveSize, progress);
  if (wave_size != isa::kMaxWaveSize && depends_on_wave_size(bytes)) bytes = cached_build(source, wave_size, progress);
  write_file(executable, bytes);
  fs::permissions(executable, fs::perms::owner_all);
}

// ICD loaders take their drivers from the files in one folder. Khronos's also adds those of a second variable.
void select_opencl_driver(Command& command, const fs::path& folder) {
  write_file(folder / "lanewise.icd", (install_root() / "lib/liblanewise_opencl.so").string() + '\n');
  command.environment["OCL_ICD_VENDORS"] = folder / "";
  if (std::getenv("OCL_ICD_FILENAMES") != nullptr) command.environment["OCL_ICD_FILENAMES"] = "";
}

void say(const Program& program, std::string_view what) {
  std::fputs(fmt::format("lanewise: {}: {}\n", program.file.string(), what).c_str(), stderr);
}

ProgramRun outcome(const Program& program, const ProcessResult& process, const RunFolder& folder) {
  ProgramRun run{.status = process.status, .exit_status = process.succeeded() ? 0 : 1};
  if (const std::optional<int> failure = folder.failure_status()) {
    run.exit_status = *failure;
    if (folder.claimed()) run.result = folder.result();
  } else if (process.signal != 0) {
    say(program,
        fmt::format("the host program was ended by signal {} ({})", process.signal, strsignal(process.signal)));
  } else if (run.result = folder.result(); run.result) {
    return run;
  } else if (folder.claimed()) {
    say(program, "it ended without calling exit or returning from main, so there is no result");
    run.exit_status = 1;
  } else {
    // A program of ours that fails this early has most likely refused its arguments, and said so.
    const bool built_by_us = is_hip_source(program.file);
    if (process.succeeded() || !built_by_us) {
      say(program,
          fmt::format("it ended with status {} and made no call to Lanewise's HIP library or its OpenCL driver",
                      process.status));
    }
    run.exit_status = process.succeeded() || process.status == 2 ? 2 : 1;
  }
  return run;
}

// However the program then ended, it may have done so early.
ProgramRun interrupted_outcome(const Program& program, const RunFolder& folder, const config::Config& config,
                               const RunOptions& options) {
  folder.await_claimant();
  ProgramRun run{.status = kInterruptedStatus, .exit_status = kInterruptedStatus};
  run.result = folder.claimed() ? folder.result() : Device(config, options).result();
  if (run.result) run.result->partial = true;
  if (!run.result) say(program, "it was interrupted, and ended without a result");
  return run;
}

}  // namespace

ProgramRun run_program(const Program& program, const config::Config& config, const RunOptions& options) {
  const TemporaryFolder temporary;
  Command command{.arguments = {fs::absolute(program.file)},
                  .environment = {{RunFolder::kVariable, temporary.path()}},
                  .capture = false};
  if (is_hip_source(program.file)) {
    command.arguments[0] = temporary / "bin" / program.file.stem();
    write_executable(program.file, command.arguments[0], config.machine.cu.wave_size, options.progress);
  }
  command.arguments.insert(command.arguments.end(), program.args.begin(), program.args.end());
  select_opencl_driver(command, temporary / "vendors");
  const HipLibraries libraries(temporary / "lib");
  libraries.select(command);

  const RunFolder folder(temporary.path());
  folder.write_request(config, options);
  std::fflush(nullptr);
  defer_interrupts(folder.interrupt_marker());
  const ProcessResult process = run_process(command);
  return is_interrupted() ? interrupted_outcome(program, folder, config, options) : outcome(program, process, folder);
}

}  // namespace lanewise::runtime
