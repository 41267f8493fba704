// Finds two accesses to a byte of LDS, of which one writes and one is plain, that nothing orders. Each location
// remembers its last accesses, so it does not matter which of the two runs first.
//
// Accesses are ordered if one wave made both, if a barrier lies between them, or if the later wave has since read
// something that the earlier one then wrote atomically. Fences leave no trace in LDS code, so they are taken as given.
#include <algorithm>
#include <cstring>
#include <unordered_map>
#include <utility>
#include <vector>

#include "isa/error.h"
#include "sim/exec/checks/check.h"
#include "sim/exec/checks/wave_order.h"

namespace lanewise::exec {
namespace {

using Kind = isa::MemoryOp::Kind;

struct Record {
  WaveOrder::Time time = 0;
  Pc pc : 22 = 0;
  u32 item : 10 = 0;
};

// The last access of one kind, and the last by any other wave. One of them is another wave's, if any was.
using Records = std::array<Record, 2>;

// A dword, or one of its bytes once an access has taken only a part of it.
struct Cell {
  Records reads;
  Records stores;
  Records updates;             // Atomic.
  WaveOrder::Set storers = 0;  // Both sets are since the last barrier.
  WaveOrder::Set updaters = 0;
  u32 bytes = 0;            // One more than the index of its bytes' cells, or 0.
  bool has_varied = false;  // The stores since the last barrier had several values.
};

// One lane's share of an instruction.
struct Visit {
  u32 lane = 0;
  u32 part = 0;
  u32 address = 0;  // Of the cell.
  u32 bytes = 0;
};

// A load straight into LDS writes it, and a store from there reads it.
const char* lds_use_of(const isa::Instruction& instruction) {
  const Kind kind = instruction.op->memory.kind;
  if (kind == Kind::Atomic) return "atomically updates";
  return (kind == Kind::Load) != isa::moves_lds_data(instruction) ? "reads" : "writes";
}

class RaceCheck final : public Check {
 public:
  void start(WorkGroup& group) override {
    const Launch& launch = group.launch();
    facts_ = facts_of(launch.program());
    wave_shift_ = std::countr_zero(launch.program().wave_size());
    lds_bytes_ = launch.lds_bytes();
    if (lds_bytes_ == 0) return;
    for (const u32 dword : split_) cells_[dword].bytes = 0;
    split_.clear();
    byte_cells_.clear();
    cells_.resize(std::max<size_t>(cells_.size(), ceil_div(lds_bytes_, 4)));
    order_.start(group.waves().size());
    global_updaters_.clear();
  }

  void inspect(const Step& step) override {
    if (lds_bytes_ == 0 || !step.is(isa::Action::Memory)) return;
    if (step.reach.global_lanes != 0) synchronise_through_memory(step);
    if (step.reach.lds_lanes == 0 || step.facts.role == LdsRole::Tentative) return;
    heard_from_ = 0;
    for (u32 part = 0; part < step.reach.lds_parts; ++part) {
      advance(step);
      visit_cells(step, part);
    }
    order_.acquire(heard_from_);
  }

 private:
  void advance(const Step& step) {
    if (order_.advance(step.wave.index, step.barriers)) return;
    for (Cell& cell : cells_) cell = {.bytes = cell.bytes};
    std::ranges::fill(byte_cells_, Cell{});
  }

  void synchronise_through_memory(const Step& step) {
    const InstructionInfo& info = step.context.program.info(step.op.pc);
    if (info.direction != Direction::Atomic && !info.sc0 && !info.sc1) return;
    advance(step);
    WaveOrder::Set earlier = 0;
    const WaveOrder::Set own = info.direction == Direction::Load ? 0 : order_.release();
    for_each_lane(step.reach.global_lanes, [&](u32 lane) {
      const u64 address = step.reach.global.addresses[lane];
      for (u64 dword = address / 4; 4 * dword < address + step.reach.global.bytes[lane]; ++dword) {
        if (const auto found = global_updaters_.find(dword); found != global_updaters_.end()) earlier |= found->second;
        if (own != 0) global_updaters_[dword] |= own;
      }
    });
    if (step.op.instruction->dst.kind != isa::Operand::Kind::None) order_.acquire(earlier);
  }

  void visit_cells(const Step& step, u32 part) {
    const bool synchronises = step.facts.role == LdsRole::Synchronising;
    if (step.reach.lds_kind == Kind::Load) {
      if (synchronises) return for_each_cell<&RaceCheck::poll>(step, part);
      return for_each_cell<&RaceCheck::read>(step, part);
    }
    if (step.reach.lds_kind == Kind::Atomic || synchronises) return for_each_cell<&RaceCheck::update>(step, part);
    for_each_cell<&RaceCheck::store>(step, part);
  }

  template <void (RaceCheck::*kAccess)(const Step&, Cell&, const Visit&)>
  void for_each_cell(const Step& step, u32 part) {
    u64 previous = ~u64{0};
    for_each_lane(step.reach.lds_lanes, [&](u32 lane) {
      u32 address = step.reach.lds_address(lane, part);
      if (std::exchange(previous, address) == address && kAccess != &RaceCheck::store) return;
      const u64 end = std::min<u64>(u64{address} + step.reach.lds_bytes, lds_bytes_);
      while (address < end) {
        const bool is_whole = address % 4 == 0 && end - address >= 4 && cells_[address / 4].bytes == 0;
        const u32 bytes = is_whole ? 4 : 1;
        (this->*kAccess)(step, is_whole ? cells_[address / 4] : byte_cell(address), {lane, part, address, bytes});
        address += bytes;
      }
    });
  }

