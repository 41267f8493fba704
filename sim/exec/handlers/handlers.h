// The plain handlers, which between them run every instruction. Those in simd/ take over the common cases, and fall
// back on these.
#pragma once

#include "sim/exec/context.h"

namespace lanewise::exec {

Handler scalar_handler(const isa::OpInfo& row);   // Compute, SaveExec and WriteExec.
Handler control_handler(const isa::OpInfo& row);  // Jumps, hardware registers, waits and the like.
Handler cross_lane_handler(const isa::OpInfo& row);
void execute_no_code(const Op& op, Wave& wave, Context& context);

// A vector ALU instruction through its scalar statement.
void execute_vector(const Op& op, Wave& wave, Context& context);
// The same for some lanes only. Returns their bits of the mask result, and writes no SGPR.
u64 execute_vector_lanes(const Op& op, Wave& wave, Context& context, u64 lanes);

void execute_quad_sums(const Op& op, Wave& wave, Context& context);
void execute_matrix(const Op& op, Wave& wave, Context& context);

Handler scalar_memory_handler(const isa::OpInfo& row);
void execute_lds(const Op& op, Wave& wave, Context& context);
void execute_global(const Op& op, Wave& wave, Context& context);
void execute_flat(const Op& op, Wave& wave, Context& context);
void execute_scratch(const Op& op, Wave& wave, Context& context);
void execute_buffer(const Op& op, Wave& wave, Context& context);
void execute_with_lds(const Op& op, Wave& wave, Context& context);  // See isa::moves_lds_data.
void execute_wave_sync(const Op& op, Wave& wave, Context& context);

// Hardware registers that s_getreg can read besides MODE.
inline constexpr u32 kHwRegHwId = 4;
inline constexpr u32 kHwRegMemoryBases = 15;
inline constexpr u32 kHwRegXccId = 20;

}  // namespace lanewise::exec
