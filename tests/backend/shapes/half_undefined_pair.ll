; llvm-project 98474: a two-element load in one arm; at the join one element meets a constant and the other an
; undefined value.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %to1 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  %odd = trunc i32 %x to i1
  br i1 %odd, label %arm, label %join
arm:
  %at = getelementptr <2 x i32>, ptr addrspace(1) %in, i32 %id
  %loaded = load <2 x i32>, ptr addrspace(1) %at
  br label %join
join:
  %pair = phi <2 x i32> [%loaded, %arm], [<i32 7, i32 undef>, %entry]
  %first = extractelement <2 x i32> %pair, i32 0
  %second = extractelement <2 x i32> %pair, i32 1
  %defined = select i1 %odd, i32 %second, i32 %id
  store i32 %first, ptr addrspace(1) %to0
  store i32 %defined, ptr addrspace(1) %to1
  ret void
}
