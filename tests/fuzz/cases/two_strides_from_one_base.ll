;; case 1
;; launch 1 2 48
define amdgpu_kernel void @kernel(ptr addrspace(1) noalias %outputs, ptr addrspace(4) noalias readonly %input) "amdgpu-flat-work-group-size"="1,2" {
b0:
  %item = call i32 @llvm.amdgcn.workitem.id.x()
  %output = getelementptr inbounds [48 x i8], ptr addrspace(1) %outputs, i32 %item
  %v314 = call i32 @llvm.amdgcn.workitem.id.x()
  %v315 = and i32 %v314, 31
  %p316 = getelementptr inbounds [4 x i8], ptr addrspace(4) %input, i32 %v315
  %q316 = getelementptr inbounds i8, ptr addrspace(4) %p316, i32 340
  %v316 = load <4 x i32>, ptr addrspace(4) %q316, align 4
  store <4 x i32> %v316, ptr addrspace(1) %output, align 16
  %v318 = and i32 %v314, 31
  %d319 = getelementptr i8, ptr addrspace(4) %input, i32 -2097152
  %p319 = getelementptr [4 x i8], ptr addrspace(4) %d319, i32 %v318
  %q319 = getelementptr i8, ptr addrspace(4) %p319, i32 2097352
  %v319 = load <4 x i32>, ptr addrspace(4) %q319, align 4
  %q320 = getelementptr inbounds i8, ptr addrspace(1) %output, i32 16
  store <4 x i32> %v319, ptr addrspace(1) %q320, align 16
  %v321 = and i32 %v314, 31
  %p322 = getelementptr inbounds [8 x i8], ptr addrspace(4) %input, i32 %v321
  %q322 = getelementptr inbounds i8, ptr addrspace(4) %p322, i32 192
  %v322 = load <2 x i32>, ptr addrspace(4) %q322, align 8
  br label %b4
b4:
  %q323 = getelementptr inbounds i8, ptr addrspace(1) %output, i32 32
  store <2 x i32> %v322, ptr addrspace(1) %q323, align 16
  ret void
}
;; expect 0 0200000041bcdb240200000000000000000000002ddee547ffdebf642200000000000000e76c9451
;; expect 48 41bcdb240200000000000000175746342ddee547ffdebf6422000000a631997a000000002ddee547
