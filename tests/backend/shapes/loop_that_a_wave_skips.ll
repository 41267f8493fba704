; llvm-project 120121: a short loop inside an if that a whole wave skips. Run with no lanes, it would count to 2^32.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %row = lshr i32 %id, 6
  %enter = icmp ne i32 %row, 0
  br i1 %enter, label %before, label %exit
before:
  %trips = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %row)
  br label %loop
loop:
  %i = phi i32 [0, %before], [%i1, %loop]
  %old = phi i32 [%x, %before], [%new, %loop]
  %new = mul i32 %old, 5
  %i1 = add i32 %i, 1
  %again = icmp ne i32 %i1, %trips
  br i1 %again, label %loop, label %exit
exit:
  %result = phi i32 [%x, %entry], [%new, %loop]
  store i32 %result, ptr addrspace(1) %to0
  ret void
}
