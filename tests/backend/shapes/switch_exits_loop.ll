; llvm-project 166485: a switch as a loop's exiting branch, with three different exits.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %to1 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  %to2 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 2
  %to3 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 3
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%i1, %loop]
  %rest = phi i32 [%x, %entry], [%shifted, %loop]
  %i1 = add i32 %i, 1
  %shifted = lshr i32 %rest, 3
  %key = and i32 %rest, 7
  switch i32 %key, label %loop [i32 0, label %zero  i32 3, label %three  i32 6, label %six]
zero:
  store i32 %i1, ptr addrspace(1) %to0
  ret void
three:
  store i32 %shifted, ptr addrspace(1) %to1
  ret void
six:
  store i32 %i, ptr addrspace(1) %to2
  store i32 %rest, ptr addrspace(1) %to3
  ret void
}
