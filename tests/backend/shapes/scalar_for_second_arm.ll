; Ventus 212: a scalar read only in the arm that runs second, while the first arm wants its register. Each arm has
; such a scalar, so their order does not matter.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %to1 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  %to2 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 2
  %left_scalar = mul i32 %n, 12345
  %right_scalar = add i32 %left_scalar, %n
  %both = xor i32 %left_scalar, %right_scalar
  store i32 %both, ptr addrspace(1) %to2
  %odd = trunc i32 %x to i1
  br i1 %odd, label %left, label %right
left:
  %left_at = getelementptr <16 x i32>, ptr addrspace(1) %in, i32 1
  %left_row = load <16 x i32>, ptr addrspace(1) %left_at
  %left_sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %left_row)
  %left_result = xor i32 %left_sum, %left_scalar
  store i32 %left_result, ptr addrspace(1) %to0
  br label %join
right:
  %right_at = getelementptr <16 x i32>, ptr addrspace(1) %in, i32 2
  %right_row = load <16 x i32>, ptr addrspace(1) %right_at
  %right_sum = call i32 @llvm.vector.reduce.add.v16i32(<16 x i32> %right_row)
  %right_result = xor i32 %right_sum, %right_scalar
  store i32 %right_result, ptr addrspace(1) %to1
  br label %join
join:
  ret void
}
