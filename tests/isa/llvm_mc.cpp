#include "tests/isa/llvm_mc.h"

#include <fmt/core.h>

#include <sstream>

#include "isa/decode.h"
#include "isa/error.h"
#include "isa/process.h"

namespace lanewise::isa {
namespace {

McLine read_line(const std::string& line, size_t comment) {
  const size_t begin = line.find_first_not_of(" \t");
  McLine result = {line.substr(begin, line.find_last_not_of(' ', comment - 1) + 1 - begin)};
  for (size_t at = line.find("0x", comment); at != std::string::npos; at = line.find("0x", at + 1)) {
    result.bytes.push_back(std::stoi(line.substr(at, 4), nullptr, 16));
  }
  return result;
}

struct McOutput {
  std::vector<McLine> accepted;
  std::string errors;
};

McOutput run_mc(const std::string& action, const std::vector<std::string>& lines) {
  std::string input;
  for (const std::string& line : lines) input += line + '\n';
  const ProcessResult process = run_process(
      {.arguments = {"llvm-mc-19", "-triple=amdgcn", "-mcpu=gfx942", "-show-encoding", action}, .input = input});
  McOutput result = {.errors = process.errors};
  std::istringstream output(process.output);
  for (std::string line; std::getline(output, line);) {
    const size_t comment = line.find("; encoding:");
    if (comment != std::string::npos) result.accepted.push_back(read_line(line, comment));
  }
  return result;
}

std::vector<McLine> line_by_line(const std::string& action, const std::vector<std::string>& lines) {
  const McOutput output = run_mc(action, lines);
  std::vector<McLine> results(lines.size());
  const std::string place = "<stdin>:";
  std::istringstream errors(output.errors);
  for (std::string line; std::getline(errors, line);) {
    if (line.starts_with(place)) results.at(std::stoi(line.substr(place.size())) - 1).text = line;
  }
  size_t next = 0;
  for (const McLine& line : output.accepted) {
    while (!results.at(next).text.empty()) ++next;
    results[next] = line;
  }
  return results;
}

std::vector<std::string> byte_lists(const std::vector<std::vector<u8>>& instructions) {
  std::vector<std::string> lines;
  for (const std::vector<u8>& bytes : instructions) {
    std::string line = "[";
    for (const u8 byte : bytes) line += std::to_string(byte) + ' ';
    lines.push_back(line + ']');
  }
  return lines;
}

}  // namespace

std::vector<McLine> llvm_assemble(const std::vector<std::string>& lines) { return line_by_line("-assemble", lines); }

std::vector<McLine> llvm_disassemble(const std::vector<std::vector<u8>>& instructions) {
  return line_by_line("-disassemble", byte_lists(instructions));
}

std::vector<McLine> llvm_disassemble_valid(const std::vector<std::vector<u8>>& instructions) {
  return run_mc("-disassemble", byte_lists(instructions)).accepted;
}

std::vector<Instruction> parse(const std::vector<std::string>& lines) {
  std::vector<Instruction> instructions;
  for (const McLine& line : llvm_assemble(lines)) {
    if (line.bytes.empty()) bad_input("`{}`: {}", lines[instructions.size()], line.text);
    instructions.push_back(decode(line.bytes).instruction);
  }
  return instructions;
}

}  // namespace lanewise::isa
