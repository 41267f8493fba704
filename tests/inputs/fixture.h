// Runs the `lanewise` executable in a fresh folder that holds saxpy.
#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

#include "isa/process.h"
#include "isa/resources.h"

namespace lanewise {

class InFolder : public testing::Test {
 protected:
  using Words = std::vector<std::string>;

  InFolder() { std::filesystem::copy("workloads/saxpy.cl", folder_.path()); }

  std::filesystem::path path(const std::string& name) const { return folder_ / name; }
  void write(const std::string& name, const std::string& text) const { write_file(path(name), text); }

  // `before` is a program that starts it, with its options.
  ProcessResult lanewise(const Words& words, Words before = {}) const {
    before.push_back(install_root() / "bin/lanewise");
    before.insert(before.end(), words.begin(), words.end());
    return run_process({.arguments = before, .folder = folder_.path()});
  }

  // Of y = 2 * x + y, where the buffers have four elements and `x` describes the first.
  static std::string launch_list(const std::string& x, const std::string& expected = "[2, 4, 6, 8]") {
    return "source: saxpy.cl\nbuffers:\n  x: {" + x + "}\n  y: {type: f32, count: 4}\n" +
           "launches: [{kernel: saxpy, global: [4], local: [4], args: [x, y, 2, 4]}]\n" +
           "expect: {y: {values: " + expected + "}}\n";
  }

  static std::string npy(const std::string& fields, const std::string& data, char version = 1) {
    const std::string header = "{" + fields + ", }\n";
    std::string length = {static_cast<char>(header.size()), static_cast<char>(header.size() >> 8)};
    length.resize(version == 1 ? 2 : 4);
    return std::string("\x93NUMPY") + version + '\0' + length + header + data;
  }

  static std::string repeated(const std::string& text, size_t times) {
    std::string all;
    for (size_t i = 0; i < times; ++i) all += text;
    return all;
  }

  static std::string replaced(std::string text, const std::string& from, const std::string& to) {
    for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
      text.replace(at, from.size(), to);
    }
    return text;
  }

 private:
  TemporaryFolder folder_;
};

}  // namespace lanewise
