;; case 1
;; disable llvm-optimize
;; launch 1 2 16
define amdgpu_kernel void @kernel(ptr addrspace(1) noalias %outputs, ptr addrspace(1) noalias readonly %input) "amdgpu-flat-work-group-size"="1,2" {
b0:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %output = getelementptr inbounds [16 x i8], ptr addrspace(1) %outputs, i32 %item
  br label %b8
b8:
  %v162 = phi i32 [0, %b0], [%v157, %b8]
  %q156 = getelementptr inbounds i8, ptr addrspace(1) %input, i32 32
  %v156 = load <2 x i64>, ptr addrspace(1) %q156, align 16
  %v157 = add i32 %v162, 1
  %v159 = icmp ule i32 %v157, 7
  br i1 %v159, label %b8, label %b10
b10:
  store <2 x i64> %v156, ptr addrspace(1) %output, align 16
  ret void
}
;; expect 0 8abffe3bd4316d93c5cbef696ce8998e8abffe3bd4316d93c5cbef696ce8998e
