// Needs no header, so that it builds quickly.
__attribute__((device)) int bias = 5;

extern "C" __attribute__((global)) void add(char amount, int* out) {
  out[__builtin_amdgcn_workitem_id_x()] += amount + bias;
}
