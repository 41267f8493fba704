; llvm-project 178316: store data, release fence, store a flag. The write-back must be waited for before the flag.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %to1 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  %to2 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 2
  %to3 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 3
  store i32 %x, ptr addrspace(1) %to0
  fence syncscope("agent") release
  store atomic i32 1, ptr addrspace(1) %to1 syncscope("agent") monotonic, align 4
  store i32 %id, ptr addrspace(1) %to2
  fence release
  store atomic i32 1, ptr addrspace(1) %to3 monotonic, align 4
  ret void
}
