// Buffer instructions, a lane at a time.
#include "isa/buffer_format.h"
#include "isa/error.h"
#include "sim/exec/handlers/global.h"
#include "sim/exec/handlers/handlers.h"

namespace lanewise::exec {
namespace {

using Kind = isa::MemoryOp::Kind;
using D16 = isa::MemoryOp::D16;
using Words = isa::BufferFormat::Words;

constexpr u32 kSelectOne = 1;
constexpr u32 kSelectX = 4;

// The lanes' places in a buffer. It copies them, as a load may overwrite the registers that hold them.
class Places {
 public:
  Places(const Op& op, const Wave& wave, const Context& context)
      : buffer_(wave, op.src[2].low.sgpr), indexed_(op.instruction->modifiers.idxen) {
    buffer_.base += make_source(op.instruction->src[3], op.row->src[3], context.code.layout).low.scalar(wave);
    if (buffer_.adds_lane() && op.row->memory.components == 0) buffer_.stride |= buffer_.data_format() << 14;
    const u32* indices = indexed_ ? op.src[0].low.lanes(wave) : nullptr;
    const u32* offsets =
        op.instruction->modifiers.offen ? (indexed_ ? op.src[0].high : op.src[0].low).lanes(wave) : nullptr;
    for_each_lane(wave.exec(), [&](u32 lane) {
      indices_[lane] = (indices == nullptr ? 0 : indices[lane]) + (buffer_.adds_lane() ? lane : 0);
      offsets_[lane] = (offsets == nullptr ? 0 : offsets[lane]) + op.imm;
    });
  }

  bool swizzled() const { return buffer_.swizzled; }

  u32 reachable_bytes(u32 lane, u32 bytes, bool divisible) const {
    if (buffer_.adds_lane() && !indexed_) return bytes;  // The guide's "private" buffer, which is not checked.
    if (indexed_ && buffer_.stride != 0) return indices_[lane] < buffer_.records ? bytes : 0;
    return bytes_in_range(buffer_.records, offsets_[lane], bytes, divisible);
  }

  // Swizzling interleaves the records of `index_stride` adjacent indices, a dword at a time.
  u64 address(u32 lane, u32 byte) const {
    const u64 index = indices_[lane];
    const u64 offset = offsets_[lane] + byte;
    if (!swizzled()) return buffer_.base + index * buffer_.stride + offset;
    const u32 group = buffer_.index_stride();
    return buffer_.base + (index / group * buffer_.stride + offset / 4 * 4) * group + index % group * 4 + offset % 4;
  }

 private:
  BufferResource buffer_;
  bool indexed_;
  LaneArray indices_;
  LaneArray offsets_;
};

void move_bytes(const Op& op, Wave& wave, Context& context, const Transfer& whole) {
  const Places places(op, wave, context);
  const bool divisible = whole.kind() != Kind::Atomic && op.row->memory.components == 0;
  const bool by_dword = places.swizzled() && whole.kind() != Kind::Atomic && whole.bytes() > 4;
  for (u32 first = 0; first < whole.bytes(); first += by_dword ? 4 : whole.bytes()) {
    const Transfer transfer = by_dword ? whole.dword(first / 4) : whole;
    Targets targets;
    u64 lanes = 0;
    for_each_lane(wave.exec(), [&](u32 lane) {
      const u32 reachable = places.reachable_bytes(lane, whole.bytes(), divisible);
      if (reachable <= first) return transfer.perform_out_of_range(lane);
      targets.addresses[lane] = places.address(lane, first) & ~u64{by_dword ? 3U : 0U};
      targets.bytes[lane] = std::min(reachable, transfer.bytes());
      lanes |= u64{1} << lane;
    });
    access_global(op, wave, context, transfer, lanes, targets);
  }
}

isa::BufferFormat format_of(const Op& op, const BufferResource& buffer) {
  return isa::BufferFormat(op.row->format == isa::Format::Mtbuf ? op.instruction->modifiers.format : buffer.format());
}

// An access that converts between a lane's registers and an element in memory.
class FormattedAccess {
 public:
  FormattedAccess(const Op& op, Wave& wave, const Transfer& registers)
      : op_(op),
        wave_(wave),
        memory_(op.row->memory),
        registers_(registers),
        buffer_(wave, op.src[2].low.sgpr),
        format_(format_of(op, buffer_)) {}

