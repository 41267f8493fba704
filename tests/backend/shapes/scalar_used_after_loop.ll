; llvm-project 67456: a vector operation on a loop-varying scalar, used only after a loop that lanes leave at
; different times.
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
  %scalar = add i32 %i, %n
  %float = uitofp i32 %scalar to float
  %product = mul i32 %scalar, %x
  %i1 = add i32 %i, 1
  %again = icmp ult i32 %i, %limit
  br i1 %again, label %loop, label %exit
exit:
  store float %float, ptr addrspace(1) %to0
  store i32 %product, ptr addrspace(1) %to1
  ret void
}
