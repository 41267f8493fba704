// Moves one lane's data between its registers and bytes in memory, for every kind of vector memory instruction.
#pragma once

#include <cstring>

#include "sim/exec/context.h"

namespace lanewise::exec {

using LaneBytes = std::array<u8, 16>;

class Transfer {
 public:
  using Kind = isa::MemoryOp::Kind;

  // Anything that is laid out like registers: lane l of dword i is at [i * stride + l].
  struct Registers {
    u32* result = nullptr;
    const u32* data = nullptr;
    u32 stride = 0;
    const u32* compare = nullptr;
  };

  Transfer(isa::Opcode row, const isa::MemoryOp& memory, Registers registers)
      : row_(row),
        memory_(memory),
        stride_(registers.stride),
        dwords_(ceil_div(memory.bytes, 4)),
        result_(registers.result),
        data_(registers.data),
        compare_(registers.compare) {}

  // With the instruction's own registers. `part` picks the half of a two-address LDS instruction.
  Transfer(const Op& op, const Wave& wave, u32 part = 0)
      : row_(op.row), memory_(op.row->memory), stride_(wave.stride), dwords_(ceil_div(memory_.bytes, 4)) {
    if (op.instruction->dst.kind != isa::Operand::Kind::None) result_ = wave.vgprs + op.dst + part * dwords_ * stride_;
    if (op.src[1 + part].is_vector()) data_ = op.src[1 + part].low.lanes(wave);
    if (kind() != Kind::Atomic) return;
    if (row_->format == isa::Format::Ds) {
      if (op.src[2].is_vector()) compare_ = op.src[2].low.lanes(wave);
    } else if (row_->src[1].dwords() > dwords_) {
      compare_ = data_ + dwords_ * stride_;
    }
  }

  Kind kind() const { return memory_.kind; }
  u32 bytes() const { return memory_.bytes; }
  const isa::MemoryOp& memory() const { return memory_; }
  u32* result() const { return result_; }
  const u32* data() const { return data_; }

  // One dword of a load or a store.
  Transfer dword(u32 index) const {
    const Registers registers = kind() == Kind::Load ? Registers{.result = result_ + index * stride_, .stride = stride_}
                                                     : Registers{.data = data_ + index * stride_, .stride = stride_};
    return {row_, {.kind = kind(), .bytes = 4}, registers};
  }

  void load(u32 lane, const u8* from) const {
    if (bytes() < 4) return load_part(result_[lane], from);
    for (u32 i = 0; i < dwords_; ++i) std::memcpy(&result_[i * stride_ + lane], from + 4 * i, 4);
  }

  void store(u32 lane, u8* to) const {
    if (bytes() < 4) {
      const u32 value = memory_.d16 == isa::MemoryOp::D16::High ? data_[lane] >> 16 : data_[lane];
      to[0] = static_cast<u8>(value);
      if (bytes() == 2) to[1] = static_cast<u8>(value >> 8);
      return;
    }
    for (u32 i = 0; i < dwords_; ++i) std::memcpy(to + 4 * i, &data_[i * stride_ + lane], 4);
  }

  StoreBuffer::Atomic atomic(u32 lane) const {
    return {row_, value(data_, lane), value(compare_, lane), result_ == nullptr ? nullptr : result_ + lane, stride_};
  }

  void perform(u32 lane, u8* target) const {
    if (kind() == Kind::Load) return load(lane, target);
    if (kind() == Kind::Store) return store(lane, target);
    execute_atomic(atomic(lane), target);
  }

  void perform_in_lds(u32 lane, u8* target, u32 mode) const {
    if (memory_.combine_in_lds == nullptr) return perform(lane, target);
    u64 old = 0;
    std::memcpy(&old, target, bytes());
    const u64 combined = memory_.combine_in_lds(old, value(data_, lane), value(compare_, lane), mode);
    std::memcpy(target, &combined, bytes());
    if (result_ != nullptr) load(lane, reinterpret_cast<const u8*>(&old));
  }

  // Out of range, a lane reads zeros and writes nothing.
  void perform_out_of_range(u32 lane) const {
    LaneBytes zeros = {};
    perform(lane, zeros.data());
  }

 private:
  u64 value(const u32* lanes, u32 lane) const {
    if (lanes == nullptr) return 0;
    return dwords_ == 1 ? lanes[lane] : lanes[lane] | u64{lanes[stride_ + lane]} << 32;
  }

  void load_part(u32& target, const u8* from) const {
    u32 value = bytes() == 2 ? from[0] | from[1] << 8 : from[0];
    if (memory_.sign_extends) value = static_cast<u32>(sign_extend(value, 8 * bytes()));
    switch (memory_.d16) {
      case isa::MemoryOp::D16::No: target = value; break;
      case isa::MemoryOp::D16::Low: target = (target & 0xFFFF'0000) | (value & 0xFFFF); break;
      case isa::MemoryOp::D16::High: target = (target & 0xFFFF) | value << 16; break;
    }
  }

  isa::Opcode row_;
  isa::MemoryOp memory_;
  u32 stride_;
  u32 dwords_;
  u32* result_ = nullptr;
  const u32* data_ = nullptr;
  const u32* compare_ = nullptr;
};

// Each performs the instruction for `lanes` in one address space, and adds to the context's Access.
void access_lds(const Op& op, Wave& wave, Context& context, u64 lanes, const u32* addresses);
void access_private(const Op& op, Wave& wave, Context& context, const Transfer& transfer, u64 lanes,
                    const u32* addresses);

// Each is a whole instruction, with `transfer` in place of its data registers.
void transfer_global(const Op& op, Wave& wave, Context& context, const Transfer& transfer);
void transfer_scratch(const Op& op, Wave& wave, Context& context, const Transfer& transfer);
void transfer_buffer(const Op& op, Wave& wave, Context& context, const Transfer& transfer);

// Where each lane goes in LDS, for the first part of an LDS instruction or for one that isa::moves_lds_data.
LaneArray lds_addresses(const Op& op, const Wave& wave);

// The byte offsets of an LDS instruction's one or two parts.
inline std::array<u32, 2> lds_offsets(const Op& op) {
  const u32 stride = op.row->memory.pair_stride;
  if (stride == 0) return {static_cast<u32>(op.imm), 0};
  return {(op.imm & 0xFF) * stride, (op.imm >> 8 & 0xFF) * stride};
}

// "load of 4 bytes", for messages.
std::string describe_access(const isa::MemoryOp& memory);
std::string describe_outside_stack(const isa::MemoryOp& memory, const Context& context, u32 address);

}  // namespace lanewise::exec
