; llvm-project 222247: a directed-rounding conversion, then a call or a return. Both must see the default mode.
define internal half @nearest(float %value) noinline {
  %result = fptrunc float %value to half
  ret half %result
}

define internal void @downward(float %value, ptr addrspace(1) %to) noinline {
  %result = call half @llvm.fptrunc.round.f16.f32(float %value, metadata !"round.downward")
  store half %result, ptr addrspace(1) %to
  ret void
}

define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %to1 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  %to2 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 2
  %to3 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 3
  %fraction = and i32 %x, 8388607
  %bits = or i32 %fraction, 1065353216
  %value = bitcast i32 %bits to float
  %up = call half @llvm.fptrunc.round.f16.f32(float %value, metadata !"round.upward")
  store volatile half %up, ptr addrspace(1) %to0
  %called = call half @nearest(float %value)
  store half %called, ptr addrspace(1) %to1
  call void @downward(float %value, ptr addrspace(1) %to2)
  %reloaded = load volatile i32, ptr addrspace(1) %from
  %fraction2 = and i32 %reloaded, 8388607
  %bits2 = or i32 %fraction2, 1065353216
  %value2 = bitcast i32 %bits2 to float
  %returned = fptrunc float %value2 to half
  store half %returned, ptr addrspace(1) %to3
  ret void
}
