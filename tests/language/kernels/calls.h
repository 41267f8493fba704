// Plain C++ that runs on the device and, for the expected values, on the host.
#pragma once

#ifdef __HIP__
#define FUNCTION __device__ __attribute__((noinline))
#else
#define FUNCTION
#endif

using Operation = unsigned (*)(unsigned, unsigned);

FUNCTION inline unsigned add(unsigned a, unsigned b) { return a + b; }
FUNCTION inline unsigned divide(unsigned a, unsigned b) { return a / (b % 100 + 1); }
FUNCTION inline unsigned count_steps(unsigned a, unsigned b) {
  unsigned steps = 0;
  for (; a > b; a /= 3) ++steps;
  return steps;
}

FUNCTION inline unsigned through_a_table(unsigned x, unsigned y) {
  const Operation table[] = {add, divide, count_steps};
  for (unsigned i = y % 4; i > 0; --i) x = table[x % 3](x, y >> 8) + i;
  return x;
}

struct Shape {
  FUNCTION virtual double area() const = 0;
  FUNCTION virtual void grow() {}
};

struct Square final : Shape {
  FUNCTION explicit Square(unsigned length) : side(length) {}
  FUNCTION double area() const override { return side * side; }
  FUNCTION void grow() override { ++side; }
  double side;
};

struct Line final : Shape {
  FUNCTION double area() const override { return 0; }
};

FUNCTION inline unsigned grown_area(Shape& shape) {
  shape.grow();
  return static_cast<unsigned>(shape.area());
}

FUNCTION inline unsigned virtual_calls(unsigned x, unsigned y) {
  Square square(y % 1000);
  Line line;
  return grown_area(x % 3 == 0 ? static_cast<Shape&>(line) : square) + 1;
}

struct Tag {
  FUNCTION virtual unsigned tag() const { return number; }
  unsigned number = 1;
};

struct Left : virtual Tag {
  FUNCTION virtual unsigned left() const { return 2; }
};

struct Right : virtual Tag {
  FUNCTION virtual unsigned right() const { return 3; }
};

struct Diamond final : Left, Right {
  FUNCTION explicit Diamond(unsigned seed) : own(seed) {}
  FUNCTION unsigned tag() const override { return own + number; }
  FUNCTION unsigned right() const override { return own * 5; }
  unsigned own;
};

FUNCTION inline unsigned ask(const Right& object) { return object.right() ^ object.tag() ^ object.number << 8; }

FUNCTION inline unsigned several_bases(unsigned x, unsigned y) {
  const Diamond diamond(y);
  const Right plain;
  return ask(x % 3 == 0 ? plain : diamond);
}

FUNCTION inline unsigned computed_goto(unsigned x, unsigned y) {
#pragma clang diagnostic ignored "-Wgnu-label-as-value"
  static const void* const kSteps[] = {&&triple, &&invert, &&triple, &&done};
  x |= 3U << 30;
triple:
  y = y * 3 + 1;
  x >>= 2;
  goto* kSteps[x % 4];
invert:
  y = ~y;
  goto*(y % 5 == 0 ? &&done : kSteps[y & 2]);
done:
  return y;
}

FUNCTION inline unsigned descend(unsigned depth, unsigned seed) {
  const Operation next = depth == 0 || seed % 7 == 0 ? add : descend;
  return next(depth - 1, seed * 5 + 1) * 3 + seed;
}

FUNCTION inline unsigned recursion_through_pointers(unsigned x, unsigned y) { return descend(x % 12, y); }
FUNCTION inline unsigned chain(unsigned depth) { return depth == 0 ? 1 : (chain(depth - 1) * 3) ^ depth; }

#pragma clang diagnostic ignored "-Wpsabi"
using Wide = unsigned __attribute__((ext_vector_type(64)));

FUNCTION inline Wide mix(bool flip, Wide a, unsigned char tag, Wide b, unsigned long last) {
  return (flip ? a - b : a * b) + tag + static_cast<unsigned>(last >> 32);
}

FUNCTION inline unsigned many_arguments_and_results(unsigned x, unsigned y) {
  Wide a = x;
  for (unsigned i = 0; i < 64; ++i) a[i] += i * y;
  const Wide result = mix(x % 2 == 0, a, y, a >> 3, 3UL * x);
  unsigned sum = 0;
  for (unsigned i = 0; i < 64; ++i) sum = sum * 3 + result[i];
  return sum;
}

FUNCTION inline unsigned sum_of_array(unsigned count, unsigned depth) {
  auto* values = static_cast<volatile unsigned*>(__builtin_alloca(4UL * count));
  for (unsigned i = 0; i < count; ++i) values[i] = i * i + depth;
  unsigned sum = depth > 0 ? sum_of_array(count / 2, depth - 1) : 0;
  for (unsigned i = 0; i < count; ++i) sum = sum * 3 + values[i];
  return sum;
}

// Overflows unless each turn of the loop, and each call, gives its array back.
FUNCTION inline unsigned arrays_of_variable_size(unsigned x, unsigned y) {
  for (unsigned turn = 0; turn < 40; ++turn) {
#pragma clang diagnostic ignored "-Wvla-cxx-extension"
    volatile unsigned char bytes[y % 200 + 500];
    bytes[y % 499] = turn;
    x += sum_of_array(x % 9, 2) + bytes[y % 499];
  }
  return x;
}
