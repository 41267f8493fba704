; llvm-project 132954: a loop exit that lands on a self-looping block with a phi.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %limit = and i32 %id, 7
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%i1, %latch]
  %shifted = lshr i32 %x, %i
  %low = and i32 %shifted, 3
  %leave = icmp eq i32 %low, 0
  br i1 %leave, label %self, label %latch
latch:
  %i1 = add i32 %i, 1
  %more = icmp ult i32 %i1, %limit
  br i1 %more, label %loop, label %exit
self:
  %old = phi i32 [%i, %loop], [%new, %self]
  %new = add i32 %old, 7
  %again = icmp ult i32 %new, %id
  br i1 %again, label %self, label %exit
exit:
  %result = phi i32 [%i1, %latch], [%new, %self]
  store i32 %result, ptr addrspace(1) %to0
  ret void
}
