add_library(warpdice_engines STATIC
  catalogue.cpp classic_source.cpp distance.cpp integers.cpp philox_source.cpp source.cpp
  mwc/cpu.cpp mwc/generators.cpp mwc/opencl.cpp mwc/source.cpp
  warp/cpu/run.cpp warp/generators.cpp warp/opencl.cpp warp/period.cpp warp/polynomial.cpp warp/search.cpp warp/source.cpp)
warpdice_source(warpdice_engines)
warpdice_add_simd(warpdice_engines warp/cpu/kernels.cpp)
warpdice_add_simd(warpdice_engines mwc/simd.cpp)
target_link_libraries(warpdice_engines PUBLIC warpdice_random)
target_include_directories(warpdice_engines SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS})

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_engines PRIVATE mwc/cuda.cu warp/cuda.cu)
else()
  target_sources(warpdice_engines PRIVATE no_cuda.cpp)
endif()
