// Follows undefined values through LDS and private memory, and reports those that make an address or reach global
// memory. Global memory itself always counts as defined.
#include <algorithm>

#include "isa/error.h"
#include "sim/exec/checks/global_bounds.h"
#include "sim/exec/checks/uninitialised/tracker.h"
#include "sim/exec/handlers/transfer.h"

namespace lanewise::exec::uninitialised {
namespace {

using isa::Format;
using isa::Operand;
using Kind = isa::MemoryOp::Kind;
using D16 = isa::MemoryOp::D16;

// The two spaces that have a shadow. Each takes only dwords that start below its limit.
struct LdsSpace {
  static constexpr Origin::Kind kUnwritten = Origin::Kind::Lds;
  static constexpr Origin::Kind kPastEnd = Origin::Kind::PastLds;

  LdsShadow& lds;
  u32 limit;

  bool is_defined(u32 /*lane*/, u32 dword) const { return lds.bits[dword] == 0; }
  void define(u32 /*lane*/, u32 dword) const { lds.bits[dword] = 0; }
  Taint get(u32 /*lane*/, u32 dword) const {
    if (lds.bits[dword] == 0) return {};
    const auto origin = lds.origins.find(dword);
    return {lds.bits[dword], origin == lds.origins.end() ? Origin() : origin->second};
  }
  void set(u32 /*lane*/, u32 dword, const Taint& taint) const {
    lds.bits[dword] = taint.bits;
    if (taint && taint.origin.kind != Origin::Kind::Unread) lds.origins[dword] = taint.origin;
  }
};

struct PrivateSpace {
  static constexpr Origin::Kind kUnwritten = Origin::Kind::Private;
  static constexpr Origin::Kind kPastEnd = Origin::Kind::PastStack;

  std::vector<Row>& rows;
  u32 limit;

  Row& row(u32 dword) const {
    if (dword >= rows.size()) rows.resize(dword + 1);
    return rows[dword];
  }
  bool is_defined(u32 lane, u32 dword) const { return (row(dword).undefined_lanes() >> lane & 1) == 0; }
  void define(u32 lane, u32 dword) const { row(dword).define(u64{1} << lane); }
  Taint get(u32 lane, u32 dword) const { return row(dword).get(lane); }
  void set(u32 lane, u32 dword, const Taint& taint) const { row(dword).set(lane, taint); }
};

// How many of `bytes` from an address lie below a limit.
u32 bytes_below(u64 limit, u64 address, u32 bytes) {
  return address >= limit ? 0 : std::min<u64>(bytes, limit - address);
}

u32 bits_of_bytes(u32 bytes) { return low_bits(8 * bytes); }

// A load that is out of bounds and does not look widened has its own finding.
Taint past_end(const Step& step, u32 usable, u32 bytes, u64 end, Origin::Kind kind) {
  if (!step.looks_for(CheckKind::Bounds)) return {};
  return {bits_of_bytes(bytes) & ~bits_of_bytes(usable), {end, step.op.pc, kind}};
}

// The part of a register that a store or an atomic takes, from bit 0.
Taint data_taint(const Tracker& tracker, u32 slot, u32 dword, u32 lane) {
  const isa::MemoryOp& memory = tracker.step.op.row->memory;
  Taint taint = tracker.read(tracker.instruction().src[slot], dword, lane);
  if (memory.d16 == D16::High) taint.bits >>= 16;
  return taint.masked(bits_of_bytes(std::min<u32>(memory.bytes, 4)));
}

// Gives a lane of the destination what was loaded, with the taint's bits from bit 0.
void write_loaded(const Tracker& tracker, u32 dword, u32 lane, Taint taint) {
  const isa::MemoryOp& memory = tracker.step.op.row->memory;
  const Operand dst = tracker.instruction().dst;
  if (memory.sign_extends) taint.bits = sign_extend(taint.bits, 8 * memory.bytes);
  if (memory.d16 != D16::No) {
    const u32 shift = memory.d16 == D16::High ? 16 : 0;
    taint = Taint{(taint.bits & 0xFFFF) << shift, taint.origin} |
            tracker.read(dst, dword, lane).masked(~(0xFFFFU << shift));
  }
  tracker.write(dst, dword, lane, taint);
}

void define_loaded(const Tracker& tracker, u64 lanes) {
  const isa::OpInfo& row = *tracker.step.op.row;
  const bool keeps_half = row.memory.d16 != D16::No && row.memory.components <= 1 && row.memory.kind == Kind::Load;
  if (!keeps_half) return tracker.define_results(lanes);
  for_each_lane(lanes & tracker.undefined_lanes(tracker.instruction().dst, 1),
                [&](u32 lane) { write_loaded(tracker, 0, lane, {}); });
}

template <class Space>
class Mover {
 public:
  Mover(const Tracker& tracker, Space space, u32 bytes)
      : tracker_(tracker), space_(space), bytes_(bytes), dwords_(ceil_div(bytes, 4)), piece_(std::min(bytes, 4U)) {}

