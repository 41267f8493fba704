;; case 1
;; uniform_regions relaxed
;; disable llvm-optimize
;; disable simplify
;; launch 1 2 16
define amdgpu_kernel void @kernel(ptr addrspace(1) noalias %outputs, ptr addrspace(4) noalias readonly %input) "amdgpu-flat-work-group-size"="1,2" {
b0:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %output = getelementptr inbounds [16 x i8], ptr addrspace(1) %outputs, i32 %item
  %v149 = icmp sle i16 poison, 15360
  %v150 = icmp sle i1 %v149, %v149
  br label %b15
b15:
  %v151 = zext i1 %v150 to i8
  store i8 %v151, ptr addrspace(1) %output, align 16
  ret void
}
;; expect 0 ??a5a5a5a5a5a5a5a5a5a5a5a5a5a5a5??
