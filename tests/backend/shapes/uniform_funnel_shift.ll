; llvm-project 199052: a uniform funnel shift by a constant.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %to1 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  %to2 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 2
  %to3 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 3
  %pair = load <2 x i32>, ptr addrspace(1) %in
  %a = extractelement <2 x i32> %pair, i32 0
  %b = extractelement <2 x i32> %pair, i32 1
  %left = call i32 @llvm.fshl.i32(i32 %a, i32 %b, i32 7)
  %right = call i32 @llvm.fshr.i32(i32 %a, i32 %n, i32 37)
  %whole = call i32 @llvm.fshl.i32(i32 %a, i32 %b, i32 32)
  %wide = bitcast <2 x i32> %pair to i64
  %turned = call i64 @llvm.fshr.i64(i64 %wide, i64 %wide, i64 45)
  %low = trunc i64 %turned to i32
  store i32 %left, ptr addrspace(1) %to0
  store i32 %right, ptr addrspace(1) %to1
  store i32 %whole, ptr addrspace(1) %to2
  store i32 %low, ptr addrspace(1) %to3
  ret void
}