  // `address(lane, part)` says where each part of a lane goes.
  template <class Address>
  void run(Kind kind, u64 lanes, u32 parts, Address address) const {
    if (kind == Kind::Load) {
      u64 clean = lanes;
      for (u32 part = 0; part < parts; ++part) {
        for_each_lane(clean, [&](u32 lane) { clean ^= u64{!is_defined(lane, address(lane, part))} << lane; });
      }
      define_loaded(tracker_, clean);
      lanes &= ~clean;
    }
    for (u32 part = 0; part < parts; ++part) {
      const u64 undefined_data = tracker_.undefined_lanes(tracker_.instruction().src[1 + part], dwords_);
      for_each_lane(lanes, [&](u32 lane) {
        if (kind == Kind::Load) return load(lane, address(lane, part), part);
        if (kind == Kind::Atomic) return combine(lane, address(lane, part), part);
        store(lane, address(lane, part), part, (undefined_data >> lane & 1) == 0);
      });
    }
  }

 private:
  bool is_defined(u32 lane, u64 address) const {
    if (address + bytes_ > space_.limit) return false;
    for (u64 dword = address / 4; 4 * dword < address + bytes_; ++dword) {
      if (!space_.is_defined(lane, dword)) return false;
    }
    return true;
  }

  // These two take at most a dword, at any alignment.
  Taint get(u32 lane, u64 address) const {
    const u32 usable = bytes_below(space_.limit, address, piece_);
    const u32 shift = 8 * (address % 4);
    Taint taint;
    if (usable != 0) {
      taint = space_.get(lane, address / 4);
      taint.bits >>= shift;
    }
    if (address % 4 + usable > 4) {
      const Taint next = space_.get(lane, address / 4 + 1);
      taint = taint | Taint{next.bits << (32 - shift), next.origin};
    }
    taint = taint.masked(bits_of_bytes(usable));
    const u64 first = address + (taint ? std::countr_zero(taint.bits) / 8 : 0);
    return taint.read_by({first, tracker_.step.op.pc, Space::kUnwritten}) |
           past_end(tracker_.step, usable, piece_, space_.limit, Space::kPastEnd);
  }

  void put(u32 lane, u64 address, const Taint& taint) const {
    u64 mask = u64{bits_of_bytes(bytes_below(space_.limit, address, piece_))} << 8 * (address % 4);
    u64 bits = u64{taint.bits} << 8 * (address % 4) & mask;
    for (u32 dword = address / 4; mask != 0; ++dword, mask >>= 32, bits >>= 32) {
      space_.set(lane, dword, Taint{static_cast<u32>(bits), taint.origin} | space_.get(lane, dword).masked(~mask));
    }
  }

  void load(u32 lane, u64 address, u32 part) const {
    for (u32 i = 0; i < dwords_; ++i) write_loaded(tracker_, part * dwords_ + i, lane, get(lane, address + 4 * i));
  }

  void store(u32 lane, u64 address, u32 part, bool is_defined) const {
    if (is_defined && (address | bytes_) % 4 == 0 && address + bytes_ <= space_.limit) {
      for (u32 i = 0; i < dwords_; ++i) space_.define(lane, address / 4 + i);
      return;
    }
    for (u32 i = 0; i < dwords_; ++i) put(lane, address + 4 * i, data_taint(tracker_, 1 + part, i, lane));
  }

  void combine(u32 lane, u64 address, u32 part) const {
    const Step& step = tracker_.step;
    const bool has_second = step.op.row->format == Format::Ds && step.op.row->memory.pair_stride == 0;
    for (u32 i = 0; i < dwords_; ++i) {
      const Taint old = get(lane, address + 4 * i);
      Taint next = data_taint(tracker_, 1 + part, i, lane);
      if (!step.facts.exchanges) {
        next = old.masked(~forced_bits(lane, i) | next.bits) | next |
               (has_second ? data_taint(tracker_, 2, i, lane) : Taint());
        next.origin.is_computed = true;
      }
      if (old || next) put(lane, address + 4 * i, next);
      const bool serves_all = step.op.row->memory.addressing == isa::MemoryOp::Addressing::Counter;
      for_each_lane(serves_all ? step.wave.exec() : u64{1} << lane,
                    [&](u32 each) { tracker_.write(tracker_.instruction().dst, part * dwords_ + i, each, old); });
    }
  }

  // Those that an atomic clears or sets, whatever they were.
  u32 forced_bits(u32 lane, u32 dword) const {
    const Step& step = tracker_.step;
    if (!step.facts.ands && !step.facts.ors) return 0;
    const u32 operand = Transfer(step.op, step.wave).data()[dword * step.wave.stride + lane];
    return step.facts.ands ? ~operand : operand;
  }

