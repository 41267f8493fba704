#include "sim/report/json.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "isa/error.h"
#include "sim/config/config.h"
#include "sim/config/text_file.h"
#include "sim/report/profile_fields.h"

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

template <class Sampling, class Visit>
void sampling_fields(Sampling& sampling, Visit& visit) {
  visit("/sampling/estimated", sampling.estimated);
  visit("/sampling/simulated_share", sampling.simulated_share);
}

template <class LeftOut, class Visit>
void left_out_fields(LeftOut& left_out, Visit& visit) {
  visit("/left_out/launches", left_out.launches);
  visit("/left_out/wave_instructions", left_out.wave_instructions);
  visit("/left_out/unmatched", left_out.unmatched);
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

// A profile has too many fields to find each by a pointer, so these go by plain keys.
struct ProfileWriter {
  Json& json;

  void operator()(const char* key, const auto& field) const { json[key] = encode(field); }
  void derived(const char* key, f64 value) const { json[key] = value; }
  void optional(const char* key, const auto& field) const { (*this)(key, field); }

  template <class T>
  static Json encode(const T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      return value;
    } else {
      Json object;
      const ProfileWriter write{object};
      fields(value, write);
      return object;
    }
  }

  template <class T>
  static Json encode(const std::vector<T>& values) {
    Json array = Json::array();
    for (const T& value : values) array.push_back(encode(value));
    return array;
  }

  static Json encode(const std::optional<u32>& value) { return value ? Json(*value) : Json(); }

  static Json encode(const stats::Stalls& stalls) {
    Json object = Json::object();
    for (size_t cause = 0; cause < stats::kStallCauses; ++cause) {
      if (stalls.cycles[cause] > 0)
        object[std::string(stall_name(static_cast<stats::Stall>(cause)))] = stalls.cycles[cause];
    }
    return object;
  }
};

struct ProfileReader {
  const Json& json;

  void operator()(const char* key, auto& field) const { decode(json.at(key), field); }
  void derived(const char* /*key*/, f64 /*value*/) const {}
  // For a field that earlier releases did not write.
  void optional(const char* key, auto& field) const {
    if (json.contains(key)) (*this)(key, field);
  }

  template <class T>
  static void decode(const Json& from, T& value) {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string>) {
      from.get_to(value);
    } else {
      const ProfileReader read{from};
      fields(value, read);
    }
  }

  template <class T>
  static void decode(const Json& from, std::vector<T>& values) {
    for (const Json& element : from) decode(element, values.emplace_back());
  }

  static void decode(const Json& from, std::optional<u32>& value) {
    if (!from.is_null()) from.get_to(value.emplace());
  }

  static void decode(const Json& from, stats::Stalls& stalls) {
    for (size_t cause = 0; cause < stats::kStallCauses; ++cause) {
      stalls.cycles[cause] = from.value(std::string(stall_name(static_cast<stats::Stall>(cause))), Cycles{0});
    }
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
  if (kernel.sampling) sampling_fields(*kernel.sampling, write);
  json["stalls"] = Json::object();
  for (const stats::StallResult& stall : kernel.stalls) json["stalls"][stall.cause] = stall.wave_cycles;
  json["memory"] = Json::object();
  for (const stats::MemoryLevelResult& level : kernel.memory) memory_fields(level, Writer{json["memory"][level.level]});
  json["energy_estimate"] = {{"joules", kernel.estimated_joules()}, {"events", Json::object()}};
  for (const stats::EnergyResult& part : kernel.energy) {
    json["energy_estimate"]["events"][part.event] = {{"count", part.count}, {"joules", part.joules}};
  }
  ProfileWriter{json}("profile", kernel.profile);
  return json;
}

stats::KernelResult read_kernel(const Json& json) {
  stats::KernelResult kernel;
  const Reader read{json};
  static_kernel_fields(kernel, read);
  measured_kernel_fields(kernel, read);
  if (json.contains("sampling")) sampling_fields(kernel.sampling.emplace(), read);
  for (const auto& [cause, cycles] : json.at("stalls").items()) kernel.stalls.push_back({cause, cycles.get<u64>()});
  for (const auto& [name, level] : json.at("memory").items()) {
    kernel.memory.push_back({.level = name});
    memory_fields(kernel.memory.back(), Reader{level});
  }
  for (const auto& [event, part] : json.at("energy_estimate").at("events").items()) {
    kernel.energy.push_back({event, part.at("count").get<u64>(), part.at("joules").get<f64>()});
  }
  if (json.contains("profile")) ProfileReader{json}("profile", kernel.profile);
  return kernel;
}

stats::Result read_result(const Json& json) {
  stats::Result result;
  const Reader read{json};
  if (!json.at("verified").is_null()) read("/verified", result.verified.emplace());
  read("/host/compile_seconds", result.host.compile_seconds);
  measured_result_fields(result, read);
  if (json.contains("sampling")) sampling_fields(result.sampling.emplace(), read);
  if (json.contains("left_out")) left_out_fields(result.left_out.emplace(), read);
  for (const Json& kernel : json.at("kernels")) result.kernels.push_back(read_kernel(kernel));
  if (json.at("host").contains("serial_share")) read("/host/serial_share", result.host.serial_share);
  if (json.contains("partial")) read("/partial", result.partial);
  if (json.contains("sources")) ProfileReader{json}("sources", result.sources);
  if (json.contains("intervals_us")) ProfileReader{json}("intervals_us", result.intervals_us);
  return result;
}

}  // namespace

std::string to_json(const stats::Result& result, const config::Config& config, Fields fields) {
  Json json;
  const Writer write{json};
  write("/schema", std::string(kResultSchema));
  write("/verified", result.verified ? Json(*result.verified) : Json());
  if (fields == Fields::All) write("/partial", result.partial);
  if (fields == Fields::All) measured_result_fields(result, write);
  if (fields == Fields::All) write("/host/serial_share", result.host.serial_share);
  if (result.sampling) sampling_fields(*result.sampling, write);
  if (result.left_out) left_out_fields(*result.left_out, write);
  write("/host/compile_seconds", result.host.compile_seconds);
  json["kernels"] = Json::array();
  for (const stats::KernelResult& kernel : result.kernels) json["kernels"].push_back(kernel_json(kernel, fields));
  if (fields == Fields::All) ProfileWriter{json}("sources", result.sources);
  if (fields == Fields::All) ProfileWriter{json}("intervals_us", result.intervals_us);
  json["config"] = config_json(config);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

std::string to_json(const config::Config& config) {
  return config_json(config).dump(-1, ' ', false, Json::error_handler_t::replace);
}

stats::Result parse_result(std::string_view json, std::string_view name) {
  config::check_json_nesting(json, name);
  try {
    const Json parsed = Json::parse(json);
    const auto schema = parsed.at("schema").get<std::string>();
    if (schema != kResultSchema) bad_input("{}: its schema is {}; this version reads {}", name, schema, kResultSchema);
    stats::Result result = read_result(parsed);
    for (const stats::KernelResult& kernel : result.kernels) {
      if (stats::indices_in_range(kernel.profile, result.sources.size())) continue;
      bad_input("{}: the profile of {} names an instruction or a file that is not there", name, kernel.name);
    }
    return result;
  } catch (const Json::exception& error) {
    bad_input("{}: not the result of a run: {}", name, error.what());
  }
}

std::string json_string(std::string_view text) {
  return Json(std::string(text)).dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace lanewise::report
