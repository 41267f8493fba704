; llvm-project 217737: a loop that starts with an inner loop and has two lane-dependent continues.
define amdgpu_kernel void @shape(ptr addrspace(1) noalias %out, ptr addrspace(1) noalias %in, i32 %n) {
entry:
  %id = call i32 @llvm.amdgcn.workitem.id.x()
  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id
  %x = load i32, ptr addrspace(1) %from
  %to0 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 0
  %to1 = getelementptr [4 x i32], ptr addrspace(1) %out, i32 %id, i32 1
  %inner_trips = and i32 %id, 3
  %first_limit = and i32 %x, 3
  %second_limit = urem i32 %id, 7
  br label %outer
outer:
  %trips = phi i32 [0, %entry], [%next, %first], [%next, %second]
  %start = phi i32 [%x, %entry], [%sum, %first], [%mixed, %second]
  br label %inner
inner:
  %j = phi i32 [0, %outer], [%j1, %inner]
  %old = phi i32 [%start, %outer], [%sum, %inner]
  %scaled = mul i32 %old, 3
  %sum = add i32 %scaled, %j
  %j1 = add i32 %j, 1
  %again = icmp ult i32 %j1, %inner_trips
  br i1 %again, label %inner, label %first
first:
  %next = add i32 %trips, 1
  %c1 = icmp ult i32 %next, %first_limit
  br i1 %c1, label %outer, label %second
second:
  %mixed = xor i32 %sum, %next
  %c2 = icmp ult i32 %next, %second_limit
  br i1 %c2, label %outer, label %exit
exit:
  store i32 %next, ptr addrspace(1) %to0
  store i32 %mixed, ptr addrspace(1) %to1
  ret void
}