  const Tracker& tracker_;
  Space space_;
  u32 bytes_;
  u32 dwords_;
  u32 piece_;
};

// Structs and vectors of three are stored whole. Their padding has only been copied, and follows a member: a register
// that was never written may stand for it only in part of a dword, or at the end of the widest store.
bool may_be_padding(const Tracker& tracker, const Taint& taint, u32 dword) {
  const isa::MemoryOp& memory = tracker.step.op.row->memory;
  if (memory.kind != Kind::Store || taint.origin.is_computed || taint.origin.is_out_of_bounds()) return false;
  const u32 end = std::bit_width(taint.bits);
  if ((taint.bits & 1) == 0) return end % 16 == 0 || end == 8 * memory.bytes;
  return dword != 0 && (!taint.origin.is_register() || memory.bytes == 16);
}

void require_data(const Tracker& tracker) {
  const Step& step = tracker.step;
  const bool is_scalar = step.op.row->format == Format::Smem;
  const u32 slot = is_scalar ? 2 : 1;
  const u32 dwords = step.op.row->src[slot].dwords();
  for_each_lane(
      step.reach.global_lanes & tracker.undefined_lanes(tracker.instruction().src[slot], dwords), [&](u32 lane) {
        for (u32 dword = 0; dword < dwords; ++dword) {
          const Taint taint = data_taint(tracker, slot, dword, lane);
          if (!taint || may_be_padding(tracker, taint, dword)) continue;
          tracker.report(taint, is_scalar ? step.first_lane() : lane,
                         fmt::format("stores it to address {:#x}", step.reach.global.addresses[lane] + 4 * dword));
        }
      });
}

void require_address(const Tracker& tracker) {
  constexpr std::string_view kUse = "makes an address of it";
  const Step& step = tracker.step;
  const isa::Instruction& instruction = tracker.instruction();
  const Format format = step.op.row->format;
  const u64 lanes = format == Format::Smem ? u64{1} << step.first_lane() : step.wave.exec();
  for (u32 slot = 0; slot < instruction.src.size(); ++slot) {
    const bool is_data = format == Format::Smem ? slot == 2 : slot == 1 || (format == Format::Ds && slot == 2);
    if (is_data || instruction.src[slot].kind == Operand::Kind::None) continue;
    tracker.require(instruction.src[slot], isa::source_type(instruction, slot).dwords(), lanes, kUse);
  }
  if ((step.op.row->implicit_reads & isa::UsesM0) != 0 || instruction.modifiers.lds) {
    tracker.require(Operand::sgpr(isa::kM0), 1, lanes, kUse);
  }
}

// The bounds check lets a widened load pass if it is scalar or reads a device variable.
void mark_bytes_past_end(const Tracker& tracker) {
  const Step& step = tracker.step;
  const bool is_scalar = step.op.row->format == Format::Smem;
  for_each_lane(step.reach.global_lanes, [&](u32 lane) {
    const u64 address = step.reach.global.addresses[lane];
    const u32 bytes = step.reach.global.bytes[lane];
    if (!is_scalar && variable_before(step.context.program, address) == nullptr) return;
    const DeviceMemory::Allocation bounds = bounds_at(step.context, address);
    const u64 end = bounds.address + bounds.bytes;
    if (address + bytes <= end) return;
    for (u32 i = 0; i < bytes / 4; ++i) {
      tracker.write(tracker.instruction().dst, i, lane,
                    past_end(step, bytes_below(end, address + 4 * i, 4), 4, end, Origin::Kind::PastBuffer));
    }
  });
}

}  // namespace

void follow_memory(const Tracker& tracker) {
  const Step& step = tracker.step;
  const Reach& reach = step.reach;
  const isa::MemoryOp& memory = step.op.row->memory;
  require_address(tracker);
  if (memory.kind != Kind::Load) require_data(tracker);

  if (step.op.row->format != Format::Ds)
    define_loaded(tracker, step.wave.exec() & ~reach.lds_lanes & ~reach.private_lanes);
  if (memory.kind == Kind::Load) mark_bytes_past_end(tracker);
  if (reach.lds_lanes != 0) {
    Mover(tracker, LdsSpace{tracker.lds, step.context.launch.lds_bytes()}, reach.lds_bytes)
        .run(reach.lds_kind, reach.lds_lanes, reach.lds_parts,
             [&](u32 lane, u32 part) { return reach.lds_address(lane, part); });
  }
  if (reach.private_lanes != 0) {
    Mover(tracker, PrivateSpace{tracker.shadow.stack, step.context.launch.scratch_bytes()}, memory.bytes)
        .run(memory.kind, reach.private_lanes, 1,
             [&](u32 lane, u32 /*part*/) { return reach.private_addresses[lane]; });
  }
}

}  // namespace lanewise::exec::uninitialised
