// A call's target and a buffer's descriptor are read from scalar registers. Where lanes disagree on them, a loop takes
// the first active lane's values, serves every lane that has the same, and goes round again with the rest.
#include "codegen/expand/expansions.h"

namespace lanewise::codegen::expression {
namespace {

Value as_word_vector(Value value) { return bitcast(value, ir::kI32.vector(value.type().dwords())); }

}  // namespace

Value run_for_each_distinct(Emitter& emitter, ir::Instr instr, std::span<const u32> scalar_operands) {
  ir::Function& function = emitter.function();
  const ir::BlockId header = function.add_block("distinct.next");
  const ir::BlockId body = function.add_block("distinct.serve");
  const ir::BlockId latch = function.add_block("distinct.served");
  const ir::BlockId done = function.add_block("distinct.done");
  emitter.jump(header);

  emitter.move_to(header);
  Value is_served = emitter.number(ir::kBool, 1);
  for (const u32 index : scalar_operands) {
    const Value own = emitter.value(instr.operands[index]);
    Values words = elements_of(as_word_vector(own));
    for (Value& word : words) {
      const Value first = emitter.make(Op::ReadFirstLane, ir::kI32, {word});
      is_served = is_served & (word == first);
      word = first;
    }
    instr.operands[index] = bitcast(build(words), own.type()).id;
  }
  emitter.branch(is_served.id, body, latch);

  // The instruction must be inside the loop: after it, the values would differ between lanes again.
  emitter.move_to(body);
  const Type type = instr.type;
  Value result = emitter.make(std::move(instr));
  emitter.jump(latch);

  emitter.move_to(latch);
  if (!type.is_void()) {
    result = emitter.make({.op = Op::Phi, .type = type, .blocks = {body, header}}, Values{result, emitter.undef(type)});
  }
  emitter.branch(is_served.id, done, header);
  emitter.move_to(done);
  return result;
}

}  // namespace lanewise::codegen::expression
