// Which bits of registers, private memory and LDS are undefined, and where each such value came from. A register that
// is defined in a lane, or untouched, costs a bit of a mask.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "isa/target.h"
#include "sim/exec/wave.h"

namespace lanewise::exec::uninitialised {

// The read that first met an undefined value.
struct Origin {
  // The last three are the bytes of a widened load that lie out of bounds.
  enum class Kind : u8 { Unread, Sgpr, Vgpr, Agpr, Scc, Lds, Private, PastBuffer, PastLds, PastStack };

  u64 where = 0;  // A register's number, or an address.
  Pc pc = 0;
  Kind kind = Kind::Unread;
  bool is_computed = false;  // The value has since been through arithmetic, so it is no padding.

  bool is_out_of_bounds() const { return kind >= Kind::PastBuffer; }
  bool is_register() const { return kind < Kind::Lds; }
};

// Of one dword.
struct Taint {
  u32 bits = 0;
  Origin origin;

  explicit operator bool() const { return bits != 0; }
  Taint masked(u32 mask) const { return {bits & mask, origin}; }
  Taint read_by(const Origin& read) const { return {bits, origin.kind == Origin::Kind::Unread ? read : origin}; }
  Taint operator|(const Taint& other) const { return {bits | other.bits, bits != 0 ? origin : other.origin}; }
};

inline constexpr Taint kUntouched = {.bits = ~0U};

// A vector register, or a dword of each lane's private memory.
class Row {
 public:
  u64 undefined_lanes() const { return undefined_; }
  void define(u64 lanes) { undefined_ &= ~lanes; }
  void reset() {
    undefined_ = ~u64{0};
    traced_ = 0;
  }

  Taint get(u32 lane) const {
    if ((undefined_ >> lane & 1) == 0) return {};
    return (traced_ >> lane & 1) != 0 ? (*taints_)[lane] : kUntouched;
  }

  void set(u32 lane, const Taint& taint) {
    const u64 bit = u64{1} << lane;
    if (!taint) return define(bit);
    if (!taints_) taints_ = std::make_unique<std::array<Taint, isa::kMaxWaveSize>>();
    undefined_ |= bit;
    traced_ |= bit;
    (*taints_)[lane] = taint;
  }

 private:
  u64 undefined_ = ~u64{0};
  u64 traced_ = 0;  // The undefined lanes that have an entry in `taints_`. The rest are untouched.
  std::unique_ptr<std::array<Taint, isa::kMaxWaveSize>> taints_;
};

inline constexpr size_t kScalarSlots = std::tuple_size_v<decltype(Wave::sgprs)>;

struct WaveShadow {
  std::array<u32, kScalarSlots> sgpr_bits = {};  // By operand code.
  Taint scc;
  std::vector<Row> vgprs;
  std::vector<Row> agprs;
  std::vector<Row> stack;  // Grown as it is touched.
  std::array<Origin, kScalarSlots> sgpr_origins;
};

struct LdsShadow {
  std::vector<u32> bits;                    // By dword.
  std::unordered_map<u32, Origin> origins;  // Of the dwords to which an undefined value was stored.
};

}  // namespace lanewise::exec::uninitialised
