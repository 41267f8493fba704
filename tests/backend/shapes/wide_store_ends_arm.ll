; llvm-project 202333: a four-register store ends an arm, and the join's first instruction overwrites its data.
; The hazard checker is the judge, as the functional model has no hazards.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %at = getelementptr <4 x i32>, ptr addrspace(1) %in, i32 %id
  %data = load <4 x i32>, ptr addrspace(1) %at
  %many = icmp ugt i32 %n, 1
  br i1 %many, label %arm, label %join
arm:
  store <4 x i32> %data, ptr addrspace(1) %to0
  br label %join
join:
  %changed = add <4 x i32> %data, <i32 1, i32 2, i32 3, i32 4>
  %odd = trunc i32 %x to i1
  br i1 %odd, label %again, label %exit
again:
  store <4 x i32> %changed, ptr addrspace(1) %to0
  br label %exit
exit:
  ret void
}
