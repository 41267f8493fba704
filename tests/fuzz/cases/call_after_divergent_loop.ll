;; case 1
;; uniform_regions structurize
;; disable llvm-optimize
;; launch 1 2 16
define amdgpu_kernel void @kernel(ptr addrspace(1) noalias %outputs, ptr addrspace(4) noalias readonly %input) "amdgpu-flat-work-group-size"="1,2" {
b0:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %output = getelementptr inbounds [16 x i8], ptr addrspace(1) %outputs, i32 %item
  %q246 = getelementptr inbounds i8, ptr addrspace(4) %input, i32 230
  %v246 = load i8, ptr addrspace(4) %q246, align 2
  %v248 = add i8 127, %v246
  br label %b10
b3:
  %v249 = call i16 @f2(i8 143, i16 61352)
  ret void
b10:
  %p251 = getelementptr inbounds [2 x i8], ptr addrspace(4) %input, i32 63
  %q251 = getelementptr inbounds i8, ptr addrspace(4) %p251, i32 358
  %v251 = load i16, ptr addrspace(4) %q251, align 2
  %v252 = icmp slt i16 %v251, 9
  br i1 %v252, label %b10, label %b11
b11:
  %v254 = call i16 @f2(i8 %v248, i16 61352)
  br label %b14
b14:
  %v256 = icmp sgt i8 %v248, 0
  br i1 %v256, label %b10, label %b3
}
define internal i16 @f2(i8 %v0, i16 %v1) noinline {
b0:
  ret i16 undef
}
