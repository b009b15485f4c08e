// The parts of the runtime API that we lack.
//
// They are declared so that the kernels of a file that uses them still compile. Nothing defines the
// functions, and so a program that calls one is refused when it is linked. The rarer functions of graphs,
// pools, mipmaps and interop are left out: programs/building/refusals.py knows those by their names' pattern.
#pragma once

#define __WS_LACKING(name) extern "C" cudaError_t cuda##name(...);
#define __WS_HANDLE(name) typedef struct __ws_##name *cuda##name##_t;

// Graphs

__WS_HANDLE(Graph)
__WS_HANDLE(GraphExec)
__WS_HANDLE(GraphNode)
enum cudaStreamCaptureMode {
  cudaStreamCaptureModeGlobal,
  cudaStreamCaptureModeThreadLocal,
  cudaStreamCaptureModeRelaxed
};
enum cudaStreamCaptureStatus {
  cudaStreamCaptureStatusNone,
  cudaStreamCaptureStatusActive,
  cudaStreamCaptureStatusInvalidated
};
enum cudaGraphExecUpdateResult { cudaGraphExecUpdateSuccess, cudaGraphExecUpdateError };
enum cudaGraphMemAttributeType {
  cudaGraphMemAttrUsedMemCurrent,
  cudaGraphMemAttrUsedMemHigh,
  cudaGraphMemAttrReservedMemCurrent,
  cudaGraphMemAttrReservedMemHigh,
};
struct cudaKernelNodeParams {
  void *func;
  dim3 gridDim, blockDim;
  unsigned int sharedMemBytes;
  void **kernelParams, **extra;
};
struct cudaMemsetParams {
  void *dst;
  size_t pitch;
  unsigned int value, elementSize;
  size_t width, height;
};
struct cudaHostNodeParams {
  cudaHostFn_t fn;
  void *userData;
};
__WS_LACKING(StreamBeginCapture)
__WS_LACKING(StreamEndCapture)
__WS_LACKING(StreamIsCapturing)
__WS_LACKING(ThreadExchangeStreamCaptureMode)
__WS_LACKING(GraphCreate)
__WS_LACKING(GraphClone)
__WS_LACKING(GraphDestroy)
__WS_LACKING(GraphGetNodes)
__WS_LACKING(GraphAddKernelNode)
__WS_LACKING(GraphAddMemcpyNode)
__WS_LACKING(GraphAddMemcpyNode1D)
__WS_LACKING(GraphAddMemsetNode)
__WS_LACKING(GraphAddHostNode)
__WS_LACKING(GraphAddEmptyNode)
__WS_LACKING(GraphAddMemAllocNode)
__WS_LACKING(GraphAddMemFreeNode)
__WS_LACKING(GraphAddDependencies)
__WS_LACKING(GraphInstantiate)
__WS_LACKING(GraphInstantiateWithFlags)
__WS_LACKING(GraphUpload)
__WS_LACKING(GraphLaunch)
__WS_LACKING(GraphExecUpdate)
__WS_LACKING(GraphExecKernelNodeSetParams)
__WS_LACKING(GraphExecDestroy)
__WS_LACKING(DeviceGetGraphMemAttribute)
__WS_LACKING(DeviceGraphMemTrim)
__WS_LACKING(UserObjectCreate)
__WS_LACKING(UserObjectRetain)
__WS_LACKING(UserObjectRelease)

// Memory pools of a program's own, and memory that processes share

enum cudaMemAllocationType { cudaMemAllocationTypeInvalid, cudaMemAllocationTypePinned };
enum cudaMemAllocationHandleType {
  cudaMemHandleTypeNone,
  cudaMemHandleTypePosixFileDescriptor,
  cudaMemHandleTypeWin32
};
enum cudaMemAccessFlags { cudaMemAccessFlagsProtNone, cudaMemAccessFlagsProtRead, cudaMemAccessFlagsProtReadWrite = 3 };
struct cudaMemAccessDesc {
  cudaMemLocation location;
  cudaMemAccessFlags flags;
};
struct cudaMemPoolProps {
  cudaMemAllocationType allocType;
  cudaMemAllocationHandleType handleTypes;
  cudaMemLocation location;
};
struct cudaMemAllocNodeParams {
  cudaMemPoolProps poolProps;
  const cudaMemAccessDesc *accessDescs;
  size_t accessDescCount, bytesize;
  void *dptr;
};
struct cudaIpcMemHandle_t {
  char reserved[64];
};
struct cudaIpcEventHandle_t {
  char reserved[64];
};
#define cudaIpcMemLazyEnablePeerAccess 1
__WS_LACKING(MemPoolCreate)
__WS_LACKING(MemPoolDestroy)
__WS_LACKING(MemPoolSetAccess)
__WS_LACKING(MallocFromPoolAsync)
__WS_LACKING(DeviceGetMemPool)
__WS_LACKING(DeviceSetMemPool)
__WS_LACKING(MemGetDefaultMemPool)
__WS_LACKING(MemGetMemPool)
__WS_LACKING(MemSetMemPool)
__WS_LACKING(IpcGetMemHandle)
__WS_LACKING(IpcOpenMemHandle)
__WS_LACKING(IpcCloseMemHandle)
__WS_LACKING(IpcGetEventHandle)
__WS_LACKING(IpcOpenEventHandle)

