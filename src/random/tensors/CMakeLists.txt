# A target of its own, so that it shares no unity batch with the distributions.
add_library(warpdice_tensors STATIC call.cpp categorical.cpp elementwise.cpp shuffle.cpp cpu/drivers.cpp)
warpdice_source(warpdice_tensors)
target_link_libraries(warpdice_tensors PUBLIC warpdice_random)

warpdice_add_simd(warpdice_tensors cpu/kernels.cpp)
# Or g++ would not vectorise a loop that chooses between two results of arithmetic.
set_source_files_properties(cpu/kernels.cpp PROPERTIES COMPILE_OPTIONS -fno-trapping-math SKIP_UNITY_BUILD_INCLUSION ON)

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_tensors PRIVATE cuda/categorical.cu cuda/elementwise.cu cuda/shuffle.cu cuda/weights.cu)
else()
  target_sources(warpdice_tensors PRIVATE no_cuda.cpp)
endif()
