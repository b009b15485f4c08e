// OpenGL interop, which we lack. Kernels beside it compile, and a program that calls it is refused.
#pragma once

#include <cuda_runtime.h>

#ifdef __cplusplus
__WS_LACKING(GraphicsGLRegisterBuffer)
__WS_LACKING(GraphicsGLRegisterImage)
#endif
