; llvm-project 58861: a latch on a constant true, around a self-loop that can be skipped.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %limit = and i32 %id, 3
  br label %outer
outer:
  %i = phi i32 [0, %entry], [%i1, %latch]
  %start = phi i32 [1, %entry], [%merged, %latch]
  %i1 = add i32 %i, 1
  %done = icmp ugt i32 %i, %limit
  br i1 %done, label %exit, label %choose
choose:
  %shifted = lshr i32 %x, %i
  %enter = trunc i32 %shifted to i1
  br i1 %enter, label %self, label %latch
self:
  %old = phi i32 [%start, %choose], [%new, %self]
  %new = add i32 %old, 3
  %low = and i32 %new, 4
  %again = icmp ne i32 %low, 0
  br i1 %again, label %self, label %latch
latch:
  %merged = phi i32 [%start, %choose], [%new, %self]
  br i1 true, label %outer, label %exit
exit:
  %result = phi i32 [%start, %outer], [-1, %latch]
  store i32 %result, ptr addrspace(1) %to0
  ret void
}
