// The math functions of a 16-bit type and its pair. See family.h.
//
// NVIDIA's are correctly rounded for every argument, and so are these.

#define __WS_FUNCTION(name, expression)                                                    \
  __WS_DEVICE __WS_ONE h##name(__WS_ONE argument) {                                        \
    float x = __WS_FORMAT::widen(argument.__x);                                            \
    return __builtin_bit_cast(__WS_ONE, expression);                                       \
  }                                                                                        \
  __WS_DEVICE __WS_TWO h2##name(__WS_TWO pair) {                                           \
    float x = __WS_FORMAT::widen(pair.x.__x);                                              \
    unsigned short low = expression;                                                       \
    x = __WS_FORMAT::widen(pair.y.__x);                                                    \
    return __builtin_bit_cast(__WS_TWO, (__ws::pair_of<unsigned short>{low, expression})); \
  }

// For these, even an approximate float is never close enough to a tie for its own error to matter.
#define __WS_IN_FLOAT(name, expression) __WS_FUNCTION(name, __WS_FORMAT::round(expression))

#define __WS_ESTIMATED(name, estimate, is_outlier) \
  __WS_FUNCTION(name, __WS_FORMAT::evaluate<name>(x, estimate, is_outlier))

// The label keeps -use_fast_math from choosing the float function.
#define __WS_TRANSCENDENTAL(name)                                        \
  namespace __ws {                                                       \
  __device__ float estimate_##name(float) __WS_CONST("__nv_" #name "f"); \
  }                                                                      \
  __WS_ESTIMATED(name, __ws::estimate_##name(x), false)

// The hardware's approximations serve too, except for the outliers that a test of all arguments finds.
// Subnormal floats are far below the range of half, so it takes the shorter forms that flush them.
#define __WS_HARDWARE(name, x) \
  (__WS_FORMAT::bias < 127 ? __nvvm_##name##_approx_ftz_f(x) : __nvvm_##name##_approx_f(x))

/// Rounds down to an integer.
__WS_IN_FLOAT(floor, floorf(x))
/// Rounds up to an integer.
__WS_IN_FLOAT(ceil, ceilf(x))
/// Rounds towards zero to an integer.
__WS_IN_FLOAT(trunc, truncf(x))
/// Rounds to the nearest integer, and a half to the even one.
__WS_IN_FLOAT(rint, rintf(x))
/// 1 / x.
__WS_IN_FLOAT(rcp, __WS_FORMAT::bias < 127 ? __nvvm_rcp_approx_ftz_f(x) : 1 / x)
/// The square root.
__WS_IN_FLOAT(sqrt, __WS_HARDWARE(sqrt, x))
/// 1 over the square root.
__WS_IN_FLOAT(rsqrt, __WS_HARDWARE(rsqrt, x))
/// The sine of an angle in radians.
__WS_TRANSCENDENTAL(sin)
/// The cosine of an angle in radians.
__WS_TRANSCENDENTAL(cos)
/// The hyperbolic tangent.
__WS_TRANSCENDENTAL(tanh)
/// e to the power x.
__WS_ESTIMATED(exp, __WS_HARDWARE(ex2, x * 1.44269504f), __WS_FORMAT::bias == 127 && x == 31.125f)
/// 2 to the power x.
__WS_TRANSCENDENTAL(exp2)
/// 10 to the power x.
__WS_ESTIMATED(exp10, __WS_HARDWARE(ex2, x * 3.32192809f), false)
/// The natural logarithm.
__WS_ESTIMATED(log, __WS_HARDWARE(lg2, x) * 0.693147181f, x == 1023.f / 1024)
/// The logarithm to base 2.
__WS_ESTIMATED(log2, __WS_HARDWARE(lg2, x), x == 2029.f / 2048)
/// The logarithm to base 10.
__WS_ESTIMATED(log10, __WS_HARDWARE(lg2, x) * 0.301029996f, false)

#if __CUDA_ARCH__ >= 750 && __CUDA_ARCH__ >= __WS_PTX_ARCH
#define __WS_APPROXIMATE(Type, name, Bits, suffix, reg)                                          \
  __WS_DEVICE Type name(Type x) {                                                                \
    Bits bits = __builtin_bit_cast(Bits, x);                                                     \
    [[clang::noconvergent]] asm("tanh.approx." __WS_PTX_TYPE suffix " %0, %0;" : "+" reg(bits)); \
    return __builtin_bit_cast(Type, bits);                                                       \
  }
/// A fast, approximate hyperbolic tangent.
__WS_APPROXIMATE(__WS_ONE, htanh_approx, unsigned short, "", "h")
/// A fast, approximate hyperbolic tangent.
__WS_APPROXIMATE(__WS_TWO, h2tanh_approx, unsigned int, "x2", "r")
#undef __WS_APPROXIMATE
#else
/// A fast, approximate hyperbolic tangent.
__WS_IN_FLOAT(tanh_approx, tanhf(x))
#endif

#undef __WS_ESTIMATED
#undef __WS_FUNCTION
#undef __WS_HARDWARE
#undef __WS_IN_FLOAT
#undef __WS_TRANSCENDENTAL
