; llvm-project 176553: a switch into three blocks of one cycle, with several cases sharing a target.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %key = and i32 %x, 7
  switch i32 %key, label %exit [i32 0, label %a  i32 1, label %b  i32 2, label %c  i32 3, label %a  i32 5, label %c
                                i32 6, label %c]
a:
  %va = phi i32 [%id, %entry], [%id, %entry], [%nc, %c]
  %na = add i32 %va, 17
  br label %b
b:
  %vb = phi i32 [%n, %entry], [%na, %a]
  %nb = mul i32 %vb, 3
  %big = icmp ugt i32 %nb, 2000
  br i1 %big, label %exit, label %c
c:
  %vc = phi i32 [%key, %entry], [%key, %entry], [%key, %entry], [%nb, %b]
  %nc = xor i32 %vc, 5
  br label %a
exit:
  %result = phi i32 [-1, %entry], [%nb, %b]
  store i32 %result, ptr addrspace(1) %to0
  ret void
}
