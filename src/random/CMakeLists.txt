add_library(warpdice_random STATIC
  fill.cpp generator.cpp integers.cpp keys.cpp named.cpp output.cpp parameters.cpp
  cpu/count_edges.cpp cpu/count_vectors.cpp cpu/elements.cpp cpu/fill.cpp
  formats/state.cpp formats/state_text.cpp generated/catalogue.cpp
  gradients/derivative.cpp gradients/gradient.cpp gradients/jobs.cpp gradients/sums.cpp
  opencl/count_vectors.cpp opencl/elements.cpp opencl/fill.cpp opencl/rows.cpp
  rows/count_vectors.cpp rows/normal_vectors.cpp rows/row_fill.cpp rows/vectors.cpp
  strings/alphabet.cpp strings/secure.cpp strings/strings.cpp strings/to_host.cpp
  tables/categorical.cpp tables/cholesky.cpp tables/count_table.cpp tables/covariance.cpp tables/factors.cpp
  tables/joe_kuo.cpp tables/multivariate_normal.cpp tables/sobol.cpp)
warpdice_source(warpdice_random)
target_link_libraries(warpdice_random PUBLIC warpdice_runtime)
target_include_directories(warpdice_random SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS})

# Each distribution has a source of its own for each back end, so that editing one rebuilds little else.
include(generated/distributions.cmake)
set(cpu_sources cpu/driver.cpp cpu/picks.cpp cpu/rows.cpp cpu/sobol.cpp cpu/strings.cpp)
set(cuda_sources cuda/count_vectors.cu cuda/fill.cu cuda/picks.cu cuda/rows.cu cuda/runs.cu cuda/sobol.cu cuda/strings.cu cuda/strips.cu)
list(APPEND cpu_sources cpu/count_search.cpp cpu/elimination.cpp cpu/few.cpp cpu/long_dirichlet.cpp)
list(APPEND cuda_sources cuda/long_dirichlet.cu cuda/long_normal.cu cuda/long_permutation.cu cuda/permutation.cu)
# These use plain operators, each of which must round as it does on the host.
set(unfused_sources cuda/factors.cu cuda/gradients.cu)
set_source_files_properties(${unfused_sources} PROPERTIES COMPILE_OPTIONS "--fmad=false;--prec-div=true;--prec-sqrt=true;--ftz=false")
list(APPEND cuda_sources ${unfused_sources})
foreach(distribution IN LISTS distributions)
  string(REGEX MATCH "(.*):(.*)" distribution ${distribution})
  set(stem ${CMAKE_CURRENT_BINARY_DIR}/distributions/${CMAKE_MATCH_1})
  set(sampler ${CMAKE_MATCH_2})
  set(include "#include \"warpdice/kernel/generated/${CMAKE_MATCH_1}.hpp\"")
  file(CONFIGURE OUTPUT ${stem}.cpp
    CONTENT "#include \"random/cpu/distribution.hpp\"\n${include}\nWARPDICE_DEFINE_CPU_FILL(${sampler})\n")
  list(APPEND cpu_sources ${stem}.cpp)
  # The unity build leaves CUDA alone, so this joins those sources itself.
  if(CMAKE_UNITY_BUILD)
    list(LENGTH cpu_sources count)
    math(EXPR unit "${count} % 6")
  else()
    set(unit ${CMAKE_MATCH_1})
  endif()
  list(APPEND units ${unit})
  string(APPEND text_of_${unit} "${include}\nWARPDICE_DEFINE_CUDA_FILL(${sampler})\n")
endforeach()
list(REMOVE_DUPLICATES units)
foreach(unit IN LISTS units)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/distributions/${unit}.cu)
  file(CONFIGURE OUTPUT ${source} CONTENT "#include \"random/cuda/distribution.cuh\"\n${text_of_${unit}}")
  list(APPEND cuda_sources ${source})
endforeach()
warpdice_add_simd(warpdice_random ${cpu_sources})
warpdice_add_simd(warpdice_random cpu/gradients.cpp)

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_random PRIVATE ${cuda_sources})
else()
  target_sources(warpdice_random PRIVATE no_cuda.cpp)
endif()
