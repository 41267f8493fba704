// Runs `lanewise` in a fresh folder that holds the inputs, and reads what it writes with a parser that is not its own.
#pragma once

#include <gmock/gmock.h>
#include <llvm/Support/JSON.h>

#include "isa/process.h"
#include "isa/resources.h"

namespace lanewise {

inline const std::string kAwkwardName = "=1+\"<script>'";  // Of the kernel in exits.cl.

class Json {
 public:
  explicit Json(llvm::json::Value value) : value_(std::move(value)) {}

  static Json parse(const std::string& text) {
    auto value = llvm::json::parse(text);
    if (!value) throw std::runtime_error(llvm::toString(value.takeError()) + " in " + text.substr(0, 200));
    return Json(std::move(*value));
  }

  Json operator[](const char* key) const {
    const llvm::json::Value* field = value_.getAsObject() != nullptr ? value_.getAsObject()->get(key) : nullptr;
    return Json(field != nullptr ? *field : nullptr);
  }
  std::vector<Json> items() const {
    return std::vector<Json>(value_.getAsArray()->begin(), value_.getAsArray()->end());
  }
  std::string text() const { return value_.getAsString().value_or("").str(); }
  f64 number() const { return value_.getAsNumber().value(); }
  bool is_null() const { return value_.kind() == llvm::json::Value::Null; }

 private:
  llvm::json::Value value_;
};

class Explaining : public testing::Test {
 protected:
  Explaining() {
    for (const char* inputs : {"tests/explaining/inputs", "tests/cli/inputs"})
      std::filesystem::copy(inputs, folder.path());
  }

  // The command must end with `status`.
  ProcessResult lanewise(std::vector<std::string> words, int status = 0) const {
    words.insert(words.begin(), install_root() / "bin/lanewise");
    if (words[1] != "compare") words.insert(words.begin() + 2, "--gpu=small");
    ProcessResult run = run_process({.arguments = words, .folder = folder.path()});
    EXPECT_EQ(run.status, status) << run.errors;
    return run;
  }

  Json json_in(const std::string& name) const { return Json::parse(read_file(folder / name)); }

  void edit(const std::string& name, const std::string& from, const std::string& to) const {
    std::string text = read_file(folder / name);
    write_file(folder / name, text.replace(text.find(from), from.size(), to));
  }

  TemporaryFolder folder;
};

}  // namespace lanewise
