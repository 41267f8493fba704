#pragma once

#include <array>

#include "isa/opcode.h"
#include "sim/stats/timing.h"

namespace lanewise::core {

// In one turn a SIMD issues at most one instruction to each pipe. Waits, barriers and s_nop need none.
// A matrix instruction also takes the vector ALU's turn.
enum class Pipe : u8 { Matrix, Valu, Scalar, Branch, Lds, Vmem, None };
inline constexpr size_t kPipes = static_cast<size_t>(Pipe::None);

constexpr Pipe pipe_of(isa::IssueClass issue_class) {
  using isa::IssueClass;
  switch (issue_class) {
    case IssueClass::Salu:
    case IssueClass::Smem: return Pipe::Scalar;
    case IssueClass::Branch: return Pipe::Branch;
    case IssueClass::Internal: return Pipe::None;
    case IssueClass::Lds: return Pipe::Lds;
    case IssueClass::Vmem: return Pipe::Vmem;
    case IssueClass::Mfma: return Pipe::Matrix;
    default: return Pipe::Valu;
  }
}

// By pipe. A wave that needs none is never kept waiting.
inline constexpr std::array<stats::Stall, kPipes + 1> kBusyCauses = {
    stats::Stall::ValuBusy, stats::Stall::ValuBusy, stats::Stall::ScalarBusy, stats::Stall::ScalarBusy,
    stats::Stall::LdsBusy,  stats::Stall::VmemBusy, stats::Stall::Issued};

}  // namespace lanewise::core
