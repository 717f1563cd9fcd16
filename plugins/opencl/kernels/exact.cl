// Division and square root, correctly rounded. OpenCL promises that only on devices that say so.
#pragma OPENCL FP_CONTRACT OFF

#ifdef ROUNDS_CORRECTLY

float divide(float a, float b) { return a / b; }
float square_root(float x) { return sqrt(x); }

#else

// |x| = result × 2^exponent, where the result has 24 bits.
ulong integer_mantissa(float x, int* exponent) {
  const float fraction = frexp(fabs(x), exponent);
  *exponent -= 24;
  return (ulong)(fraction * 0x1p24f);
}

// The float nearest to digits × 2^exponent. `digits` has at least 26 bits, the last set if any were cut off.
float nearest_float(ulong digits, int exponent) {
  const int dropped = min(max(40 - (int)clz(digits), -149 - exponent), 62);
  const ulong kept = (digits + (1UL << (dropped - 1)) - 1 + (digits >> dropped & 1)) >> dropped;
  return ldexp((float)kept, exponent + dropped);
}

float divide(float a, float b) {
  if (a == 0 || b == 0 || !isfinite(a) || !isfinite(b)) return a / b;
  int a_exponent;
  int b_exponent;
  const ulong dividend = integer_mantissa(a, &a_exponent) << 32;
  const ulong divisor = integer_mantissa(b, &b_exponent);
  const ulong quotient = dividend / divisor;
  const float size = nearest_float(quotient | (quotient * divisor != dividend), a_exponent - b_exponent - 32);
  return (a < 0) != (b < 0) ? -size : size;
}

float square_root(float x) {
  if (!(x > 0) || isinf(x)) return sqrt(x);
  int exponent;
  ulong square = integer_mantissa(x, &exponent);
  const int shift = 28 + (exponent & 1);
  square <<= shift;
  ulong root = (ulong)sqrt((float)square);
  while (root * root > square) --root;
  while ((root + 1) * (root + 1) <= square) ++root;
  return nearest_float(root << 1 | (root * root != square), (exponent - shift) / 2 - 1);
}

#endif
