; llvm-project 221972: a private array's address needed between a scalar compare and its select, with no SGPR free.
; In a function the address is a sum, which overwrites SCC.
define internal i32 @pick(ptr addrspace(1) %in, i32 %any_n, i32 %x) noinline {
  %first = alloca [4 x i32], addrspace(5)
  %second = alloca [4 x i32], addrspace(5)
  %n = call i32 @llvm.amdgcn.readfirstlane.i32(i32 %any_n)
  %any_address = ptrtoint ptr addrspace(1) %in to i64
  %address = call i64 @llvm.amdgcn.readfirstlane.i64(i64 %any_address)
  %table = inttoptr i64 %address to ptr addrspace(4)
  %scalars = load <32 x i32>, ptr addrspace(4) %table
  %before = call i32 @llvm.vector.reduce.xor.v32i32(<32 x i32> %scalars)
  store volatile i32 %x, ptr addrspace(5) %first
  store volatile i32 %before, ptr addrspace(5) %second
  %few = icmp ult i32 %n, 2
  %chosen = select i1 %few, ptr addrspace(5) %first, ptr addrspace(5) %second
  %value = load volatile i32, ptr addrspace(5) %chosen
  %one = insertelement <32 x i32> poison, i32 %value, i32 0
  %all = shufflevector <32 x i32> %one, <32 x i32> poison, <32 x i32> zeroinitializer
  %mixed = xor <32 x i32> %scalars, %all
  %result = call i32 @llvm.vector.reduce.add.v32i32(<32 x i32> %mixed)
  ret i32 %result
}

define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %result = call i32 @pick(ptr addrspace(1) %in, i32 %n, i32 %x)
  store i32 %result, ptr addrspace(1) %to0
  ret void
}
