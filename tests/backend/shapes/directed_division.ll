; ZLUDA 416: f32 division under a directed rounding mode. Its steps must round to nearest, and only the last not.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) strictfp {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %to1 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  %to2 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 2
  %to3 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 3
  %sign_and_fraction = and i32 %x, -2139095041
  %a_bits = or i32 %sign_and_fraction, 1065353216
  %a = bitcast i32 %a_bits to float
  %step = mul i32 %id, 262144
  %b_bits = add i32 %step, 1065353216
  %b = bitcast i32 %b_bits to float
  %q0 = call float @llvm.experimental.constrained.fdiv.f32(float %a, float %b, metadata !"round.upward",
                                                            metadata !"fpexcept.ignore") strictfp
  store float %q0, ptr addrspace(1) %to0
  %q1 = call float @llvm.experimental.constrained.fdiv.f32(float %a, float %b, metadata !"round.downward",
                                                            metadata !"fpexcept.ignore") strictfp
  store float %q1, ptr addrspace(1) %to1
  %q2 = call float @llvm.experimental.constrained.fdiv.f32(float %a, float %b, metadata !"round.towardzero",
                                                            metadata !"fpexcept.ignore") strictfp
  store float %q2, ptr addrspace(1) %to2
  %q3 = call float @llvm.experimental.constrained.fdiv.f32(float %a, float %b, metadata !"round.tonearest",
                                                            metadata !"fpexcept.ignore") strictfp
  store float %q3, ptr addrspace(1) %to3
  ret void
}
