; Stores the mask of active lanes, which is right only for waves of 64.
target triple = "amdgcn-amd-amdhsa"

declare i64 @llvm.amdgcn.ballot.i64(i1)

define amdgpu_kernel void @width(ptr addrspace(1) %out) #0 {
  %mask = call i64 @llvm.amdgcn.ballot.i64(i1 true)
  store i64 %mask, ptr addrspace(1) %out
  ret void
}

attributes #0 = {"amdgpu-flat-work-group-size"="1,64"}
