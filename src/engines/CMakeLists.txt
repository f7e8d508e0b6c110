add_library(warpdice_engines STATIC
  catalogue.cpp classic_source.cpp cpu/run.cpp distance.cpp integers.cpp opencl.cpp period.cpp philox_source.cpp polynomial.cpp
  search.cpp source.cpp warp_generators.cpp warp_source.cpp mwc/cpu.cpp mwc/generators.cpp mwc/opencl.cpp mwc/source.cpp)
warpdice_source(warpdice_engines)
warpdice_add_simd(warpdice_engines cpu/kernels.cpp)
warpdice_add_simd(warpdice_engines mwc/simd.cpp)
target_link_libraries(warpdice_engines PUBLIC warpdice_random PRIVATE OpenMP::OpenMP_CXX)
target_include_directories(warpdice_engines SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS})

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_engines PRIVATE cuda.cu mwc/cuda.cu)
else()
  target_sources(warpdice_engines PRIVATE no_cuda.cpp)
endif()
