// Global wave sync: semaphores and barriers for the waves of a whole launch. A row states how it changes its resource;
// whether the wave then waits follows from the state that it found.
#include <algorithm>

#include "isa/table/memory.h"
#include "isa/table/table.h"
#include "isa/wave_sync.h"

namespace lanewise::isa::table {
namespace {

u32 waiting(SyncResource state) { return state.count < 0 ? 0U - state.count : 0; }

SyncResource signal(SyncResource state, u32 count) {
  return {static_cast<i32>(state.count + count), state.releases + std::min(count, waiting(state))};
}

template <class F>
Row add_sync(Table& table, std::string_view name, u32 opcode, F /*update*/) {
  const MemoryOp memory = atomic(8, [](u64 old, u64 data, u64 /*data2*/) {
    return to_bits(F{}(from_bits<SyncResource>(old), static_cast<u16>(data)));
  });
  return table.add(Format::Ds, name, opcode, memory).action(Action::WaveSync).reads(UsesM0);
}

}  // namespace

void add_gws(Table& table) {
  using State = SyncResource;
  constexpr OperandType kValue = int_type(32);
  add_sync(table, "ds_gws_sema_release_all", 0x98, [](State state, u16) { return signal(state, waiting(state)); });
  add_sync(table, "ds_gws_init", 0x99, [](State state, u16 count) {
    return State{count, state.releases};
  }).sources({kValue});
  add_sync(table, "ds_gws_sema_v", 0x9A, [](State state, u16) { return signal(state, 1); });
  add_sync(table, "ds_gws_sema_br", 0x9B, [](State state, u16 count) {
    return signal(state, count);
  }).sources({kValue});
  add_sync(table, "ds_gws_sema_p", 0x9C, [](State state, u16) { return State{state.count - 1, state.releases}; });
  add_sync(table, "ds_gws_barrier", 0x9D, [](State state, u16 next) {
    return state.count <= 0 ? State{next, state.releases + 1} : State{state.count - 1, state.releases};
  }).sources({kValue});
}

}  // namespace lanewise::isa::table
