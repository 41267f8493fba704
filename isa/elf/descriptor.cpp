#include "isa/elf/descriptor.h"

#include <llvm/Support/AMDHSAKernelDescriptor.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "isa/error.h"
#include "isa/target.h"

namespace lanewise::isa::elf {
namespace {

using namespace llvm::amdhsa;

constexpr u32 kRegisterBlock = 8;
constexpr u32 kAccumBlock = 4;
constexpr u32 kModeFloatFields = 0xFF;
constexpr u32 kRsrc1FloatFields = kModeFloatFields << COMPUTE_PGM_RSRC1_FLOAT_ROUND_MODE_32_SHIFT;

u32 field(u32 mask, u32 value) { return (value << std::countr_zero(mask)) & mask; }
u32 extract(u32 word, u32 mask) { return (word & mask) >> std::countr_zero(mask); }
u32 register_blocks(u32 count) { return ceil_div(std::max(count, 1U), kRegisterBlock); }

// Calls `visit(word, mask, flag)` for each one-bit field that says what a new wave's registers hold.
template <class Initial, class Visit>
void for_each_flag(kernel_descriptor_t& descriptor, Initial& initial, Visit visit) {
  auto& properties = descriptor.kernel_code_properties;
  visit(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_PTR, initial.dispatch_pointer);
  visit(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_QUEUE_PTR, initial.queue_pointer);
  visit(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_KERNARG_SEGMENT_PTR, initial.kernarg_pointer);
  visit(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_DISPATCH_ID, initial.dispatch_id);
  visit(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_SIZE, initial.private_size);
  auto& rsrc2 = descriptor.compute_pgm_rsrc2;
  visit(rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_X, initial.group_id[0]);
  visit(rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Y, initial.group_id[1]);
  visit(rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_ID_Z, initial.group_id[2]);
  visit(rsrc2, COMPUTE_PGM_RSRC2_ENABLE_SGPR_WORKGROUP_INFO, initial.group_info);
}

void refuse_unsupported(const kernel_descriptor_t& descriptor, const Kernel& kernel) {
  const auto refuse = [&](u32 word, u32 mask, std::string_view what) {
    if ((word & mask) != 0) bad_input("kernel {}: its descriptor asks for {}, which is unsupported", kernel.name, what);
  };
  const u32 properties = descriptor.kernel_code_properties;
  refuse(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_PRIVATE_SEGMENT_BUFFER, "a private segment buffer");
  refuse(properties, KERNEL_CODE_PROPERTY_ENABLE_SGPR_FLAT_SCRATCH_INIT, "flat scratch initialisation");
  refuse(properties, KERNEL_CODE_PROPERTY_ENABLE_WAVEFRONT_SIZE32, "wave32");
}

void read_initial_registers(kernel_descriptor_t& descriptor, Kernel& kernel) {
  InitialRegisters& initial = kernel.initial;
  for_each_flag(descriptor, initial, [](u32 word, u32 mask, bool& flag) { flag = (word & mask) != 0; });
  initial.preloaded_kernarg_dwords = extract(descriptor.kernarg_preload, KERNARG_PRELOAD_SPEC_LENGTH);
  initial.preload_offset_dwords = extract(descriptor.kernarg_preload, KERNARG_PRELOAD_SPEC_OFFSET);
  initial.item_id_dimensions =
      std::min(extract(descriptor.compute_pgm_rsrc2, COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID) + 1, 3U);
  const u32 user_sgprs = extract(descriptor.compute_pgm_rsrc2, COMPUTE_PGM_RSRC2_USER_SGPR_COUNT);
  if (user_sgprs != initial.user_sgprs()) {
    bad_input("kernel {}: its descriptor counts {} user SGPRs but enables {}", kernel.name, user_sgprs,
              initial.user_sgprs());
  }
}

}  // namespace

void write_descriptor(const Kernel& kernel, std::span<u8> image) {
  const InitialRegisters& initial = kernel.initial;
  kernel_descriptor_t descriptor = {};
  descriptor.group_segment_fixed_size = kernel.lds_bytes;
  descriptor.private_segment_fixed_size = kernel.scratch_bytes;
  descriptor.kernarg_size = kernel.kernarg_bytes;
  descriptor.kernel_code_entry_byte_offset = static_cast<i64>(kernel.entry - kernel.descriptor);
  descriptor.compute_pgm_rsrc3 = field(COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET, kernel.accum_offset / kAccumBlock - 1);
  descriptor.compute_pgm_rsrc1 =
      field(COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT, register_blocks(kernel.vgprs) - 1) |
      field(COMPUTE_PGM_RSRC1_GRANULATED_WAVEFRONT_SGPR_COUNT, register_blocks(kernel.sgprs + kSpecialSgprs) - 1) |
      field(kRsrc1FloatFields, kernel.mode) |
      field(COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP, extract(kernel.mode, kModeDx10Clamp)) |
      field(COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE, extract(kernel.mode, kModeIeee)) |
      field(COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL, extract(kernel.mode, kModeF16Saturates));
  descriptor.compute_pgm_rsrc2 =
      field(COMPUTE_PGM_RSRC2_ENABLE_PRIVATE_SEGMENT, kernel.scratch_bytes > 0 || kernel.uses_dynamic_stack) |
      field(COMPUTE_PGM_RSRC2_USER_SGPR_COUNT, initial.user_sgprs()) |
      field(COMPUTE_PGM_RSRC2_ENABLE_VGPR_WORKITEM_ID, initial.item_id_dimensions - 1);
  descriptor.kernel_code_properties = field(KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK, kernel.uses_dynamic_stack);
  descriptor.kernarg_preload = field(KERNARG_PRELOAD_SPEC_LENGTH, initial.preloaded_kernarg_dwords) |
                               field(KERNARG_PRELOAD_SPEC_OFFSET, initial.preload_offset_dwords);
  for_each_flag(descriptor, initial, [](auto& word, u32 mask, bool flag) { word |= field(mask, flag); });
  std::memcpy(image.data() + kernel.descriptor, &descriptor, kDescriptorBytes);
}

void read_descriptor(std::span<const u8> image, Kernel& kernel) {
  if (kernel.descriptor > image.size() || image.size() - kernel.descriptor < kDescriptorBytes) {
    bad_input("kernel {}: its descriptor lies outside the image", kernel.name);
  }
  kernel_descriptor_t descriptor;
  std::memcpy(&descriptor, image.data() + kernel.descriptor, kDescriptorBytes);
  refuse_unsupported(descriptor, kernel);
  read_initial_registers(descriptor, kernel);

  kernel.entry = kernel.descriptor + descriptor.kernel_code_entry_byte_offset;
  kernel.lds_bytes = descriptor.group_segment_fixed_size;
  kernel.scratch_bytes = descriptor.private_segment_fixed_size;
  kernel.uses_dynamic_stack |= (descriptor.kernel_code_properties & KERNEL_CODE_PROPERTY_USES_DYNAMIC_STACK) != 0;
  kernel.accum_offset =
      (extract(descriptor.compute_pgm_rsrc3, COMPUTE_PGM_RSRC3_GFX90A_ACCUM_OFFSET) + 1) * kAccumBlock;

  const u32 rsrc1 = descriptor.compute_pgm_rsrc1;
  kernel.mode = extract(rsrc1, kRsrc1FloatFields) |
                field(kModeDx10Clamp, extract(rsrc1, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_DX10_CLAMP)) |
                field(kModeIeee, extract(rsrc1, COMPUTE_PGM_RSRC1_GFX6_GFX11_ENABLE_IEEE_MODE)) |
                field(kModeF16Saturates, extract(rsrc1, COMPUTE_PGM_RSRC1_GFX9_PLUS_FP16_OVFL));
  // The metadata's count is exact, but the hardware allocates by the descriptor, so that wins where they disagree.
  const u32 blocks = extract(rsrc1, COMPUTE_PGM_RSRC1_GRANULATED_WORKITEM_VGPR_COUNT) + 1;
  if (register_blocks(kernel.vgprs) != blocks) kernel.vgprs = blocks * kRegisterBlock;
  kernel.agprs = std::min(kernel.agprs, kernel.vgprs);
}

}  // namespace lanewise::isa::elf
