// The bit fields of each encoding, under the manual's names. Bits 32 and up lie in the second dword.
#pragma once

#include "isa/types.h"

namespace lanewise::isa::fields {

struct Field {
  u32 low;
  u32 width;

  constexpr u64 mask() const { return low_bits(width) << low; }
};

// The top bits of the first dword, which name an encoding.
struct Prefix {
  u32 value;
  u32 width;

  constexpr Field field() const { return {32 - width, width}; }
  constexpr bool matches(u32 word) const { return word >> (32 - width) == value; }
};

// Source codes with a meaning of their own.
inline constexpr u32 kSdwaCode = 249;
inline constexpr u32 kDppCode = 250;
inline constexpr u32 kLiteralCode = 255;
inline constexpr u32 kFirstVgprCode = 256;
inline constexpr u32 kNoSaddr = 0x7F;
inline constexpr Field kLiteral = {32, 32};

namespace sop {
inline constexpr Prefix kSop2 = {0b10, 2}, kSopk = {0b1011, 4}, kSop1 = {0x17D, 9}, kSopc = {0x17E, 9},
                        kSopp = {0x17F, 9};
inline constexpr Field kSop2Op = {23, 7}, kSopkOp = {23, 5}, kSop1Op = {8, 8}, kSopcOp = {16, 7}, kSoppOp = {16, 7};
inline constexpr Field kSsrc0 = {0, 8}, kSsrc1 = {8, 8}, kSdst = {16, 7}, kSimm16 = {0, 16};
}  // namespace sop

namespace smem {
inline constexpr Prefix kPrefix = {0b110000, 6};
inline constexpr Field kSbase = {0, 6}, kSdata = {6, 7}, kSoe = {14, 1}, kGlc = {16, 1}, kImm = {17, 1}, kOp = {18, 8};
inline constexpr Field kOffset = {32, 21}, kOffsetRegister = {32, 7}, kSoffset = {57, 7};
}  // namespace smem

namespace vop {
inline constexpr Prefix kVop2 = {0, 1}, kVop1 = {0x3F, 7}, kVopc = {0x3E, 7};
inline constexpr Field kVop2Op = {25, 6}, kVop1Op = {9, 8}, kVopcOp = {17, 8};
inline constexpr Field kSrc0 = {0, 9}, kVsrc1 = {9, 8}, kVdst = {17, 8};
}  // namespace vop

namespace sdwa {
inline constexpr Field kSrc0 = {32, 8}, kDstSel = {40, 3}, kDstUnused = {43, 2}, kClamp = {45, 1}, kOmod = {46, 2};
inline constexpr Field kSdst = {40, 7}, kHasSdst = {47, 1};

struct Source {
  Field select, sext, neg, abs, scalar;
};
inline constexpr Source kSources[] = {{{48, 3}, {51, 1}, {52, 1}, {53, 1}, {55, 1}},
                                      {{56, 3}, {59, 1}, {60, 1}, {61, 1}, {63, 1}}};
}  // namespace sdwa

namespace dpp {
inline constexpr Field kSrc0 = {32, 8}, kControl = {40, 9}, kBoundCtrl = {51, 1}, kBankMask = {56, 4},
                       kRowMask = {60, 4};
inline constexpr Field kNeg[] = {{52, 1}, {54, 1}}, kAbs[] = {{53, 1}, {55, 1}};
}  // namespace dpp

namespace vop3 {
inline constexpr Prefix kPrefix = {0b110100, 6};
inline constexpr Field kVdst = {0, 8}, kAbs = {8, 3}, kOpSel = {11, 4}, kSdst = {8, 7}, kClamp = {15, 1},
                       kOp = {16, 10};
inline constexpr Field kSrc[] = {{32, 9}, {41, 9}, {50, 9}}, kOmod = {59, 2}, kNeg = {61, 3};
// Where the opcodes of the 32-bit encodings lie among VOP3's. VOPC's start at 0.
inline constexpr u32 kVop2Base = 0x100, kVop1Base = 0x140, kOwnBase = 0x1C0;
}  // namespace vop3

// The other fields are as in VOP3.
namespace vop3p {
inline constexpr Prefix kPrefix = {0x1A7, 9};
inline constexpr Field kOpSel = {11, 3}, kOpSelHi2 = {14, 1}, kOp = {16, 7}, kOpSelHi = {59, 2};
inline constexpr Field kCbsz = {8, 3}, kAbid = {11, 4}, kAccCd = {15, 1}, kAcc[] = {{59, 1}, {60, 1}}, kBlgp = {61, 3};
}  // namespace vop3p

namespace ds {
inline constexpr Prefix kPrefix = {0b110110, 6};
inline constexpr Field kOffset = {0, 16}, kGds = {16, 1}, kOp = {17, 8}, kAcc = {25, 1};
inline constexpr Field kAddr = {32, 8}, kData0 = {40, 8}, kData1 = {48, 8}, kVdst = {56, 8};
}  // namespace ds

namespace flat {
inline constexpr Prefix kPrefix = {0b110111, 6};
inline constexpr Field kOffset = {0, 13}, kSve = {13, 1}, kSegment = {14, 2}, kSc0 = {16, 1}, kNt = {17, 1},
                       kOp = {18, 7}, kSc1 = {25, 1};
inline constexpr Field kAddr = {32, 8}, kData = {40, 8}, kSaddr = {48, 7}, kAcc = {55, 1}, kVdst = {56, 8};
inline constexpr u32 kScratchSegment = 1, kGlobalSegment = 2;
}  // namespace flat

namespace mubuf {
inline constexpr Prefix kPrefix = {0b111000, 6}, kTypedPrefix = {0b111010, 6};
inline constexpr Field kOffset = {0, 12}, kOffen = {12, 1}, kIdxen = {13, 1}, kSc0 = {14, 1}, kSc1 = {15, 1},
                       kLds = {16, 1}, kNt = {17, 1}, kOp = {18, 7}, kTypedOp = {15, 4};
inline constexpr Field kVaddr = {32, 8}, kVdata = {40, 8}, kSrsrc = {48, 5}, kAcc = {55, 1}, kSoffset = {56, 8};
inline constexpr Field kFormat = {19, 7}, kTypedSc1 = {53, 1}, kTypedNt = {54, 1};
}  // namespace mubuf

}  // namespace lanewise::isa::fields
