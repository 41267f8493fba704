kernel void mark(global uchar* bytes, ulong stride) { bytes[get_global_id(0) * stride] = 1; }
