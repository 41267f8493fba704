#include "sim/experiment/workload.h"

#include <llvm/Support/Program.h>

#include <algorithm>
#include <map>

#include "isa/input_limits.h"
#include "sim/config/bundled.h"
#include "sim/config/names.h"

namespace lanewise::experiment {
namespace {

namespace fs = std::filesystem;
using yaml::Node;

constexpr std::string_view kParamsPrefix = "params.";

class Params {
 public:
  explicit Params(const Node* defaults) {
    if (!defaults) return;
    for (const Node& value : defaults->entries()) values_[value.key] = {checked(value)};
  }

  void set(const Node& setting) {
    if (!setting.key.starts_with(kParamsPrefix)) setting.fail("expected params.NAME");
    find(setting.key.substr(kParamsPrefix.size()), setting) = {checked(setting), true};
  }

  // Replaces each value that is $NAME, where $$ stands for a dollar sign.
  void substitute(const std::vector<Node*>& entries) {
    std::vector<Node*> uses;
    for (Node* entry : entries) find_uses(*entry, uses);
    u64 values = 0;
    for (const Node* use : uses) {
      values += yaml::weight(find(use->scalar, *use).value) - 1;
      if (values <= limits::kSubstitutedValues) continue;
      use->fail("parameters expand to more than {} values", limits::kSubstitutedValues);
    }
    for (Node* use : uses) replace(*use, find(use->scalar, *use));
  }

 private:
  struct Param {
    Node value;
    bool is_overridden = false;
  };

  static Node checked(const Node& value) {
    const auto plain = [](const Node& node) {
      return node.children.empty() && node.scalar.size() <= limits::kParamBytes;
    };
    const bool short_list = value.kind == Node::Kind::List && value.children.size() <= limits::kParamItems;
    if (plain(value) || (short_list && std::ranges::all_of(value.children, plain))) return value;
    value.fail("a parameter is a short value, or a list of up to {} of them", limits::kParamItems);
  }

  // It takes the first dollar sign off every value that has one.
  static void find_uses(Node& node, std::vector<Node*>& uses) {
    for (Node& child : node.children) find_uses(child, uses);
    if (!node.scalar.starts_with('$')) return;
    node.scalar.erase(0, 1);
    if (!node.scalar.starts_with('$')) uses.push_back(&node);
  }

  // A default keeps the place of its use. An override brings its own, which a path in it is relative to.
  static void replace(Node& use, const Param& param) {
    const Node& value = param.value;
    use.kind = value.kind;
    use.scalar = value.scalar;
    use.children = value.children;
    if (!param.is_overridden || value.kind != Node::Kind::Scalar) return;
    use.line = value.line;
    use.file = value.file;
    use.path = value.path;
  }

  Param& find(const std::string& name, const Node& user) {
    if (const auto found = values_.find(name); found != values_.end()) return found->second;
    std::vector<std::string> names;
    for (const auto& [known, param] : values_) names.push_back(known);
    user.fail("no parameter \"{}\"; {}", name, config::suggest(name, names));
  }

  std::map<std::string, Param> values_;
};

Node with_params(Node root, std::span<const Node> settings) {
  Params params(root.find("params"));
  for (const Node& setting : settings) params.set(setting);
  std::vector<Node*> entries;
  for (Node& entry : root.children) {
    if (entry.key != "params" && entry.key != "description") entries.push_back(&entry);
  }
  params.substitute(entries);
  return root;
}

// Empty if `name` has a slash, or is not there.
fs::path find_on_path(const std::string& name) {
  if (name.empty() || name.find('/') != std::string::npos) return {};
  const auto found = llvm::sys::findProgramByName(name);
  return found ? *found : "";
}

fs::path find_program(const Node& name) {
  std::error_code missing;
  const bool is_beside = fs::exists(fs::path(*name.file).parent_path() / name.text(), missing);
  const fs::path installed = is_beside ? "" : find_on_path(name.text());
  return installed.empty() ? name.existing_path() : installed;
}

runtime::Program read_program(const Node& root) {
  runtime::Program program{.file = find_program(root.at("program"))};
  if (const Node* args = root.find("args")) {
    for (const Node& arg : args->items()) program.args.push_back(arg.text());
  }
  return program;
}

// A bundled workload's name wins over a file of that name, which "./name" selects. PATH comes last.
fs::path find_target(const std::string& target) {
  if (fs::path bundled = config::bundled_file("workloads", target); !bundled.empty()) return bundled;
  std::error_code missing;
  if (fs::is_directory(target, missing)) bad_input("{}: is a folder; name a workload file or a program", target);
  if (fs::exists(target, missing)) return target;
  if (fs::path installed = find_on_path(target); !installed.empty()) return installed;
  if (target.find_first_of("./") != std::string::npos) bad_input("{}: no such file", target);
  bad_input("no workload or file \"{}\"; {}", target, config::suggest(target, config::bundled_names("workloads")));
}

Workload program_workload(const fs::path& file, std::span<const std::string> params) {
  for (const char* device_only : {".cl", ".ll", ".bc", ".s", ".hsaco", ".co", ".lir"}) {
    if (file.extension() != device_only) continue;
    bad_input("{}: has no host code; name it as the \"source\" of a launch list, and run that", file.string());
  }
  if (!params.empty()) bad_input("--set {}: only a workload file has parameters", params[0]);
  return {.name = file.filename(), .job = runtime::Program{.file = file}};
}

}  // namespace

Workload read_workload(const Node& root, std::span<const std::string> params) {
  std::vector<Node> settings;
  for (const std::string& param : params) settings.push_back(yaml::parse_setting(param));
  return read_workload_with(root, settings);
}

Workload read_workload_with(const Node& root, std::span<const Node> params) {
  const std::string name = fs::path(*root.file).stem();
  if (root.find("program")) {
    root.allow_keys({"description", "params", "program", "args"});
    return {.name = name, .job = read_program(with_params(root, params)), .checks_itself = true};
  }
  root.allow_keys({"description", "params", "program", "source", "build_options", "buffers", "launches", "expect"});
  if (!root.find("source")) root.fail("a workload needs \"program\", or \"source\" and \"launches\"");
  return {.name = name, .job = read_launch_list(with_params(root, params))};
}

Workload find_workload(const std::string& target, std::span<const std::string> params,
                       std::span<const std::string> program_args) {
  const fs::path file = find_target(target);
  Workload workload =
      config::has_yaml_extension(file) ? read_workload(yaml::read_file(file), params) : program_workload(file, params);
  if (auto* program = std::get_if<runtime::Program>(&workload.job)) {
    program->args.insert(program->args.end(), program_args.begin(), program_args.end());
  } else if (!program_args.empty()) {
    bad_input("{}: a launch list takes no program arguments; use --set params.NAME=VALUE", target);
  }
  return workload;
}

Settings split_settings(std::span<const std::string> settings) {
  Settings split;
  for (const std::string& setting : settings) {
    (setting.starts_with(kParamsPrefix) ? split.params : split.config).push_back(setting);
  }
  return split;
}

}  // namespace lanewise::experiment
