// Binds mma.h to NVVM's wmma intrinsics: one specialisation for each shape, type and layout.
#pragma once

namespace __ws::wmma {

using namespace nvcuda::wmma;

// The element types by their names in PTX.
using f16 = __half;
using bf16 = __nv_bfloat16;
using f32 = float;
using f64 = double;
using s8 = signed char;
using u8 = unsigned char;
using s32 = int;
using precision::tf32;
using experimental::precision::b1;
using experimental::precision::s4;
using experimental::precision::u4;

template <class Element>
constexpr int bits = __is_same(Element, b1) ? 1
                     : __is_same(Element, s4) || __is_same(Element, u4) ? 4
                     : 8 * sizeof(typename helper_traits<Element>::storage_element_type);

// Factors of halves keep the sixteen elements a lane that sm_70 needed.
template <class Use, int m, int n, int k, class Element>
constexpr int elements = __is_same(Use, accumulator) ? m * n / 32
                         : __is_same(Element, f16)   ? 16
                                                     : (__is_same(Use, matrix_a) ? m : n) * k / 32;

template <class Element>
using InMemory = conditional<(bits<Element> < 8), void, typename helper_traits<Element>::storage_element_type>;

enum Mode { plain, satfinite, xor_popc, and_popc };
template <class Use, int m, int n, int k, class Element, class Layout> struct Matrix;
template <int m, int n, int k, class Factor, class LayoutA, class LayoutB, class Addend, class Sum, Mode>
struct Product;

// An intrinsic takes registers one by one, and gives several as a struct of as many members.
typedef _Float16 pair __attribute__((ext_vector_type(2)));
template <class Word> struct Two { Word r0, r1; };
template <class Word> struct Four { Word r0, r1, r2, r3; };
template <class Word> struct Eight { Word r0, r1, r2, r3, r4, r5, r6, r7; };
#define __WS_RESULT_1(R) R
#define __WS_RESULT_2(R) Two<R>
#define __WS_RESULT_4(R) Four<R>
#define __WS_RESULT_8(R) Eight<R>
#define __WS_LIST_1(R) R
#define __WS_LIST_2(R) R, R
#define __WS_LIST_4(R) R, R, R, R
#define __WS_LIST_8(R) R, R, R, R, R, R, R, R

// In the tables below, registers are written (count, type).
#define __WS_RESULT(count, R) __WS_RESULT_##count(R)
#define __WS_LIST(count, R) __WS_LIST_##count(R)
#define __WS_NAMED(M, N, K, rest) __WS_CONVERGENT("llvm.nvvm.wmma.m" #M "n" #N "k" #K rest)

#define __WS_LOAD(M, N, K, letter, layout, T, registers)               \
  static __device__ __WS_RESULT registers load(const void *, unsigned) \
      __WS_NAMED(M, N, K, ".load." #letter "." #layout ".stride." #T ".p0");

#define __WS_FACTOR(M, N, K, letter, layout, T, registers)                  \
  template <> struct Matrix<matrix_##letter, M, N, K, T, layout##_major> {  \
    __WS_LOAD(M, N, K, letter, layout, T, registers)                        \
  };

#define __WS_SUM(layout, M, N, K, T, registers)                          \
  template <> struct Matrix<accumulator, M, N, K, T, layout##_major> {   \
    __WS_LOAD(M, N, K, c, layout, T, registers)                          \
    static __device__ void store(void *, __WS_LIST registers, unsigned)  \
        __WS_NAMED(M, N, K, ".store.d." #layout ".stride." #T ".p0");    \
  };

#define __WS_PRODUCT(layout_a, layout_b, M, N, K, T, a, b, C, c, D, d, mode, before, after)    \
  template <> struct Product<M, N, K, T, layout_a##_major, layout_b##_major, C, D, mode> {     \
    static __device__ __WS_RESULT d multiply(__WS_LIST a, __WS_LIST b, __WS_LIST c)            \
        __WS_NAMED(M, N, K, ".mma" before "." #layout_a "." #layout_b after);                  \
  };

#define __WS_SUMS(...) __WS_SUM(row, __VA_ARGS__) __WS_SUM(col, __VA_ARGS__)
#define __WS_PRODUCTS(...)                                                \
  __WS_PRODUCT(row, row, __VA_ARGS__) __WS_PRODUCT(row, col, __VA_ARGS__) \
  __WS_PRODUCT(col, row, __VA_ARGS__) __WS_PRODUCT(col, col, __VA_ARGS__)
#define __WS_FACTORS(M, N, K, T, a_registers, b_registers)                                  \
  __WS_FACTOR(M, N, K, a, row, T, a_registers) __WS_FACTOR(M, N, K, a, col, T, a_registers) \
  __WS_FACTOR(M, N, K, b, row, T, b_registers) __WS_FACTOR(M, N, K, b, col, T, b_registers)

// Factors of T, whose products all go to one type of sum.
#define __WS_TYPE(M, N, K, T, a, b, Sum, c) \
  __WS_FACTORS(M, N, K, T, a, b)            \
  __WS_PRODUCTS(M, N, K, T, a, b, Sum, c, Sum, c, plain, "", "." #T)
#define __WS_BYTES(M, N, T, a, b)                \
  __WS_TYPE(M, N, 16, T, a, b, s32, (8, int))    \
  __WS_PRODUCTS(M, N, 16, T, a, b, s32, (8, int), s32, (8, int), satfinite, "", "." #T ".satfinite")
#define __WS_HALVES(M, N, C, c, D, d) \
  __WS_PRODUCTS(M, N, 16, f16, (8, pair), (8, pair), C, c, D, d, plain, "", "." #D "." #C)

#define __WS_SHAPE(M, N, bf16_a, bf16_b, bytes_a, bytes_b)                 \
  __WS_SUMS(M, N, 16, f16, (4, pair))                                      \
  __WS_SUMS(M, N, 16, f32, (8, float))                                     \
  __WS_SUMS(M, N, 16, s32, (8, int))                                       \
  __WS_FACTORS(M, N, 16, f16, (8, pair), (8, pair))                        \
  __WS_HALVES(M, N, f16, (4, pair), f16, (4, pair))                        \
  __WS_HALVES(M, N, f16, (4, pair), f32, (8, float))                       \
  __WS_HALVES(M, N, f32, (8, float), f16, (4, pair))                       \
  __WS_HALVES(M, N, f32, (8, float), f32, (8, float))                      \
  __WS_TYPE(M, N, 16, bf16, (bf16_a, int), (bf16_b, int), f32, (8, float)) \
  __WS_BYTES(M, N, s8, (bytes_a, int), (bytes_b, int))                     \
  __WS_BYTES(M, N, u8, (bytes_a, int), (bytes_b, int))

// Elements narrower than a byte lie along k, so they have one layout.
#define __WS_PACKED_PRODUCT(K, T, ...) \
  __WS_PRODUCT(row, col, 8, 8, K, T, (1, int), (1, int), s32, (2, int), s32, (2, int), __VA_ARGS__)
#define __WS_PACKED(K, T) __WS_FACTOR(8, 8, K, a, row, T, (1, int)) __WS_FACTOR(8, 8, K, b, col, T, (1, int))
#define __WS_NIBBLES(T)                          \
  __WS_PACKED(32, T)                             \
  __WS_PACKED_PRODUCT(32, T, plain, "", "." #T)  \
  __WS_PACKED_PRODUCT(32, T, satfinite, "", "." #T ".satfinite")

__WS_SHAPE(16, 16, 4, 4, 2, 2)
__WS_SHAPE(32, 8, 8, 2, 4, 1)
__WS_SHAPE(8, 32, 2, 8, 1, 4)

__WS_SUMS(16, 16, 8, f32, (8, float))
__WS_TYPE(16, 16, 8, tf32, (4, int), (4, int), f32, (8, float))

__WS_SUMS(8, 8, 4, f64, (2, double))
__WS_TYPE(8, 8, 4, f64, (1, double), (1, double), f64, (2, double))

__WS_SUMS(8, 8, 32, s32, (2, int))
__WS_NIBBLES(s4)
__WS_NIBBLES(u4)

__WS_SUMS(8, 8, 128, s32, (2, int))
__WS_PACKED(128, b1)
__WS_PACKED_PRODUCT(128, b1, xor_popc, ".xor.popc", ".b1")
__WS_PACKED_PRODUCT(128, b1, and_popc, ".and.popc", ".b1")

__device__ unsigned round_to_tf32(float) __WS_CONST("llvm.nvvm.f2tf32.rna");

// One register of a fragment, which becomes whichever type the intrinsic takes.
struct Register {
  const void *fragment;
  int index;

  template <class Word> __WS_DEVICE operator Word() const {
    Word value;
    __builtin_memcpy(&value, (const char *)fragment + index * sizeof(Word), sizeof(Word));
    return value;
  }
};

template <class Integer, Integer... numbers> struct Sequence {};
template <class Element, int size>
using RegistersOf = __make_integer_seq<Sequence, int, sizeof(Element) == 8 ? size : size * sizeof(Element) / 4>;

template <class Element, int size, class Result> __WS_DEVICE void assign(Element (&elements)[size], Result result) {
  static_assert(sizeof(result) == sizeof(elements));
  __builtin_memcpy((void *)elements, &result, sizeof(result));
}

template <class Kind, int... i>
__WS_DEVICE void store(void *destination, unsigned stride, const void *sum, Sequence<int, i...>) {
  Kind::store(destination, Register{sum, i}..., stride);
}

template <class Kind, int... i, int... j, int... k>
__WS_DEVICE auto multiply(const void *a, Sequence<int, i...>, const void *b, Sequence<int, j...>, const void *c,
                          Sequence<int, k...>)
    -> decltype(Kind::multiply(Register{a, i}..., Register{b, j}..., Register{c, k}...)) {
  return Kind::multiply(Register{a, i}..., Register{b, j}..., Register{c, k}...);
}

template <class Kind, class Sum, class Left, class Right, class Addend>
__WS_DEVICE void multiply(Sum &d, const Left &a, const Right &b, const Addend &c) {
  assign(d.x, multiply<Kind>(a.x, typename Left::__registers(), b.x, typename Right::__registers(), c.x,
                             typename Addend::__registers()));
}

// PTX no longer saturates floating-point products itself.
template <class Element, int size> __WS_DEVICE void make_finite(Element (&elements)[size]) {
  using Number = conditional<sizeof(Element) == 2, _Float16, Element>;
  constexpr Number largest = sizeof(Element) == 2 ? 65504 : sizeof(Element) == 4 ? __FLT_MAX__ : __DBL_MAX__;
#pragma unroll
  for (Element &element : elements) {
    Number value = Register{&element, 0};
    value = value > largest ? largest : value < -largest ? -largest : value == value ? value : 0;
    __builtin_memcpy((void *)&element, &value, sizeof(Element));
  }
}

}  // namespace __ws::wmma

#undef __WS_RESULT_1
#undef __WS_RESULT_2
#undef __WS_RESULT_4
#undef __WS_RESULT_8
#undef __WS_LIST_1
#undef __WS_LIST_2
#undef __WS_LIST_4
#undef __WS_LIST_8
#undef __WS_RESULT
#undef __WS_LIST
#undef __WS_NAMED
#undef __WS_LOAD
#undef __WS_FACTOR
#undef __WS_SUM
#undef __WS_PRODUCT
#undef __WS_SUMS
#undef __WS_PRODUCTS
#undef __WS_FACTORS
#undef __WS_TYPE
#undef __WS_BYTES
#undef __WS_HALVES
#undef __WS_SHAPE
#undef __WS_PACKED_PRODUCT
#undef __WS_PACKED
#undef __WS_NIBBLES