  Cell& byte_cell(u32 address) {
    Cell& dword = cells_[address / 4];
    if (dword.bytes == 0) {
      byte_cells_.insert(byte_cells_.end(), 4, dword);
      dword.bytes = byte_cells_.size() - 3;
      split_.push_back(address / 4);
    }
    return byte_cells_[dword.bytes - 1 + address % 4];
  }

  void read(const Step& step, Cell& cell, const Visit& visit) {
    expect_ordered(step, cell.updates, visit);
    if (order_.is_recent(cell.stores[0].time)) {
      if (reads_own_value(step, cell)) return;
      expect_ordered(step, cell.stores, visit);
    }
    remember(step, cell.reads, visit);
  }

  // If every store since the barrier had one value, and this wave made one, the others cannot change what it reads.
  bool reads_own_value(const Step& step, const Cell& cell) const {
    if (cell.has_varied) return false;
    if (wave_of(cell.stores[0]) == step.wave.index) return true;
    return order_.is_recent(cell.stores[1].time) && (cell.storers & order_.own_set()) != 0;
  }

  void poll(const Step& /*step*/, Cell& cell, const Visit& /*visit*/) {
    if (order_.is_recent(cell.updates[0].time)) heard_from_ |= cell.updaters;
    for (const Record& record : cell.stores) order_.acquire(wave_of(record), record.time);
  }

  void update(const Step& step, Cell& cell, const Visit& visit) {
    expect_ordered(step, cell.stores, visit);
    expect_ordered(step, cell.reads, visit);
    if (!order_.is_recent(cell.updates[0].time)) cell.updaters = 0;
    if (step.op.instruction->dst.kind != isa::Operand::Kind::None) heard_from_ |= cell.updaters;
    cell.updaters |= order_.release();
    cell.has_varied = true;
    remember(step, cell.updates, visit);
  }

  void store(const Step& step, Cell& cell, const Visit& visit) {
    if (releases_lock(cell)) return update(step, cell, visit);
    expect_ordered(step, cell.updates, visit);
    expect_ordered(step, cell.reads, visit);
    if (cell.stores[0].time == order_.now()) return expect_one_value(step, cell.stores[0], visit);
    if (order_.is_recent(cell.stores[0].time)) {
      cell.has_varied |= changes_value(step, visit);
      if (cell.has_varied) expect_ordered(step, cell.stores, visit);
    } else {
      cell.storers = 0;
      cell.has_varied = false;
    }
    cell.storers |= order_.own_set();
    remember(step, cell.stores, visit);
  }

  // A wave that took a lock with a compare-swap or an exchange may give it back with a plain store.
  bool releases_lock(const Cell& cell) const {
    if (!order_.is_recent(cell.updates[0].time) || (cell.updaters & order_.own_set()) == 0) return false;
    return std::ranges::any_of(cell.updates, [&](const Record& record) {
      return order_.is_recent(record.time) && (facts_[record.pc].compares || facts_[record.pc].exchanges);
    });
  }

  // What a lane stores in the visit's cell.
  static u32 stored_value(const Step& step, u32 lane, const Visit& visit) {
    LaneBytes data = {};
    Transfer(step.op, step.wave, visit.part).store(lane, data.data());
    u32 value = 0;
    std::memcpy(&value, &data[visit.address - step.reach.lds_address(lane, visit.part)], visit.bytes);
    return value;
  }

  static bool changes_value(const Step& step, const Visit& visit) {
    if (isa::moves_lds_data(*step.op.instruction)) return true;
    const u32 value = stored_value(step, visit.lane, visit);
    return std::memcmp(&value, &step.wave.group->lds()[visit.address], visit.bytes) != 0;
  }

  void expect_one_value(const Step& step, const Record& first, const Visit& visit) const {
    const u32 theirs = stored_value(step, first.item & low_bits(wave_shift_), visit);
    const u32 ours = stored_value(step, visit.lane, visit);
    if (ours == theirs) return;
    step.report(CheckKind::Races, visit.lane,
                fmt::format("LDS race: it writes {:#x} to LDS address {:#x}, where the same instruction writes {:#x} "
                            "for {}",
                            ours, visit.address, theirs, step.wave.group->describe_item(first.item)));
  }

  void expect_ordered(const Step& step, const Records& records, const Visit& visit) const {
    if (!order_.is_recent(records[0].time)) return;
    for (const Record& record : records) {
      if (!order_.precedes(wave_of(record), record.time)) report(step, record, visit);
    }
  }

  [[noreturn]] static void report(const Step& step, const Record& other, const Visit& visit) {
    const Program& program = step.context.program;
    step.report(CheckKind::Races, visit.lane,
                fmt::format("LDS race: it {} LDS address {:#x}, which {} of another wave {} at {}, with no barrier "
                            "between them",
                            lds_use_of(*step.op.instruction), visit.address, step.wave.group->describe_item(other.item),
                            lds_use_of(program.instruction(other.pc)), program.describe(other.pc)));
  }

  void remember(const Step& step, Records& records, const Visit& visit) const {
    if (wave_of(records[0]) != step.wave.index) records[1] = records[0];
    records[0] = {order_.now(), step.op.pc, step.wave.index << wave_shift_ | visit.lane};
  }

  u32 wave_of(const Record& record) const { return record.item >> wave_shift_; }

  std::span<const Facts> facts_;
  u32 wave_shift_ = 0;
  u32 lds_bytes_ = 0;
  WaveOrder order_;
  std::vector<Cell> cells_;  // Never cleared for a new group: their records are then too old to count.
  std::vector<Cell> byte_cells_;
  std::vector<u32> split_;
  std::unordered_map<u64, WaveOrder::Set> global_updaters_;  // By the number of a dword.
  WaveOrder::Set heard_from_ = 0;                            // By the present instruction.
};

}  // namespace

std::unique_ptr<Check> make_race_check() { return std::make_unique<RaceCheck>(); }

}  // namespace lanewise::exec
