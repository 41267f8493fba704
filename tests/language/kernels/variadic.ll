; Reads its arguments as clang does for this target.
define internal i32 @sum_of_two(i32 %scale, ...) noinline {
  %slot = alloca ptr, addrspace(5)
  %list = addrspacecast ptr addrspace(5) %slot to ptr
  call void @llvm.va_start(ptr %list)
  %arguments = load ptr, ptr %list
  %first = load i32, ptr %arguments
  %next = getelementptr i8, ptr %arguments, i64 4
  %real = load double, ptr %next, align 4
  call void @llvm.va_end(ptr %list)
  %second = fptoui double %real to i32
  %scaled = mul i32 %first, %scale
  %sum = add i32 %scaled, %second
  ret i32 %sum
}

define amdgpu_kernel void @k(ptr addrspace(1) %out, ptr addrspace(1) %in) {
  %x = load i32, ptr addrspace(1) %in
  %sum = call i32 (i32, ...) @sum_of_two(i32 10, i32 %x, double 2.5)
  store i32 %sum, ptr addrspace(1) %out
  ret void
}
