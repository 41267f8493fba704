#include "isa/table/table.h"

#include "isa/error.h"

namespace lanewise::isa::table {
namespace {

// Rows point at each other, so the vector must never grow.
constexpr size_t kMaxRows = 1400;

IssueClass usual_issue(const OpInfo& op) {
  if (op.is_vector_alu()) return IssueClass::Valu;
  if (op.is_vector_memory()) return IssueClass::Vmem;
  if (op.format == Format::Ds) return IssueClass::Lds;
  if (op.format == Format::Smem) return IssueClass::Smem;
  const bool jumps = op.action == Action::Branch || op.action == Action::Call || op.action == Action::SetPc ||
                     op.action == Action::SwapPc || op.action == Action::Fork || op.action == Action::Join;
  if (jumps) return IssueClass::Branch;
  return op.format == Format::Sopp ? IssueClass::Internal : IssueClass::Salu;
}

void set_mode_fields(OpInfo& op, u32 fields) {
  op.mode_fields = fields;
  op.implicit_reads = fields != 0 ? op.implicit_reads | UsesMode : op.implicit_reads & ~UsesMode;
}

u32 denormal_bits(OperandType type) { return type.is_float() ? denormal_field(type.element_bits()) : 0; }

void complete_scalar(OpInfo& op, const Signature& signature) {
  const bool compares = op.dst.kind == OperandType::Kind::LaneMask;
  if (compares) op.dst = {};
  if (signature.reads_flag) op.implicit_reads |= UsesScc;
  if (signature.writes_flag || compares) op.implicit_writes |= UsesScc;
}

void complete_floats(OpInfo& op) {
  u32 fields = denormal_bits(op.dst) & kModeKeepResults;
  if (op.reads_dst) fields |= denormal_bits(op.dst);
  for (u32 slot = 0; slot < op.src.size(); ++slot) {
    fields |= denormal_bits(op.src[slot]) & kModeKeepInputs;
    if (op.src[slot].kind == OperandType::Kind::Float) op.negatable |= 1 << slot;
  }
  set_mode_fields(op, fields);
  if (op.dst.kind == OperandType::Kind::Float) {
    op.features |= op.format == Format::Vop3p ? HasClamp : HasClamp | HasOmod;
  } else if (op.negatable != 0 && !op.dst.is_packed()) {
    op.features |= HasClamp;
  }
}

void complete_vector(OpInfo& op, const Signature& signature) {
  if (signature.reads_flag) op.implicit_reads |= UsesVcc;
  if (signature.writes_flag) op.sdst = kLaneMask;
  op.scalar_dst = op.dst.kind == OperandType::Kind::LaneMask;
  complete_floats(op);

  bool wide = false;
  for (const OperandType type : {op.dst, op.src[0], op.src[1]}) {
    wide |= type.bits == 64 && type.kind != OperandType::Kind::LaneMask;
    if (type.bits == 64 && type.kind == OperandType::Kind::Float) op.issue = IssueClass::ValuF64;
  }
  if (op.format == Format::Vop3 || op.format == Format::Vop3p) return;
  op.features |= HasVop3;
  if (!wide && !op.reads_dst) op.features |= HasSdwa;
  if (op.format != Format::Vopc) op.features |= HasDpp;
}

OperandType pair_of(OperandType type) {
  if (!type) return type;
  return {type.is_float() ? OperandType::Kind::PackedFloat : OperandType::Kind::PackedInt,
          static_cast<u16>(2 * type.bits), type.is_signed};
}

}  // namespace

Row& Row::dst(OperandType type) {
  op_.dst = type;
  return *this;
}

Row& Row::sources(std::initializer_list<OperandType> types) {
  std::ranges::copy(types, op_.src.begin());
  return *this;
}

Row& Row::reads(u8 implicit) {
  op_.implicit_reads |= implicit;
  return *this;
}

Row& Row::writes(u8 implicit) {
  op_.implicit_writes |= implicit;
  return *this;
}

Row& Row::issue(IssueClass issue) {
  op_.issue = issue;
  return *this;
}

Row& Row::action(Action action) {
  op_.action = action;
  return *this;
}

Row& Row::refused(std::string_view reason) {
  op_.refusal = reason;
  return action(Action::Unsupported);
}

Row& Row::immediate(Immediate kind) {
  op_.immediate = kind;
  return *this;
}

Row& Row::literal(i8 slot) {
  op_.literal_source = slot;
  op_.features = 0;
  op_.negatable = 0;
  return *this;
}

Row& Row::with(u8 features) {
  op_.features |= features;
  return *this;
}

Row& Row::without(u8 features) {
  op_.features &= ~features;
  return *this;
}

Row& Row::commutative() {
  op_.swapped = &op_;
  return *this;
}

Row& Row::swaps_with(std::string_view name) {
  table_.swaps_.emplace_back(&op_, name);
  return *this;
}

Row& Row::saturating(Behaviour clamped) {
  op_.saturating = clamped.statement;
  return with(HasClamp);
}

Row& Row::packed() {
  op_.packing = Packing::Pair;
  op_.dst = pair_of(op_.dst);
  for (OperandType& type : op_.src) type = pair_of(type);
  return *this;
}

Row& Row::rounded() {
  set_mode_fields(op_, op_.mode_fields | rounding_field(op_.dst.element_bits()));
  return nearest();
}

Row& Row::nearest() {
  op_.rounds = true;
  return *this;
}

Row& Row::ignores_denormal_mode() { return keeps_denormal_inputs().keeps_denormal_results(); }

Row& Row::keeps_denormal_inputs() {
  set_mode_fields(op_, op_.mode_fields & ~kModeKeepInputs);
  return *this;
}

Row& Row::keeps_denormal_results() {
  set_mode_fields(op_, op_.mode_fields & ~kModeKeepResults);
  return *this;
}

Table::Table() {
  rows_.reserve(kMaxRows);
  for (const auto add_family : {add_sop1, add_sop2, add_sopk, add_sopc, add_sopp, add_smem, add_vop1, add_vop2,
                                add_vopc, add_vop3, add_vop3p, add_mfma, add_ds, add_gws, add_vmem}) {
    add_family(*this);
  }
  index();
}

Row Table::add(Format format, std::string_view name, u32 opcode, Action action) {
  if (rows_.size() == kMaxRows) internal_error("the instruction table is full; raise kMaxRows");
  OpInfo& op = rows_.emplace_back();
  op.name = name;
  op.format = format;
  op.opcode = opcode;
  op.action = action;
  op.issue = usual_issue(op);
  op.scalar_dst = op.is_scalar_alu() || format == Format::Smem;
  if (!op.scalar_dst) op.implicit_reads = UsesExec;
  return {*this, op};
}

Row Table::add(Format format, std::string_view name, u32 opcode, Behaviour behaviour) {
  Row row = add(format, name, opcode, Action::Compute);
  OpInfo& op = rows_.back();
  const Signature& signature = *behaviour.signature;
  op.statement = behaviour.statement;
  op.dst = signature.dst;
  op.src = signature.src;
  op.reads_dst = signature.reads_dst;
  if (op.is_scalar_alu()) {
    complete_scalar(op, signature);
  } else {
    complete_vector(op, signature);
  }
  return row;
}

Row Table::add(Format format, std::string_view name, u32 opcode, const MemoryOp& memory) {
  Row row = add(format, name, opcode, Action::Memory);
  row->memory = memory;
  row->reads_dst = memory.kind == MemoryOp::Kind::Load && memory.d16 != MemoryOp::D16::No;
  return row;
}

std::string_view Table::join(std::initializer_list<std::string_view> parts) {
  std::string& name = names_.emplace_back();
  for (const std::string_view part : parts) name += part;
  return name;
}

void Table::index() {
  by_name_.reserve(rows_.size());
  for (OpInfo& op : rows_) {
    std::vector<Opcode>& numbers = by_number_[static_cast<size_t>(op.format)];
    if (numbers.size() <= op.opcode) numbers.resize(2 * op.opcode + 1);
    if (numbers[op.opcode] != nullptr || !by_name_.emplace(op.name, &op).second) {
      internal_error("{} repeats a name or an opcode in the instruction table", op.name);
    }
    numbers[op.opcode] = &op;
  }
  for (const auto& [op, name] : swaps_) {
    OpInfo* other = by_name_.at(name);
    op->swapped = other;
    other->swapped = op;
  }
}

Opcode Table::find(std::string_view name) const {
  const auto found = by_name_.find(name);
  return found == by_name_.end() ? nullptr : found->second;
}

Opcode Table::find(Format format, u32 opcode) const {
  const std::vector<Opcode>& numbers = by_number_[static_cast<size_t>(format)];
  return opcode < numbers.size() ? numbers[opcode] : nullptr;
}

Row Family::operator()(std::string_view name, u32 opcode, Action action) const {
  return table.add(format, suffix.empty() ? name : table.join({name, suffix}), opcode + opcode_offset, action);
}

Row Family::operator()(std::string_view name, u32 opcode, Behaviour behaviour) const {
  return table.add(format, suffix.empty() ? name : table.join({name, suffix}), opcode + opcode_offset, behaviour);
}

}  // namespace lanewise::isa::table
