; llvm-project 124299: a boolean, uniform inside a loop that lanes leave at different times, branched on after it.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %to1 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  %limit = and i32 %x, 7
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%i1, %loop]
  %odd = phi i1 [false, %entry], [%flipped, %loop]
  %flipped = xor i1 %odd, true
  %early = icmp ult i32 %i, %n
  %i1 = add i32 %i, 1
  %again = icmp ult i32 %i, %limit
  br i1 %again, label %loop, label %after
after:
  br i1 %early, label %was_early, label %next
was_early:
  store i32 1, ptr addrspace(1) %to0
  br label %next
next:
  br i1 %odd, label %was_odd, label %exit
was_odd:
  store i32 1, ptr addrspace(1) %to1
  br label %exit
exit:
  ret void
}
