add_library(warpdice_tridiagonal STATIC cpu/scan.cpp cpu/solve.cpp cpu/thomas.cpp formats/systems.cpp
  gpu/on_host.cpp gpu/opencl.cpp gpu/shapes.cpp gpu/sizes.cpp gpu/solve.cpp jobs.cpp layout.cpp solver.cpp)
warpdice_source(warpdice_tridiagonal)
warpdice_add_simd(warpdice_tridiagonal cpu/band.cpp)
warpdice_add_simd(warpdice_tridiagonal cpu/plain.cpp)
warpdice_add_simd(warpdice_tridiagonal cpu/sweep.cpp)
target_link_libraries(warpdice_tridiagonal PUBLIC warpdice_io)

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_tridiagonal PRIVATE cuda/c128.cu cuda/c64.cu cuda/f32.cu cuda/f64.cu cuda/launch.cpp)
  target_compile_options(warpdice_tridiagonal PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:--fmad=false>)
else()
  target_sources(warpdice_tridiagonal PRIVATE no_cuda.cpp)
endif()
