// clang registers a file's device code only if the file has a kernel or a variable. So that one with only functions is
// linked too, lanewise-hipcc adds this to the host half under -fgpu-rdc, and defines the name.
__attribute__((device)) char LANEWISE_UNIT;
