#include "sim/report/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "isa/error.h"
#include "sim/config/config.h"

namespace lanewise::report {
namespace {

using Json = nlohmann::ordered_json;

// Each field is named once, here, for both writing and reading. A name is a JSON pointer.
template <class Kernel, class Visit>
void static_kernel_fields(Kernel& kernel, Visit& visit) {
  visit("/name", kernel.name);
  visit("/symbol", kernel.symbol);
  visit("/location", kernel.location);
  visit("/registers/vgprs", kernel.registers.vgprs);
  visit("/registers/sgprs", kernel.registers.sgprs);
  visit("/registers/peak_live_vgprs", kernel.registers.peak_live_vgprs);
  visit("/registers/vgpr_spills", kernel.registers.vgpr_spills);
  visit("/registers/sgpr_spills", kernel.registers.sgpr_spills);
  visit("/registers/scratch_bytes", kernel.registers.scratch_bytes);
  visit("/registers/lds_bytes", kernel.registers.lds_bytes);
  visit("/registers/waves_per_simd", kernel.registers.waves_per_simd);
  visit("/registers/limiter", kernel.registers.limiter);
  visit("/mode/setregs", kernel.mode.setregs);
}

template <class Kernel, class Visit>
void measured_kernel_fields(Kernel& kernel, Visit& visit) {
  visit("/mode/setregs_executed", kernel.mode.setregs_executed);
  visit("/launches", kernel.launches);
  visit("/groups", kernel.groups);
  visit("/waves", kernel.waves);
  visit("/cycles", kernel.cycles);
  visit("/wave_cycles", kernel.wave_cycles);
  visit("/wave_instructions", kernel.wave_instructions);
  visit("/lane_instructions", kernel.lane_instructions);
  visit("/divergence/simd_efficiency", kernel.divergence.simd_efficiency);
  visit("/divergence/vector_instructions", kernel.divergence.vector_instructions);
  visit("/divergence/branches", kernel.divergence.branches);
  visit("/divergence/divergent_branches", kernel.divergence.divergent_branches);
  visit("/datapath/skipped_passes", kernel.datapath.skipped_passes);
  visit("/datapath/conflict_cycles", kernel.datapath.conflict_cycles);
  visit("/datapath/cached_lane_reads", kernel.datapath.cached_lane_reads);
}

template <class Level, class Visit>
void memory_fields(Level& level, Visit&& visit) {
  visit("/accesses", level.accesses);
  visit("/hits", level.hits);
  visit("/bytes", level.bytes);
}

template <class Result, class Visit>
void measured_result_fields(Result& result, Visit& visit) {
  visit("/timed", result.timed);
  visit("/total/cycles", result.total.cycles);
  visit("/total/wave_instructions", result.total.wave_instructions);
  visit("/total/energy_estimate/joules", result.total.estimated_joules);
  visit("/host/simulation_seconds", result.host.simulation_seconds);
  visit("/host/simd_target", result.host.simd_target);
  visit("/host/threads", result.host.threads);
}

struct Writer {
  Json& json;

  template <class T>
  void operator()(const std::string& pointer, const T& field) const {
    json[Json::json_pointer(pointer)] = field;
  }
};

struct Reader {
  const Json& json;

  template <class T>
  void operator()(const std::string& pointer, T& field) const {
    field = json.at(Json::json_pointer(pointer)).get<T>();
  }
};

Json config_json(config::Config config) {
  Json json;
  const config::KeyTable table = config::key_table(config);
  for (const config::Key& key : table.keys()) {
    std::string pointer = "/" + key.name;
    std::ranges::replace(pointer, '.', '/');
    std::visit([&](const auto& value) { Writer{json}(pointer, value); }, key.get());
  }
  return json;
}

Json kernel_json(const stats::KernelResult& kernel, Fields fields) {
  Json json;
  const Writer write{json};
  static_kernel_fields(kernel, write);
  if (fields == Fields::Static) return json;
  measured_kernel_fields(kernel, write);
  json["stalls"] = Json::object();
  for (const stats::StallResult& stall : kernel.stalls) json["stalls"][stall.cause] = stall.wave_cycles;
  json["memory"] = Json::object();
  for (const stats::MemoryLevelResult& level : kernel.memory) memory_fields(level, Writer{json["memory"][level.level]});
  json["energy_estimate"] = {{"joules", kernel.estimated_joules()}, {"events", Json::object()}};
  for (const stats::EnergyResult& part : kernel.energy) {
    json["energy_estimate"]["events"][part.event] = {{"count", part.count}, {"joules", part.joules}};
  }
  return json;
}

stats::KernelResult read_kernel(const Json& json) {
  stats::KernelResult kernel;
  const Reader read{json};
  static_kernel_fields(kernel, read);
  measured_kernel_fields(kernel, read);
  for (const auto& [cause, cycles] : json.at("stalls").items()) kernel.stalls.push_back({cause, cycles.get<u64>()});
  for (const auto& [name, level] : json.at("memory").items()) {
    kernel.memory.push_back({.level = name});
    memory_fields(kernel.memory.back(), Reader{level});
  }
  for (const auto& [event, part] : json.at("energy_estimate").at("events").items()) {
    kernel.energy.push_back({event, part.at("count").get<u64>(), part.at("joules").get<f64>()});
  }
  return kernel;
}

stats::Result read_result(const Json& json) {
  stats::Result result;
  const Reader read{json};
  if (!json.at("verified").is_null()) read("/verified", result.verified.emplace());
  read("/host/compile_seconds", result.host.compile_seconds);
  measured_result_fields(result, read);
  for (const Json& kernel : json.at("kernels")) result.kernels.push_back(read_kernel(kernel));
  return result;
}

}  // namespace

std::string to_json(const stats::Result& result, const config::Config& config, Fields fields) {
  Json json;
  const Writer write{json};
  write("/schema", std::string(kResultSchema));
  write("/verified", result.verified ? Json(*result.verified) : Json());
  if (fields == Fields::All) measured_result_fields(result, write);
  write("/host/compile_seconds", result.host.compile_seconds);
  json["kernels"] = Json::array();
  for (const stats::KernelResult& kernel : result.kernels) json["kernels"].push_back(kernel_json(kernel, fields));
  json["config"] = config_json(config);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

stats::Result parse_result(std::string_view json, std::string_view name) {
  try {
    const Json parsed = Json::parse(json);
    const auto schema = parsed.at("schema").get<std::string>();
    if (schema != kResultSchema) bad_input("{}: its schema is {}; this version reads {}", name, schema, kResultSchema);
    return read_result(parsed);
  } catch (const Json::exception& error) {
    bad_input("{}: not the result of a run: {}", name, error.what());
  }
}

}  // namespace lanewise::report
