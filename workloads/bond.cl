// Prices bonds by discounting their payments, from the last one back.
kernel void bond(global const float* faces, global const float* yields, global float* prices, float coupon, int years) {
  const float face = faces[get_global_id(0)], growth = 1 + yields[get_global_id(0)];
  float price = face;
  for (int year = 0; year < years; ++year) price = (price + coupon * face) / growth;
  prices[get_global_id(0)] = price;
}
