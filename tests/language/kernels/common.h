// A kernel whose work-items each write their own words of `out`, and have the random words `x` and `y`.
#define KERNEL(name)                                                                                              \
  static inline void name##_body(global uint* out, global const uint* in, uint id, uint x, uint y);               \
  kernel __attribute__((reqd_work_group_size(128, 1, 1))) void name(global uint* out, global const uint* in) {    \
    const uint id = __builtin_amdgcn_workitem_id_x();                                                             \
    name##_body(out + 64 * id, in, id, in[id], in[128 + id]);                                                     \
  }                                                                                                               \
  static inline __attribute__((always_inline)) void name##_body(global uint* out, global const uint* in, uint id, \
                                                                uint x, uint y)

#define PUT(index, value)                          \
  do {                                             \
    const __auto_type v = value;                   \
    __builtin_memcpy(out + (index), &v, sizeof v); \
  } while (0)
