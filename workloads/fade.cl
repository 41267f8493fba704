// Fades a picture into another, frame by frame, at a rate that each pixel has in 256ths.
kernel void fade(global uchar4* picture, global const uchar4* target, global const uchar* rates, int frames) {
  const uint id = get_global_id(0), rate = rates[id];
  const uint4 goal = convert_uint4(target[id]);
  uchar4 pixel = picture[id];
  for (int i = 0; i < frames; ++i)
    pixel = convert_uchar4((convert_uint4(pixel) * (256 - rate) + goal * rate + 128) >> 8);
  picture[id] = pixel;
}
