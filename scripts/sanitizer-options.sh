# Sourced by scripts/sanitize and scripts/fuzz.

# LLVM's allocators poison memory in their inline code, and libLLVM, which is not instrumented, then uses it.
export ASAN_OPTIONS=allow_user_poisoning=0:detect_stack_use_after_return=1
export UBSAN_OPTIONS=print_stacktrace=1
export TSAN_OPTIONS=halt_on_error=1
