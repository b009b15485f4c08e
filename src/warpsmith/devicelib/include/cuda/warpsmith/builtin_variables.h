// threadIdx, blockIdx, blockDim, gridDim and warpSize.
//
// Their members are properties that read special registers. Macros would not do: host code often
// calls its own variables blockDim and gridDim.
#pragma once

// Host functions name the variables under #ifdef __CUDA_ARCH__.
#ifdef __CUDA_ARCH__
#define __WS_READER static __host__ __device__
#else
#define __WS_READER static __device__
#endif

// Only the built-in variables are volatile, so only they get the static getter, which is the intrinsic itself.
// A copy holds values of its own, as a uint3 would. Its getter's parameter and condition make it an overload
// of the static one, and the better of the two.
#define __WS_AXIS(reg, axis)                                                                                \
  __WS_READER unsigned int __get_##axis() __WS_CONST("llvm.nvvm.read.ptx.sreg." #reg "." #axis);            \
  __WS_BOTH unsigned int __get_##axis(int = 0) const __attribute__((enable_if(true, ""))) { return __##axis; } \
  __WS_DEVICE unsigned int __put_##axis(unsigned int value) { return __##axis = value; }                    \
  __declspec(property(get = __get_##axis, put = __put_##axis)) unsigned int axis;

#define __WS_CONVERSION(Type)                                      \
  __WS_DEVICE operator Type() const volatile { return {x, y, z}; } \
  __WS_DEVICE operator Type() const { return {__x, __y, __z}; }

#define __WS_REGISTER(reg)                                     \
  struct __ws_##reg {                                          \
    unsigned int __x, __y, __z;                                \
    __ws_##reg() = default;                                    \
    template <int = 0>                                         \
    __WS_DEVICE __ws_##reg(const volatile __ws_##reg &from)    \
        : __x(from.x), __y(from.y), __z(from.z) {}             \
    __WS_AXIS(reg, x) __WS_AXIS(reg, y) __WS_AXIS(reg, z)      \
    __WS_CONVERSION(uint3) __WS_CONVERSION(dim3)               \
  };

__WS_REGISTER(tid)
__WS_REGISTER(ctaid)
__WS_REGISTER(ntid)
__WS_REGISTER(nctaid)

#undef __WS_REGISTER
#undef __WS_CONVERSION
#undef __WS_AXIS
#undef __WS_READER

#define __WS_VARIABLE static __attribute__((nodebug)) constexpr
/// The position of this thread in its block.
__WS_VARIABLE volatile __ws_tid threadIdx{};
/// The position of this thread's block in the grid.
__WS_VARIABLE volatile __ws_ctaid blockIdx{};
/// The size of a block, in threads.
__WS_VARIABLE volatile __ws_ntid blockDim{};
/// The size of the grid, in blocks.
__WS_VARIABLE volatile __ws_nctaid gridDim{};
/// The number of threads in a warp.
__WS_VARIABLE int warpSize = 32;
#undef __WS_VARIABLE
