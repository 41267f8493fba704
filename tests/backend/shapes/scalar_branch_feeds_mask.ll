; llvm-project 179267: a block that ends in a scalar compare and branch, and also feeds a divergent boolean phi.
; Merging the mask overwrites SCC.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %odd = trunc i32 %x to i1
  %small = icmp ult i32 %x, 2000000000
  br i1 %odd, label %arm, label %join
arm:
  %few = icmp ult i32 %n, 2
  br i1 %few, label %join, label %loop
loop:
  %i = phi i32 [1, %arm], [%i1, %loop]
  %seen = phi i1 [%small, %arm], [%toggled, %loop]
  %shifted = lshr i32 %x, %i
  %bit = trunc i32 %shifted to i1
  %toggled = xor i1 %seen, %bit
  %i1 = add i32 %i, 1
  %again = icmp ult i32 %i1, %n
  br i1 %again, label %loop, label %join
join:
  %flag = phi i1 [true, %entry], [%small, %arm], [%toggled, %loop]
  %result = select i1 %flag, i32 %x, i32 %id
  store i32 %result, ptr addrspace(1) %to0
  ret void
}
