// Draws a picture over a background wherever a mask lets it through, into a frame that is stored by columns.
kernel void overlay(global const uint* restrict background, global const uint* restrict picture,
                    global const uchar* restrict mask, global uint* restrict frame) {
  const uint x = get_global_id(0), y = get_global_id(1);
  const uint from = y * get_global_size(0) + x, to = x * get_global_size(1) + y;
  frame[to] = background[from];
  if (mask[from]) frame[to] = picture[from];
}

// Takes the picture off again, which leaves the background only if the frame was right.
kernel void uncover(global const uint* frame, global const uchar* mask, global uint* out, uint difference) {
  const uint x = get_global_id(0), y = get_global_id(1);
  const uint from = x * get_global_size(1) + y, to = y * get_global_size(0) + x;
  out[to] = frame[from] - mask[to] * difference;
}
