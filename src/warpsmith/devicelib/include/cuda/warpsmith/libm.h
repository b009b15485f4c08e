// The C math library and CUDA's additions to it, in both precisions, with the C++ overloads.
//
// These come before any host header, whose `using ::sin` then brings them into namespace std too.
#pragma once

#include <warpsmith/minmax.h>

namespace __ws {

// `promoted<Result, Number...>` is Result if every Number is arithmetic. It enables the overloads that take
// integers and mixed precisions, which C++ computes in double.
template <class... Number> struct all_arithmetic {
  static constexpr bool value = true;
};
template <class Number, class... Rest> struct all_arithmetic<Number, Rest...> {
  static constexpr bool value = __is_arithmetic(Number) && all_arithmetic<Rest...>::value;
};
template <class Result, class... Number> using promoted = enable_if<all_arithmetic<Number...>::value, Result>;

}  // namespace __ws

// The prefix of those single-precision functions that -use_fast_math replaces.
#ifdef __USE_FAST_MATH__
#define __WS_MAYBE_FAST "__nv_fast_"
#else
#define __WS_MAYBE_FAST "__nv_"
#endif

#define __WS_PROMOTE_1(Result, name) \
  template <class First> __WS_DEVICE __ws::promoted<Result, First> name(First x) { return name(double(x)); }
#define __WS_PROMOTE_2(Result, name)                                          \
  template <class First, class Second>                                        \
  __WS_DEVICE __ws::promoted<Result, First, Second> name(First x, Second y) { \
    return name(double(x), double(y));                                        \
  }

