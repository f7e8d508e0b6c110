add_library(warpdice_tridiagonal STATIC cpu/solve.cpp formats/systems.cpp gpu.cpp layout.cpp
  on_host.cpp opencl.cpp shapes.cpp solver.cpp)
warpdice_source(warpdice_tridiagonal)
warpdice_add_simd(warpdice_tridiagonal cpu/kernels.cpp)
warpdice_add_simd(warpdice_tridiagonal cpu/finish.cpp)
target_link_libraries(warpdice_tridiagonal PUBLIC warpdice_io)

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_tridiagonal PRIVATE cuda.cu)
  target_compile_options(warpdice_tridiagonal PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
else()
  target_sources(warpdice_tridiagonal PRIVATE no_cuda.cpp)
endif()
