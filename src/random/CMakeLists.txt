add_library(warpdice_random STATIC
  categorical.cpp cholesky.cpp count_table.cpp cpu/fill.cpp generator.cpp integer_checks.cpp joe_kuo.cpp
  multivariate_normal.cpp opencl/elements.cpp opencl/fill.cpp opencl/rows.cpp output.cpp parameters.cpp
  real_checks.cpp sobol.cpp state.cpp state_text.cpp strings/alphabet.cpp strings/secure.cpp strings/strings.cpp
  strings/to_host.cpp)
warpdice_source(warpdice_random)
foreach(part picks rows samplers sobol strings)
  warpdice_add_simd(warpdice_random cpu/${part}.cpp)
endforeach()
target_link_libraries(warpdice_random PUBLIC warpdice_runtime PRIVATE OpenMP::OpenMP_CXX)
target_include_directories(warpdice_random SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS})

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_random PRIVATE cuda/fill.cu cuda/reals.cu cuda/rows.cu cuda/sobol.cu cuda/strings.cu cuda/wholes.cu)
else()
  target_sources(warpdice_random PRIVATE no_cuda.cpp)
endif()