  void run(Context& context) {
    if (format_.is_unbound()) {
      if (memory_.kind == Kind::Load) for_each_lane(wave_.exec(), [&](u32 lane) { write_registers(lane, {}); });
      return;
    }
    if (!format_.is_defined()) wave_fault(op_, wave_, fmt::format("the buffer's {} has no meaning", format_.text()));
    if (memory_.kind == Kind::Store) for_each_lane(wave_.exec(), [&](u32 lane) { pack(lane); });
    const isa::MemoryOp raw = {.kind = memory_.kind, .bytes = static_cast<u8>(format_.bytes())};
    move_bytes(op_, wave_, context, Transfer(op_.row, raw, {elements_.data(), elements_.data(), isa::kMaxWaveSize}));
    if (memory_.kind == Kind::Load) for_each_lane(wave_.exec(), [&](u32 lane) { unpack(lane); });
  }

 private:
  bool is_typed() const { return op_.row->format == isa::Format::Mtbuf; }
  u32 select(u32 component) const { return is_typed() ? kSelectX + component : buffer_.select(component); }
  u32& element_word(u32 lane, u32 word) { return elements_[word * isa::kMaxWaveSize + lane]; }
  u32 half_shift(u32 component) const { return memory_.d16 == D16::High || component % 2 != 0 ? 16 : 0; }

  void pack(u32 lane) {
    Words channels = {};
    for (u32 component = 0; component < memory_.components; ++component) {
      if (select(component) >= kSelectX) channels[select(component) - kSelectX] = read_register(lane, component);
    }
    const Words element = format_.pack(channels);
    for (u32 word = 0; word < element.size(); ++word) element_word(lane, word) = element[word];
  }

  void unpack(u32 lane) {
    Words element;
    for (u32 word = 0; word < element.size(); ++word) element[word] = element_word(lane, word);
    const Words channels = format_.unpack(element);
    Words values;
    for (u32 component = 0; component < values.size(); ++component) {
      const u32 from = select(component);
      values[component] = from >= kSelectX ? channels[from - kSelectX] : from == kSelectOne ? format_.one() : 0;
    }
    write_registers(lane, values);
  }

  u32 read_register(u32 lane, u32 component) const {
    const u32* data = registers_.data() + lane;
    if (memory_.d16 == D16::No) return data[component * wave_.stride];
    return format_.widen(data[component / 2 * wave_.stride] >> half_shift(component));
  }

  void write_registers(u32 lane, const Words& values) const {
    u32* const result = registers_.result() + lane;
    for (u32 component = 0; component < memory_.components; ++component) {
      if (memory_.d16 == D16::No) {
        result[component * wave_.stride] = values[component];
        continue;
      }
      u32& pair = result[component / 2 * wave_.stride];
      const u32 shift = half_shift(component);
      pair = (pair & ~(0xFFFFU << shift)) | u32{format_.narrow(values[component])} << shift;
    }
  }

  const Op& op_;
  Wave& wave_;
  const isa::MemoryOp& memory_;
  const Transfer& registers_;
  BufferResource buffer_;
  isa::BufferFormat format_;
  std::array<u32, 4 * isa::kMaxWaveSize> elements_ = {};  // Laid out like registers.
};

}  // namespace

u64 furthest_buffer_targets(const Op& op, const Wave& wave, const Context& context, Targets& targets) {
  const isa::MemoryOp& memory = op.row->memory;
  u32 bytes = memory.bytes;
  if (memory.components != 0) {
    const isa::BufferFormat format = format_of(op, BufferResource(wave, op.src[2].low.sgpr));
    if (format.is_unbound() || !format.is_defined()) return 0;
    bytes = format.bytes();
  }
  const Places places(op, wave, context);
  const bool by_dword = places.swizzled() && memory.kind != Kind::Atomic && bytes > 4;
  u64 lanes = 0;
  for_each_lane(wave.exec(), [&](u32 lane) {
    const u32 reachable = places.reachable_bytes(lane, bytes, memory.kind != Kind::Atomic && memory.components == 0);
    if (reachable == 0) return;
    targets.addresses[lane] = by_dword ? places.address(lane, reachable - 4) & ~u64{3} : places.address(lane, 0);
    targets.bytes[lane] = by_dword ? 4 : reachable;
    lanes |= u64{1} << lane;
  });
  return lanes;
}

void transfer_buffer(const Op& op, Wave& wave, Context& context, const Transfer& transfer) {
  context.lines.start();
  if (op.row->memory.components == 0) return move_bytes(op, wave, context, transfer);
  FormattedAccess(op, wave, transfer).run(context);
}

void execute_buffer(const Op& op, Wave& wave, Context& context) {
  transfer_buffer(op, wave, context, Transfer(op, wave));
}

}  // namespace lanewise::exec