// Declares name##f, and name for float and for double. The signature is a macro of the precision.
#define __WS_LIBRARY(name, signature, effects, prefix)            \
  __device__ signature(name##f, float) effects(prefix #name "f"); \
  __device__ signature(name, float) effects(prefix #name "f");    \
  __device__ signature(name, double) effects("__nv_" #name);

#define __WS_OF_1(name, T) T name(T x)
#define __WS_OF_2(name, T) T name(T x, T y)
#define __WS_OF_3(name, T) T name(T x, T y, T z)
#define __WS_OF_4(name, T) T name(T x, T y, T z, T w)
#define __WS_OF_ORDER(name, T) T name(int order, T x)
#define __WS_OF_EXPONENT(name, T) T name(T x, int exponent)
#define __WS_OF_ARRAY(name, T) T name(int count, const T *values)
#define __WS_TO_INT(name, T) int name(T x)
#define __WS_TO_LONG_LONG(name, T) long long name(T x)
#define __WS_TO_SINE_COSINE(name, T) void name(T x, T *sine, T *cosine)
#define __WS_TO_EXPONENT(name, T) T name(T x, int *exponent)
#define __WS_TO_WHOLE(name, T) T name(T x, T *whole)
#define __WS_TO_QUOTIENT(name, T) T name(T x, T y, int *quotient)

#define __WS_PLAIN(name, signature) __WS_LIBRARY(name, signature, __WS_CONST, "__nv_")
#define __WS_WRITING(name, signature) __WS_LIBRARY(name, signature, __WS_EFFECT, "__nv_")
#define __WS_UNARY(name) __WS_PLAIN(name, __WS_OF_1) __WS_PROMOTE_1(double, name)
#define __WS_BINARY(name) __WS_PLAIN(name, __WS_OF_2) __WS_PROMOTE_2(double, name)
#define __WS_UNARY_FAST(name) \
  __WS_LIBRARY(name, __WS_OF_1, __WS_CONST, __WS_MAYBE_FAST) __WS_PROMOTE_1(double, name)

// The same three declarations, for a function that is an expression of its parameters.
#define __WS_COMPUTED(name, signature, expression)             \
  __WS_DEVICE signature(name##f, float) { return expression; } \
  __WS_DEVICE signature(name, float) { return expression; }    \
  __WS_DEVICE signature(name, double) { return expression; }
#define __WS_UNARY_AS(name, builtin) __WS_COMPUTED(name, __WS_OF_1, builtin(x)) __WS_PROMOTE_1(double, name)
#define __WS_BINARY_AS(name, builtin) \
  __WS_COMPUTED(name, __WS_OF_2, builtin(x, y)) __WS_PROMOTE_2(double, name)

/// The absolute value.
__WS_UNARY_AS(fabs, __builtin_elementwise_abs)
/// Rounds down to an integer.
__WS_UNARY_AS(floor, __builtin_elementwise_floor)
/// Rounds up to an integer.
__WS_UNARY_AS(ceil, __builtin_elementwise_ceil)
/// Rounds towards zero to an integer.
__WS_UNARY_AS(trunc, __builtin_elementwise_trunc)
/// Rounds to the nearest integer, and a half to the even one.
__WS_UNARY_AS(rint, __builtin_elementwise_rint)
/// Rounds to the nearest integer, and a half to the even one.
__WS_UNARY_AS(nearbyint, __builtin_elementwise_rint)
/// The lesser of two numbers. A NaN loses to any number.
__WS_BINARY_AS(fmin, __builtin_elementwise_minnum)
/// The greater of two numbers. A NaN loses to any number.
__WS_BINARY_AS(fmax, __builtin_elementwise_maxnum)
/// The magnitude of x with the sign of y.
__WS_BINARY_AS(copysign, __builtin_elementwise_copysign)
/// x * y + z, rounded once.
__WS_COMPUTED(fma, __WS_OF_3, __builtin_elementwise_fma(x, y, z))
template <class First, class Second, class Third>
__WS_DEVICE __ws::promoted<double, First, Second, Third> fma(First x, Second y, Third z) {
  return fma(double(x), double(y), double(z));
}

/// The sine of an angle in radians.
__WS_UNARY_FAST(sin)
/// The cosine of an angle in radians.
__WS_UNARY_FAST(cos)
/// The tangent of an angle in radians.
__WS_UNARY_FAST(tan)
/// The sine and the cosine of an angle in radians.
__WS_LIBRARY(sincos, __WS_TO_SINE_COSINE, __WS_EFFECT, __WS_MAYBE_FAST)
/// The sine of pi * x.
__WS_UNARY(sinpi)
/// The cosine of pi * x.
__WS_UNARY(cospi)
/// The sine and the cosine of pi * x.
__WS_WRITING(sincospi, __WS_TO_SINE_COSINE)
/// The arc sine, in radians.
__WS_UNARY(asin)
/// The arc cosine, in radians.
__WS_UNARY(acos)
/// The arc tangent, in radians.
__WS_UNARY(atan)
/// The arc tangent of the first argument over the second, in the quadrant that their signs give.
__WS_BINARY(atan2)
/// The hyperbolic sine.
__WS_UNARY(sinh)
/// The hyperbolic cosine.
__WS_UNARY(cosh)
/// The hyperbolic tangent.
__WS_UNARY_FAST(tanh)
/// The inverse hyperbolic sine.
__WS_UNARY(asinh)
/// The inverse hyperbolic cosine.
__WS_UNARY(acosh)
/// The inverse hyperbolic tangent.
__WS_UNARY(atanh)

/// e to the power x.
__WS_UNARY_FAST(exp)
/// 2 to the power x.
__WS_UNARY(exp2)
/// 10 to the power x.
__WS_UNARY_FAST(exp10)
/// e to the power x, minus 1, accurate near zero.
__WS_UNARY(expm1)
/// The natural logarithm.
__WS_UNARY_FAST(log)
/// The logarithm to base 2.
__WS_UNARY_FAST(log2)
/// The logarithm to base 10.
__WS_UNARY_FAST(log10)
/// The natural logarithm of 1 + x, accurate near zero.
__WS_UNARY(log1p)
/// x to the power y.
__WS_LIBRARY(pow, __WS_OF_2, __WS_CONST, __WS_MAYBE_FAST)
__WS_PROMOTE_2(double, pow)
/// x to an integer power.
__WS_PLAIN(powi, __WS_OF_EXPONENT)

/// The square root.
__WS_UNARY(sqrt)
/// 1 over the square root.
__WS_UNARY(rsqrt)
/// The cube root.
__WS_UNARY(cbrt)
/// 1 over the cube root.
__WS_UNARY(rcbrt)
/// The length of the vector (x, y), without needless overflow.
__WS_BINARY(hypot)
/// 1 over the length of the vector (x, y).
__WS_BINARY(rhypot)
/// The length of the vector (x, y, z).
__WS_PLAIN(norm3d, __WS_OF_3)
/// 1 over the length of the vector (x, y, z).
__WS_PLAIN(rnorm3d, __WS_OF_3)
/// The length of the vector (x, y, z, w).
__WS_PLAIN(norm4d, __WS_OF_4)
/// 1 over the length of the vector (x, y, z, w).
__WS_PLAIN(rnorm4d, __WS_OF_4)
/// The length of a vector of `count` values.
__WS_LIBRARY(norm, __WS_OF_ARRAY, __WS_PURE, "__nv_")
/// 1 over the length of a vector of `count` values.
__WS_LIBRARY(rnorm, __WS_OF_ARRAY, __WS_PURE, "__nv_")

/// The error function.
__WS_UNARY(erf)
/// 1 - erf(x), accurate for large x.
__WS_UNARY(erfc)
/// exp(x * x) * erfc(x).
__WS_UNARY(erfcx)
/// The inverse of erf.
__WS_UNARY(erfinv)
/// The inverse of erfc.
__WS_UNARY(erfcinv)
/// The cumulative distribution function of the standard normal distribution.
__WS_UNARY(normcdf)
/// The inverse of normcdf.
__WS_UNARY(normcdfinv)
/// The gamma function.
__WS_UNARY(tgamma)
/// The natural logarithm of the absolute value of the gamma function.
__WS_UNARY(lgamma)
/// The Bessel function of the first kind, of order 0.
__WS_UNARY(j0)
/// The Bessel function of the first kind, of order 1.
__WS_UNARY(j1)
/// The Bessel function of the first kind.
__WS_PLAIN(jn, __WS_OF_ORDER)
/// The Bessel function of the second kind, of order 0.
__WS_UNARY(y0)
/// The Bessel function of the second kind, of order 1.
__WS_UNARY(y1)
/// The Bessel function of the second kind.
__WS_PLAIN(yn, __WS_OF_ORDER)
/// The modified Bessel function of the first kind, of order 0.
__WS_UNARY(cyl_bessel_i0)
/// The modified Bessel function of the first kind, of order 1.
__WS_UNARY(cyl_bessel_i1)

#define __WS_TO_LONG(name, T) long name(T x)
/// Rounds to the nearest integer, and a half away from zero.
__WS_UNARY(round)
/// Converts to the nearest integer, and a half away from zero.
__WS_PLAIN(llround, __WS_TO_LONG_LONG)
__WS_PROMOTE_1(long long, llround)
/// Converts to the nearest integer, and a half away from zero.
__WS_COMPUTED(lround, __WS_TO_LONG, llround(x))
__WS_PROMOTE_1(long, lround)
/// Converts to the nearest integer, and a half to the even one.
__WS_PLAIN(llrint, __WS_TO_LONG_LONG)
__WS_PROMOTE_1(long long, llrint)
/// Converts to the nearest integer, and a half to the even one.
__WS_COMPUTED(lrint, __WS_TO_LONG, llrint(x))
__WS_PROMOTE_1(long, lrint)
/// The remainder of x / y, with the sign of x.
__WS_BINARY(fmod)
/// The remainder of x / y that is nearest to zero.
__WS_BINARY(remainder)
/// The remainder of x / y that is nearest to zero. Also stores the sign and low bits of the quotient.
__WS_WRITING(remquo, __WS_TO_QUOTIENT)
template <class First, class Second>
__WS_DEVICE __ws::promoted<double, First, Second> remquo(First x, Second y, int *quotient) {
  return remquo(double(x), double(y), quotient);
}
/// The fraction of x. Also stores its whole part.
__WS_WRITING(modf, __WS_TO_WHOLE)
/// x - y if that is positive, else 0.
__WS_BINARY(fdim)
/// The representable number that follows x in the direction of y.
__WS_BINARY(nextafter)

#define __WS_PROMOTE_FIRST(name, Second)                                                            \
  template <class First> __WS_DEVICE __ws::promoted<double, First> name(First x, Second exponent) { \
    return name(double(x), exponent);                                                               \
  }
#define __WS_OF_LONG_EXPONENT(name, T) T name(T x, long exponent)
/// The significand of x, from 0.5 up to 1. Also stores its exponent.
__WS_WRITING(frexp, __WS_TO_EXPONENT)
__WS_PROMOTE_FIRST(frexp, int *)
/// x times 2 to the power `exponent`.
__WS_PLAIN(ldexp, __WS_OF_EXPONENT)
__WS_PROMOTE_FIRST(ldexp, int)
/// x times 2 to the power `exponent`.
__WS_PLAIN(scalbn, __WS_OF_EXPONENT)
__WS_PROMOTE_FIRST(scalbn, int)
/// x times 2 to the power `exponent`.
__WS_COMPUTED(scalbln, __WS_OF_LONG_EXPONENT, scalbn(x, int(max(-9999l, min(exponent, 9999l)))))
__WS_PROMOTE_FIRST(scalbln, long)
/// The binary exponent of x, as an integer.
__WS_PLAIN(ilogb, __WS_TO_INT)
__WS_PROMOTE_1(int, ilogb)
/// The binary exponent of x.
__WS_UNARY(logb)

/// A quiet NaN.
__device__ float nanf(const char *tag) __WS_PURE("__nv_nanf");
/// A quiet NaN.
__device__ double nan(const char *tag) __WS_PURE("__nv_nan");
/// x / y, approximate under -use_fast_math.
__WS_DEVICE float fdividef(float x, float y) { return x / y; }
/// x / y.
__WS_DEVICE double fdivide(double x, double y) { return x / y; }

#define __WS_CLASSIFY(name)                                       \
  __WS_DEVICE bool name(float x) { return __builtin_##name(x); }  \
  __WS_DEVICE bool name(double x) { return __builtin_##name(x); } \
  __WS_PROMOTE_1(bool, name)
/// Whether x is a NaN.
__WS_CLASSIFY(isnan)
/// Whether x is infinite.
__WS_CLASSIFY(isinf)
/// Whether x is neither infinite nor a NaN.
__WS_CLASSIFY(isfinite)
/// Whether the sign bit of x is set.
__WS_CLASSIFY(signbit)
/// Whether x is neither zero, subnormal, infinite nor a NaN.
__WS_CLASSIFY(isnormal)

#define __WS_OLD_SPELLING(old, name)                  \
  __WS_DEVICE int old##f(float x) { return name(x); } \
  __WS_DEVICE int old(double x) { return name(x); }
/// Another name for isnan, isinf, isfinite or signbit.
__WS_OLD_SPELLING(__isnan, isnan)
__WS_OLD_SPELLING(__isinf, isinf)
/// Another name for isnan, isinf, isfinite or signbit.
__WS_OLD_SPELLING(__finite, isfinite)
__WS_OLD_SPELLING(__signbit, signbit)

// The numbers are the C library's FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL and FP_ZERO.
#define __WS_CATEGORY(T) __WS_DEVICE int fpclassify(T x) { return __builtin_fpclassify(0, 1, 4, 3, 2, x); }
/// The kind of number that x is, such as FP_ZERO.
__WS_CATEGORY(float)
__WS_CATEGORY(double)
__WS_PROMOTE_1(int, fpclassify)

#define __WS_COMPARE(name)                                                     \
  __WS_DEVICE bool name(float x, float y) { return __builtin_##name(x, y); }   \
  __WS_DEVICE bool name(double x, double y) { return __builtin_##name(x, y); } \
  __WS_PROMOTE_2(bool, name)
/// Compares two numbers. False if either is a NaN.
__WS_COMPARE(isless)
__WS_COMPARE(islessequal)
__WS_COMPARE(islessgreater)
/// Compares two numbers. False if either is a NaN.
__WS_COMPARE(isgreater)
__WS_COMPARE(isgreaterequal)
/// Whether either number is a NaN.
__WS_COMPARE(isunordered)

#undef __WS_BINARY
#undef __WS_BINARY_AS
#undef __WS_CATEGORY
#undef __WS_CLASSIFY
#undef __WS_COMPARE
#undef __WS_COMPUTED
#undef __WS_LIBRARY
#undef __WS_MAYBE_FAST
#undef __WS_PLAIN
#undef __WS_UNARY
#undef __WS_UNARY_AS
#undef __WS_UNARY_FAST
#undef __WS_WRITING
