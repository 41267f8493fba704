// Program control.
#include "isa/table/table.h"

namespace lanewise::isa::table {

void add_sopp(Table& table) {
  const Family sopp{table, Format::Sopp};
  const auto branch = [&](std::string_view name, u32 opcode, Condition condition, u8 reads) {
    sopp(name, opcode, Action::Branch).immediate(Immediate::Branch).reads(reads)->condition = condition;
  };
  branch("s_branch", 0x02, Condition::Always, 0);
  branch("s_cbranch_scc0", 0x04, Condition::SccZero, UsesScc);
  branch("s_cbranch_scc1", 0x05, Condition::SccSet, UsesScc);
  branch("s_cbranch_vccz", 0x06, Condition::VccZero, UsesVcc);
  branch("s_cbranch_vccnz", 0x07, Condition::VccNonZero, UsesVcc);
  branch("s_cbranch_execz", 0x08, Condition::ExecZero, UsesExec);
  branch("s_cbranch_execnz", 0x09, Condition::ExecNonZero, UsesExec);
  // No debugger is ever attached.
  branch("s_cbranch_cdbgsys", 0x17, Condition::Never, 0);
  branch("s_cbranch_cdbguser", 0x18, Condition::Never, 0);
  branch("s_cbranch_cdbgsys_or_user", 0x19, Condition::Never, 0);
  branch("s_cbranch_cdbgsys_and_user", 0x1A, Condition::Never, 0);

  sopp("s_nop", 0x00, Action::Nop).immediate(Immediate::Unsigned);
  sopp("s_endpgm", 0x01, Action::EndProgram);
  sopp("s_wakeup", 0x03, Action::Hint);
  sopp("s_barrier", 0x0A, Action::Barrier);
  sopp("s_setkill", 0x0B, Action::Unsupported).refused(kNeedsDebugger).immediate(Immediate::Unsigned);
  sopp("s_waitcnt", 0x0C, Action::Waitcnt).immediate(Immediate::Waitcnt);
  sopp("s_sethalt", 0x0D, Action::Unsupported).refused(kNeedsDebugger).immediate(Immediate::Unsigned);
  sopp("s_sleep", 0x0E, Action::Sleep).immediate(Immediate::Unsigned);
  sopp("s_setprio", 0x0F, Action::SetPriority).immediate(Immediate::Unsigned);
  sopp("s_sendmsg", 0x10, Action::SendMessage).immediate(Immediate::Message).reads(UsesM0);
  sopp("s_sendmsghalt", 0x11, Action::SendMessage).immediate(Immediate::Message).reads(UsesM0);
  sopp("s_trap", 0x12, Action::Trap).immediate(Immediate::Unsigned);
  sopp("s_icache_inv", 0x13, Action::Hint);
  sopp("s_incperflevel", 0x14, Action::Hint).immediate(Immediate::Unsigned);
  sopp("s_decperflevel", 0x15, Action::Hint).immediate(Immediate::Unsigned);
  sopp("s_ttracedata", 0x16, Action::Hint).reads(UsesM0);
  sopp("s_endpgm_saved", 0x1B, Action::Unsupported).refused(kNeedsTrapHandler);
  sopp("s_endpgm_ordered_ps_done", 0x1E, Action::Unsupported).refused(kNeedsGraphics);
  sopp("s_set_gpr_idx_off", 0x1C, Action::GprIndexOff).writes(UsesMode);
  sopp("s_set_gpr_idx_mode", 0x1D, Action::GprIndexMode)
      .immediate(Immediate::GprIndexMode)
      .reads(UsesM0)
      .writes(UsesM0);
}

}  // namespace lanewise::isa::table
