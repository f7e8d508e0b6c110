// What lets one kernel's body be both CUDA and OpenCL C. Only its entry point is written twice.

#if defined(__OPENCL_VERSION__)

#define WARPDICE_STEP WARPDICE_INLINE
#define WARPDICE_LOCAL __local

/// A kernel's parameter for a pointer, which comes as a cl_mem and a byte offset, and that pointer.
#define ARRAY(name) __global uchar *name##_memory, ulong name##_offset
#define POINTER(Type, name) ((__global Type*)(name##_memory + name##_offset))

WARPDICE_STEP uint32_t item_number(void) { return get_local_id(0); }
WARPDICE_STEP uint32_t group_size(void) { return get_local_size(0); }
WARPDICE_STEP uint64_t group_number(void) { return get_group_id(0); }
WARPDICE_STEP void group_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }
WARPDICE_STEP uint4 four_words(uint32_t a, uint32_t b, uint32_t c, uint32_t d) { return (uint4)(a, b, c, d); }

#else

#define WARPDICE_STEP __device__ __forceinline__
#define WARPDICE_LOCAL

WARPDICE_STEP uint32_t item_number() { return threadIdx.x; }
WARPDICE_STEP uint32_t group_size() { return blockDim.x; }
WARPDICE_STEP uint64_t group_number() { return blockIdx.x; }
WARPDICE_STEP void group_barrier() { __syncthreads(); }
WARPDICE_STEP uint4 four_words(uint32_t a, uint32_t b, uint32_t c, uint32_t d) { return {a, b, c, d}; }

#endif

WARPDICE_STEP uint64_t number_in_launch() { return group_number() * group_size() + item_number(); }
