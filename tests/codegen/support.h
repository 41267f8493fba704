// Finds the parts of a parsed module by their names in the text.
#pragma once

#include <gmock/gmock.h>

#include "codegen/ir/text.h"
#include "isa/error.h"

namespace lanewise::codegen {

struct Parsed {
  explicit Parsed(std::string_view text) : module(ir::parse(text, "test.lir")), function(module.functions.at(0)) {}

  ir::BlockId block(std::string_view name) const {
    for (const ir::BlockId id : function.layout) {
      if (function[id].name == name) return id;
    }
    internal_error("no block {}", name);
  }

  ir::ValueId value(std::string_view name) const {
    for (const ir::ValueId id : IdRange<ir::ValueId>(function.value_count())) {
      if (module.variable_names[function[id].variable] == name) return id;
    }
    internal_error("no value {}", name);
  }

  ir::Module module;
  ir::Function& function;
};

template <class Action>
std::string error_from(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace lanewise::codegen
