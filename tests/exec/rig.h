#pragma once

#include "sim/exec/context.h"
#include "tests/exec/snippet.h"

namespace lanewise::exec {

// One wave, and memory for it, that runs single instructions.
struct Rig {
  static constexpr u32 kRegisters = 80;

  Rig(u32 wave_size, const Handlers& handlers)
      : snippet("", {.wave_size = wave_size, .vgprs = kRegisters}),
        launch(snippet.program(), snippet.request()),
        context(launch, {}) {
    group.start(launch, 0);
    code = {.layout = snippet.program().code().layout, .simd = &handlers};
  }

  Wave& wave() { return group.waves()[0]; }
  std::span<u8> buffer() { return snippet.memory().view(snippet.input_address(), Snippet::kBufferBytes); }

  void run(const isa::Instruction& instruction, bool timed) {
    context.stores = timed ? &stores : nullptr;
    const Op op = make_op(instruction, 0, code);
    op.handler(op, wave(), context);
    StoreBuffer::commit(std::array{&stores}, snippet.memory());
  }

  Snippet snippet;
  Launch launch;
  Context context;
  WorkGroup group;
  StoreBuffer stores;
  Code code;
};

}  // namespace lanewise::exec
