// What C++ itself needs on the device: new, delete, and the slots of pure and deleted virtual functions.
#pragma once

#include <new>

#ifdef __cpp_aligned_new
namespace __ws {

// The word before an over-aligned object says where its memory from malloc starts.
__WS_DEVICE void *allocate_aligned(size_t bytes, std::align_val_t alignment) {
  size_t step = max(size_t(alignment), sizeof(void *));
  char *start = bytes + step < bytes ? nullptr : (char *)malloc(bytes + step);
  if (!start) return nullptr;
  void **object = (void **)(start + step - (size_t(start) & (step - 1)));
  object[-1] = start;
  return object;
}
__WS_DEVICE void free_aligned(void *object) {
  if (object) free(((void **)object)[-1]);
}

}  // namespace __ws
#endif

// The language forbids these to be inline, but as such they cost nothing where they are not used.
#pragma clang diagnostic push
#pragma clang diagnostic ignored "-Winline-new-delete"
#define __WS_ALLOCATION(brackets)                                                              \
  __WS_DEVICE void *operator new brackets(size_t bytes) { return malloc(bytes); }              \
  __WS_DEVICE void *operator new brackets(size_t bytes, const std::nothrow_t &) noexcept {     \
    return malloc(bytes);                                                                      \
  }                                                                                            \
  __WS_DEVICE void *operator new brackets(size_t, void *place) noexcept { return place; }      \
  __WS_DEVICE void operator delete brackets(void *pointer) noexcept { free(pointer); }         \
  __WS_DEVICE void operator delete brackets(void *pointer, size_t) noexcept { free(pointer); } \
  __WS_DEVICE void operator delete brackets(void *pointer, const std::nothrow_t &) noexcept {  \
    free(pointer);                                                                             \
  }                                                                                            \
  __WS_DEVICE void operator delete brackets(void *, void *) noexcept {}

__WS_ALLOCATION()
__WS_ALLOCATION([])
#undef __WS_ALLOCATION

#ifdef __cpp_aligned_new
#define __WS_ALIGNED_ALLOCATION(brackets)                                                       \
  __WS_DEVICE void *operator new brackets(size_t bytes, std::align_val_t alignment) {           \
    return __ws::allocate_aligned(bytes, alignment);                                            \
  }                                                                                             \
  __WS_DEVICE void *operator new brackets(size_t bytes, std::align_val_t alignment,             \
                                          const std::nothrow_t &) noexcept {                    \
    return __ws::allocate_aligned(bytes, alignment);                                            \
  }                                                                                             \
  __WS_DEVICE void operator delete brackets(void *pointer, std::align_val_t) noexcept {         \
    __ws::free_aligned(pointer);                                                                \
  }                                                                                             \
  __WS_DEVICE void operator delete brackets(void *pointer, std::align_val_t,                    \
                                            const std::nothrow_t &) noexcept {                  \
    __ws::free_aligned(pointer);                                                                \
  }                                                                                             \
  __WS_DEVICE void operator delete brackets(void *pointer, size_t, std::align_val_t) noexcept { \
    __ws::free_aligned(pointer);                                                                \
  }

__WS_ALIGNED_ALLOCATION()
__WS_ALIGNED_ALLOCATION([])
#undef __WS_ALIGNED_ALLOCATION
#endif
#pragma clang diagnostic pop

#ifdef __CUDA_ARCH__
extern "C" __WS_DEVICE void __cxa_pure_virtual() { __trap(); }
extern "C" __WS_DEVICE void __cxa_deleted_virtual() { __trap(); }
#endif
