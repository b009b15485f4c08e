// The device's functions that read textures, and that read and write surfaces.
#pragma once

#include <warpsmith/api/channels.h>

namespace __ws {

/// The bits of a texel's four channels, each widened to 32.
typedef unsigned int texel __attribute__((ext_vector_type(4)));

enum class geometry { line, plane, volume, cube, layered_line, layered_plane, layered_cube };

// Every argument but the handle and the coordinates is a constant, on which inlining picks the instruction.
__device__ texel fetch_texel(cudaTextureObject_t, int x) __WS_PURE("__ws_texture_fetch");
__device__ texel sample(cudaTextureObject_t, geometry, float x, float y, float z, int layer)
    __WS_PURE("__ws_texture_sample");
__device__ texel gather(cudaTextureObject_t, float x, float y, int channel) __WS_PURE("__ws_texture_gather");
__device__ texel load_surface(cudaSurfaceObject_t, geometry, int bytes, cudaSurfaceBoundaryMode, int x, int y, int z)
    __WS_EFFECT("__ws_texture_load");
__device__ void store_surface(texel, cudaSurfaceObject_t, geometry, int bytes, cudaSurfaceBoundaryMode, int x, int y,
                              int z) __WS_EFFECT("__ws_texture_store");

template <class Texel> __WS_DEVICE Texel narrowed(texel wide) {
  static_assert(channels<Texel>::count, "a texel has 1, 2 or 4 channels of char, short, int or float");
  using Channel = typename channels<Texel>::type;
  struct {
    Channel each[channels<Texel>::count];
  } parts;
#pragma unroll
  for (int i = 0; i < channels<Texel>::count; i++) {
    unsigned int bits = wide[i];
    __builtin_memcpy(&parts.each[i], &bits, sizeof(Channel));
  }
  return __builtin_bit_cast(Texel, parts);
}

template <class Texel> __WS_DEVICE int surface_bytes() {
  static_assert(16 % sizeof(Texel) == 0, "a surface's element has 1, 2, 4, 8 or 16 bytes");
  return sizeof(Texel);
}

template <class Texel>
__WS_DEVICE void read_surface(Texel *to, cudaSurfaceObject_t surface, geometry shape, cudaSurfaceBoundaryMode mode,
                              int x, int y, int z) {
  texel bits = load_surface(surface, shape, surface_bytes<Texel>(), mode, x, y, z);
  __builtin_memcpy((void *)to, &bits, sizeof(Texel));
}

}  // namespace __ws

#define __WS_LIST(...) __VA_ARGS__
#define __WS_IN(shape) __ws::geometry::shape
// A function gives its texel as its result, or through a pointer.
#define __WS_TEXTURE(name, parameters, read)                                                                   \
  template <class Texel> __WS_DEVICE Texel name(cudaTextureObject_t texture, __WS_LIST parameters) {           \
    return __ws::narrowed<Texel>(read);                                                                        \
  }                                                                                                            \
  template <class Texel> __WS_DEVICE void name(Texel *to, cudaTextureObject_t texture, __WS_LIST parameters) { \
    *to = __ws::narrowed<Texel>(read);                                                                         \
  }
// No texture has mipmaps, so every level of detail is the first.
#define __WS_SAMPLED(name, shape, Gradient, parameters, ...)                                                 \
  __WS_TEXTURE(name, parameters, __ws::sample(texture, __WS_IN(shape), __VA_ARGS__))                         \
  __WS_TEXTURE(name##Lod, (__WS_LIST parameters, float), __ws::sample(texture, __WS_IN(shape), __VA_ARGS__)) \
  __WS_TEXTURE(name##Grad, (__WS_LIST parameters, Gradient, Gradient),                                       \
               __ws::sample(texture, __WS_IN(shape), __VA_ARGS__))

/// The texel of linear memory at an index, or zero outside it.
__WS_TEXTURE(tex1Dfetch, (int x), __ws::fetch_texel(texture, x))
/// One channel of the four texels that linear filtering would mix.
__WS_TEXTURE(tex2Dgather, (float x, float y, int channel = 0), __ws::gather(texture, x, y, channel))
/// A texture's value at a point, filtered and addressed as the texture says.
__WS_SAMPLED(tex1D, line, float, (float x), x, 0, 0, 0)
__WS_SAMPLED(tex2D, plane, float2, (float x, float y), x, y, 0, 0)
__WS_SAMPLED(tex3D, volume, float4, (float x, float y, float z), x, y, z, 0)
__WS_SAMPLED(texCubemap, cube, float4, (float x, float y, float z), x, y, z, 0)
__WS_SAMPLED(tex1DLayered, layered_line, float, (float x, int layer), x, 0, 0, layer)
__WS_SAMPLED(tex2DLayered, layered_plane, float2, (float x, float y, int layer), x, y, 0, layer)
__WS_SAMPLED(texCubemapLayered, layered_cube, float4, (float x, float y, float z, int layer), x, y, z, layer)

#define __WS_SURFACE_PARAMETERS(parameters) \
  cudaSurfaceObject_t surface, __WS_LIST parameters, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap
#define __WS_SURFACE(name, shape, parameters, ...)                                                        \
  template <class Texel> __WS_DEVICE void name##read(Texel *to, __WS_SURFACE_PARAMETERS(parameters)) {    \
    __ws::read_surface(to, surface, __WS_IN(shape), mode, __VA_ARGS__);                                   \
  }                                                                                                       \
  template <class Texel> __WS_DEVICE Texel name##read(__WS_SURFACE_PARAMETERS(parameters)) {              \
    Texel value;                                                                                          \
    __ws::read_surface(&value, surface, __WS_IN(shape), mode, __VA_ARGS__);                               \
    return value;                                                                                         \
  }                                                                                                       \
  template <class Texel> __WS_DEVICE void name##write(Texel value, __WS_SURFACE_PARAMETERS(parameters)) { \
    __ws::texel bits = 0;                                                                                 \
    __builtin_memcpy(&bits, &value, sizeof(Texel));                                                       \
    __ws::store_surface(bits, surface, __WS_IN(shape), __ws::surface_bytes<Texel>(), mode, __VA_ARGS__);  \
  }

/// Reads or writes a surface. `x` counts bytes.
__WS_SURFACE(surf1D, line, (int x), x, 0, 0)
__WS_SURFACE(surf2D, plane, (int x, int y), x, y, 0)
__WS_SURFACE(surf3D, volume, (int x, int y, int z), x, y, z)
__WS_SURFACE(surf1DLayered, layered_line, (int x, int layer), x, 0, layer)
__WS_SURFACE(surf2DLayered, layered_plane, (int x, int y, int layer), x, y, layer)

#undef __WS_SURFACE
#undef __WS_SURFACE_PARAMETERS
#undef __WS_SAMPLED
#undef __WS_TEXTURE
#undef __WS_IN
#undef __WS_LIST
