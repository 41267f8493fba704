// Writes a function's straight-line code: random values, and the stores that make them count.
#pragma once

#include <string_view>
#include <vector>

#include "tests/fuzz/operations.h"
#include "tests/fuzz/program.h"
#include "tests/fuzz/random.h"

namespace lanewise::fuzz {

// Each kernel leans on a few features, which reaches further into each than an even mix would. Chances are percentages.
struct Style {
  std::vector<Type> types;
  std::vector<const Operation*> operations;
  std::vector<Space> arrays;  // The writable spaces that it reads back.
  u32 uniform_values = 0;
  u32 uniform_branches = 0;
  u32 undefined = 0;
  u32 directed = 0;
  u32 flat = 0;
  u32 detours = 0;
  u32 jumps = 0;  // Breaks, continues, returns and gotos.
  u32 block_length = 0;
};

class Values {
 public:
  Values(Random& random, const Style& style, Program& program, u32 function);

  u32 block = 0;  // Where statements go.

  // `uniform` asks for a value that is made of uniform ones. Control flow may still make it differ between lanes.
  Var value(Type type, bool uniform);
  Var condition(bool uniform);
  Var small(Type type, u32 mask, bool uniform);
  Var compute(std::string_view operation, Type type, std::vector<Var> operands);
  Var select(Var condition, Var if_true, Var if_false);
  Var constant(Type type, u64 bits) { return function_.constant(type, bits); }
  void assign(Var variable, Var from);
  void offer(Var variable, bool uniform);  // For reading only.

  void add_statement();
  void add_variable();     // One that later statements are likely to assign.
  void update_variable();  // Makes a phi, in an arm or a loop.
  void hoard(u32 dwords, bool uniform);
  void fill_arrays();

  // Values made since `open_scope` go out of use, though a few escape. Those that nothing has read are stored.
  size_t open_scope() const { return pool_.size(); }
  void close_scope(size_t scope, u32 escape_chance);

 private:
  struct Entry {
    Var variable = 0;
    bool uniform = false;
    bool is_read = false;
    bool is_assignable = true;
    bool is_hoarded = false;  // Stored at the end of its scope, even if it was read.
  };

  Value random_value(Type type, bool may_be_undefined);
  u64 random_element(Type type);
  Type random_integer();
  Var emit(Statement statement);
  Var emit(Statement statement, Type type);
  Var existing(Type type, bool uniform);
  Var fresh(Type type, bool uniform);
  Var leaf(Type type, bool uniform);
  Var arithmetic(Type type, bool uniform, Var first = kNoVar);
  std::optional<Type> operand_type(const Operation& operation, Type result);
  Var second_operand(const Operation& operation, Type type, bool uniform);
  Var reshape(Type type, bool uniform);
  Var insert(Var vector, bool uniform);
  Var element_index(Type vector, bool uniform);
  Var through_wave(Type type);
  Var bitcast(Type type, bool uniform);
  Statement access(Statement::Kind kind, Space space, Type type, bool uniform);
  void add_store();
  void add_atomic();
  void add_call();
  void observe(Var variable);

  Random& random_;
  const Style& style_;
  Program& program_;
  u32 index_;
  Function& function_;
  std::vector<Entry> pool_;
  Var item_ = kNoVar;
  Var group_ = kNoVar;
  u32 depth_ = 0;
};

}  // namespace lanewise::fuzz
