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
WARPDICE_STEP uint64_t group_count(void) { return get_num_groups(0); }
WARPDICE_STEP void group_barrier(void) { barrier(CLK_LOCAL_MEM_FENCE); }
WARPDICE_STEP uint32_t leading_zeros(uint32_t word) { return clz(word); }
WARPDICE_STEP uint32_t upper_product(uint32_t a, uint32_t b) { return mul_hi(a, b); }
WARPDICE_STEP void set_bits(__local uint32_t* word, uint32_t bits) { atomic_or(word, bits); }
WARPDICE_STEP uint4 four_words(uint32_t a, uint32_t b, uint32_t c, uint32_t d) { return (uint4)(a, b, c, d); }

/// A barrier for all memory too. It borrows the word.
WARPDICE_STEP bool in_any_item(bool holds, __local uint32_t* word) {
  if (item_number() == 0) {
    *word = 0;
  }
  barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
  if (holds) {
    atomic_or(word, 1);
  }
  group_barrier();
  const bool any_holds = *word != 0;
  group_barrier();
  return any_holds;
}

/// OpenCL has no clusters of groups.
WARPDICE_STEP void cluster_barrier(void) {}
WARPDICE_STEP void arrive_in_cluster(void) {}
WARPDICE_STEP void wait_for_cluster(void) {}
WARPDICE_STEP __local void* in_group_of_cluster(__local void* own, uint32_t rank) { return own; }

#else

#define WARPDICE_STEP __device__ __forceinline__

WARPDICE_STEP uint32_t item_number() { return threadIdx.x; }
WARPDICE_STEP uint32_t group_size() { return blockDim.x; }
WARPDICE_STEP uint64_t group_number() { return blockIdx.x; }
WARPDICE_STEP uint64_t group_count() { return gridDim.x; }
WARPDICE_STEP void group_barrier() { __syncthreads(); }
WARPDICE_STEP uint32_t leading_zeros(uint32_t word) { return static_cast<uint32_t>(__clz(static_cast<int>(word))); }
WARPDICE_STEP bool in_any_item(bool holds, uint32_t* /*word*/) { return __syncthreads_or(holds ? 1 : 0) != 0; }
WARPDICE_STEP uint32_t upper_product(uint32_t a, uint32_t b) { return __umulhi(a, b); }
WARPDICE_STEP void set_bits(uint32_t* word, uint32_t bits) { atomicOr(word, bits); }
WARPDICE_STEP uint4 four_words(uint32_t a, uint32_t b, uint32_t c, uint32_t d) { return {a, b, c, d}; }

/// Waits for the blocks of the cluster, and sees what they wrote. GPUs before compute capability 9.0 have none.
WARPDICE_STEP void cluster_barrier() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" ::: "memory");
#endif
}

/// The two halves of a barrier in the cluster that orders no memory.
WARPDICE_STEP void arrive_in_cluster() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.arrive.relaxed;" ::: "memory");
#endif
}

WARPDICE_STEP void wait_for_cluster() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("barrier.cluster.wait;" ::: "memory");
#endif
}

/// The same place in the shared memory of another block of the cluster.
WARPDICE_STEP void* in_group_of_cluster(void* own, [[maybe_unused]] uint32_t rank) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm("mapa.u64 %0, %0, %1;" : "+l"(own) : "r"(rank));
#endif
  return own;
}

#endif

WARPDICE_STEP uint64_t number_in_launch() { return group_number() * group_size() + item_number(); }
