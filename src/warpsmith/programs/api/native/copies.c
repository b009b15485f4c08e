// Every copy and set, as a box between two sides.

/// Linear memory, or an array, and the corner in it. `x` counts bytes.
typedef struct {
  const void *address;
  size_t pitch, rows;
  cudaArray_const_t array;
  size_t x, y, z;
} Side;

cudaError_t __ws_copy(const Side *to, const Side *from, size_t width, size_t height, size_t depth, enum cudaMemcpyKind,
                      cudaStream_t);
cudaError_t __ws_fill(const Side *to, int byte, size_t width, size_t height, size_t depth, cudaStream_t);
cudaError_t __ws_symbol(void **address, size_t *size, const void *symbol);
cudaError_t __ws_symbol_written(const void *symbol);

#define WAIT ((cudaStream_t) - 1)
#define LINEAR(...) &(Side){__VA_ARGS__}
#define IN_ARRAY(array_, x_, y_) &(Side){.array = array_, .x = x_, .y = y_}
#define LIST(...) __VA_ARGS__
// Defines the call that waits, and starts the definition of its twin that takes a stream.
#define WITH_ASYNC(name, parameters, ...)                                \
  cudaError_t name parameters { return name##Async(__VA_ARGS__, WAIT); } \
  cudaError_t name##Async(LIST parameters, cudaStream_t stream)

typedef enum cudaMemcpyKind Kind;

WITH_ASYNC(cudaMemcpy, (void *to, const void *from, size_t bytes, Kind kind), to, from, bytes, kind) {
  return __ws_copy(LINEAR(to), LINEAR(from), bytes, 1, 1, kind, stream);
}

WITH_ASYNC(cudaMemcpyPeer, (void *to, int to_device, const void *from, int from_device, size_t bytes), to, to_device,
           from, from_device, bytes) {
  TRY(cudaSetDevice(to_device | from_device));
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

WITH_ASYNC(cudaMemcpy2D,
           (void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, Kind kind), to,
           to_pitch, from, from_pitch, width, height, kind) {
  return __ws_copy(LINEAR(to, to_pitch), LINEAR(from, from_pitch), width, height, 1, kind, stream);
}

WITH_ASYNC(cudaMemcpy2DToArray,
           (cudaArray_t to, size_t x, size_t y, const void *from, size_t pitch, size_t width, size_t height, Kind kind),
           to, x, y, from, pitch, width, height, kind) {
  return __ws_copy(IN_ARRAY(to, x, y), LINEAR(from, pitch), width, height, 1, kind, stream);
}

WITH_ASYNC(cudaMemcpy2DFromArray,
           (void *to, size_t pitch, cudaArray_const_t from, size_t x, size_t y, size_t width, size_t height, Kind kind),
           to, pitch, from, x, y, width, height, kind) {
  return __ws_copy(LINEAR(to, pitch), IN_ARRAY(from, x, y), width, height, 1, kind, stream);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from, size_t from_x,
                                     size_t from_y, size_t width, size_t height, Kind kind) {
  return __ws_copy(IN_ARRAY(to, to_x, to_y), IN_ARRAY(from, from_x, from_y), width, height, 1, kind, WAIT);
}

/// The bytes of an array's texel, and of its row.
static cudaError_t measure(cudaArray_const_t array, size_t *texel, size_t *row) {
  struct cudaChannelFormatDesc format;
  struct cudaExtent extent;
  TRY(cudaArrayGetInfo(&format, &extent, NULL, (cudaArray_t)array));
  *texel = (format.x + format.y + format.z + format.w) / 8;
  *row = *texel * extent.width;
  return cudaSuccess;
}

/// Copies bytes that run on from row to row of an array: the rest of one row, whole rows, and a last part.
static cudaError_t copy_run(Side *to, Side *from, size_t bytes, Kind kind, cudaStream_t stream) {
  Side *array = to->array ? to : from, *linear = to->array ? from : to;
  size_t texel;
  TRY(measure(array->array, &texel, &linear->pitch));
  REQUIRE(array->x < linear->pitch, InvalidValue);
  while (bytes) {
    const size_t width = bytes < linear->pitch - array->x ? bytes : linear->pitch - array->x;
    const size_t height = width == linear->pitch ? bytes / width : 1;
    TRY(__ws_copy(to, from, width, height, 1, kind, stream));
    linear->address = (const char *)linear->address + width * height;
    bytes -= width * height;
    array->x = 0;
    array->y += height;
  }
  return cudaSuccess;
}

WITH_ASYNC(cudaMemcpyToArray, (cudaArray_t to, size_t x, size_t y, const void *from, size_t bytes, Kind kind), to, x, y,
           from, bytes, kind) {
  return copy_run(IN_ARRAY(to, x, y), LINEAR(from), bytes, kind, stream);
}

WITH_ASYNC(cudaMemcpyFromArray, (void *to, cudaArray_const_t from, size_t x, size_t y, size_t bytes, Kind kind), to,
           from, x, y, bytes, kind) {
  return copy_run(LINEAR(to), IN_ARRAY(from, x, y), bytes, kind, stream);
}

static Side side_of(struct cudaPitchedPtr memory, cudaArray_const_t array, struct cudaPos corner, size_t texel) {
  return (Side){memory.ptr, memory.pitch, memory.ysize, array, corner.x * (array ? texel : 1), corner.y, corner.z};
}

WITH_ASYNC(cudaMemcpy3D, (const struct cudaMemcpy3DParms *box), box) {
  size_t texel = 1, row;
  REQUIRE(box && !box->srcArray != !box->srcPtr.ptr && !box->dstArray != !box->dstPtr.ptr, InvalidValue);
  if (box->srcArray || box->dstArray) TRY(measure(box->srcArray ? box->srcArray : box->dstArray, &texel, &row));
  const Side to = side_of(box->dstPtr, box->dstArray, box->dstPos, texel);
  const Side from = side_of(box->srcPtr, box->srcArray, box->srcPos, texel);
  return __ws_copy(&to, &from, box->extent.width * texel, box->extent.height, box->extent.depth, box->kind, stream);
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol) { return __ws_symbol(&(void *){0}, bytes, symbol); }

/// The address of some bytes of a variable, for a copy whose kind must be `with_host` or leave the host out.
static cudaError_t inside(void **address, const void *symbol, size_t bytes, size_t offset, Kind kind, Kind with_host) {
  size_t size;
  TRY(__ws_symbol(address, &size, symbol));
  REQUIRE(offset <= size && bytes <= size - offset, InvalidValue);
  REQUIRE(kind == with_host || kind >= cudaMemcpyDeviceToDevice, InvalidMemcpyDirection);
  *address = (char *)*address + offset;
  return cudaSuccess;
}

WITH_ASYNC(cudaMemcpyToSymbol, (const void *symbol, const void *from, size_t bytes, size_t offset, Kind kind), symbol,
           from, bytes, offset, kind) {
  void *to;
  TRY(inside(&to, symbol, bytes, offset, kind, cudaMemcpyHostToDevice));
  TRY(cudaMemcpyAsync(to, from, bytes, kind, stream));
  return __ws_symbol_written(symbol);
}

WITH_ASYNC(cudaMemcpyFromSymbol, (void *to, const void *symbol, size_t bytes, size_t offset, Kind kind), to, symbol,
           bytes, offset, kind) {
  void *from;
  TRY(inside(&from, symbol, bytes, offset, kind, cudaMemcpyDeviceToHost));
  return cudaMemcpyAsync(to, from, bytes, kind, stream);
}

WITH_ASYNC(cudaMemset, (void *to, int byte, size_t bytes), to, byte, bytes) {
  return __ws_fill(LINEAR(to), byte, bytes, 1, 1, stream);
}

WITH_ASYNC(cudaMemset2D, (void *to, size_t pitch, int byte, size_t width, size_t height), to, pitch, byte, width,
           height) {
  REQUIRE(width <= pitch || height <= 1, InvalidValue);
  return __ws_fill(LINEAR(to, pitch), byte, width, height, 1, stream);
}

WITH_ASYNC(cudaMemset3D, (struct cudaPitchedPtr to, int byte, struct cudaExtent extent), to, byte, extent) {
  return __ws_fill(LINEAR(to.ptr, to.pitch, to.ysize), byte, extent.width, extent.height, extent.depth, stream);
}