// Mipmaps

__WS_LACKING(MallocMipmappedArray)
__WS_LACKING(GetMipmappedArrayLevel)
__WS_LACKING(FreeMipmappedArray)

// Graphics interop

typedef struct cudaGraphicsResource *cudaGraphicsResource_t;
enum cudaGraphicsMapFlags { cudaGraphicsMapFlagsNone, cudaGraphicsMapFlagsReadOnly, cudaGraphicsMapFlagsWriteDiscard };
__WS_LACKING(GraphicsMapResources)
__WS_LACKING(GraphicsUnmapResources)
__WS_LACKING(GraphicsUnregisterResource)
__WS_LACKING(GraphicsResourceGetMappedPointer)
__WS_LACKING(GraphicsResourceSetMapFlags)
__WS_LACKING(GraphicsSubResourceGetMappedArray)

// Devices and the driver

__WS_LACKING(InitDevice)
__WS_LACKING(SetValidDevices)
__WS_LACKING(DeviceGetByPCIBusId)
__WS_LACKING(DeviceGetHostAtomicCapabilities)
__WS_LACKING(DeviceGetP2PAtomicCapabilities)
__WS_LACKING(DeviceGetNvSciSyncAttributes)
__WS_LACKING(DeviceGetTexture1DLinearMaxWidth)
__WS_LACKING(DeviceFlushGPUDirectRDMAWrites)
__WS_LACKING(DeviceRegisterAsyncNotification)
__WS_LACKING(DeviceUnregisterAsyncNotification)
__WS_LACKING(GetDriverEntryPoint)
__WS_LACKING(GetDriverEntryPointByVersion)
__WS_LACKING(GetExportTable)
__WS_LACKING(LogsCurrent)
__WS_LACKING(LogsDumpToFile)
__WS_LACKING(LogsDumpToMemory)
__WS_LACKING(LogsRegisterCallback)
__WS_LACKING(LogsUnregisterCallback)

// Questions about memory, textures and streams

enum cudaMemRangeAttribute {
  cudaMemRangeAttributeReadMostly = 1,
  cudaMemRangeAttributePreferredLocation,
  cudaMemRangeAttributeAccessedBy,
  cudaMemRangeAttributeLastPrefetchLocation,
};
__WS_LACKING(HostGetFlags)
__WS_LACKING(MemRangeGetAttribute)
__WS_LACKING(MemRangeGetAttributes)
__WS_LACKING(ArrayGetMemoryRequirements)
__WS_LACKING(ArrayGetPlane)
__WS_LACKING(ArrayGetSparseProperties)
__WS_LACKING(GetSurfaceObjectResourceDesc)
__WS_LACKING(GetTextureObjectResourceDesc)
__WS_LACKING(GetTextureObjectResourceViewDesc)
__WS_LACKING(GetTextureObjectTextureDesc)
__WS_LACKING(StreamGetAttribute)
__WS_LACKING(StreamCopyAttributes)
__WS_LACKING(StreamGetDevice)
__WS_LACKING(StreamGetId)

// Copies between devices, between arrays and in batches

struct cudaMemcpy3DPeerParms {
  cudaArray_t srcArray;
  cudaPos srcPos;
  cudaPitchedPtr srcPtr;
  int srcDevice;
  cudaArray_t dstArray;
  cudaPos dstPos;
  cudaPitchedPtr dstPtr;
  int dstDevice;
  cudaExtent extent;
};
__WS_LACKING(Memcpy3DPeer)
__WS_LACKING(Memcpy3DPeerAsync)
__WS_LACKING(MemcpyArrayToArray)
__WS_LACKING(MemcpyBatchAsync)
__WS_LACKING(Memcpy3DBatchAsync)
__WS_LACKING(MemPrefetchBatchAsync)
__WS_LACKING(MemDiscardBatchAsync)
__WS_LACKING(MemDiscardAndPrefetchBatchAsync)

// Code that is loaded at run time, and questions about kernels

__WS_HANDLE(Library)
__WS_HANDLE(Kernel)
__WS_HANDLE(Function)
__WS_LACKING(LibraryLoadData)
__WS_LACKING(LibraryLoadFromFile)
__WS_LACKING(LibraryUnload)
__WS_LACKING(LibraryEnumerateKernels)
__WS_LACKING(LibraryGetGlobal)
__WS_LACKING(LibraryGetKernel)
__WS_LACKING(LibraryGetKernelCount)
__WS_LACKING(LibraryGetManaged)
__WS_LACKING(LibraryGetUnifiedFunction)
__WS_LACKING(KernelSetAttributeForDevice)
__WS_LACKING(GetKernel)
__WS_LACKING(GetFuncBySymbol)
__WS_LACKING(FuncGetName)
__WS_LACKING(FuncGetParamInfo)
__WS_LACKING(OccupancyAvailableDynamicSMemPerBlock)
__WS_LACKING(OccupancyMaxActiveClusters)
__WS_LACKING(OccupancyMaxPotentialClusterSize)
__WS_LACKING(OccupancyMaxPotentialBlockSizeWithFlags)
__WS_LACKING(OccupancyMaxPotentialBlockSizeVariableSMemWithFlags)

#undef __WS_HANDLE
