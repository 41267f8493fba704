; llvm-project 135925: a pipelined loop with a phi fed by another phi.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %to1 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  %to2 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 2
  %none = icmp eq i32 %n, 0
  br i1 %none, label %exit, label %loop
loop:
  %i = phi i32 [0, %entry], [%i1, %loop]
  %last = phi i32 [%x, %entry], [%loaded, %loop]
  %before_last = phi i32 [%id, %entry], [%last, %loop]
  %old = phi i32 [0, %entry], [%new, %loop]
  %i1 = add nuw nsw i32 %i, 1
  %at = getelementptr inbounds i32, ptr addrspace(1) %from, i32 %i1
  %loaded = load i32, ptr addrspace(1) %at
  %product = mul i32 %loaded, %before_last
  %new = add i32 %old, %product
  %again = icmp ult i32 %i1, %n
  br i1 %again, label %loop, label %after
after:
  store i32 %new, ptr addrspace(1) %to0
  store i32 %last, ptr addrspace(1) %to1
  store i32 %before_last, ptr addrspace(1) %to2
  br label %exit
exit:
  ret void
}
