find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

add_executable(warpdice-bench
  command_jobs.cpp cpu_jobs.cpp cpu_peers.cpp distribution_jobs.cpp gsl_peers.cpp life_jobs.cpp life_scenarios.cpp
  main.cpp opencl_jobs.cpp plan_jobs.cpp pricing_jobs.cpp process.cpp python_jobs.cpp rank_jobs.cpp report.cpp
  string_jobs.cpp tridiagonal_jobs.cpp viewer_jobs.cpp)
warpdice_source(warpdice-bench)
target_link_libraries(warpdice-bench PRIVATE warpdice quantlib_peer CLI11::CLI11 nlohmann_json::nlohmann_json)
add_dependencies(warpdice-bench warpdice_cli)
set_source_files_properties(main.cpp report.cpp viewer_jobs.cpp PROPERTIES COMPILE_OPTIONS -O0)

configure_file(gpu_peers.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warpdice-bench-peers.py COPYONLY)
configure_file(python_jobs.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warpdice-bench-python.py COPYONLY)

# The peers get the best code that this machine's compiler can make of them.
if(NOT CMAKE_CROSSCOMPILING)
  set_source_files_properties(cpu_peers.cpp gsl_peers.cpp PROPERTIES COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")
endif()

# A missing peer is reported when the benchmark runs.
set_source_files_properties(pricing_jobs.cpp PROPERTIES COMPILE_DEFINITIONS "${quantlib_definition}")
find_library(WARPDICE_GSL NAMES libgsl.a gsl)
if(WARPDICE_GSL)
  find_library(WARPDICE_GSL_BLAS NAMES libgslcblas.a gslcblas REQUIRED)
  target_compile_definitions(warpdice-bench PRIVATE WARPDICE_HAS_GSL)
  target_link_libraries(warpdice-bench PRIVATE ${WARPDICE_GSL} ${WARPDICE_GSL_BLAS})
endif()
find_path(WARPDICE_RANDOM123 Random123/philox.h)
if(WARPDICE_RANDOM123)
  target_compile_definitions(warpdice-bench PRIVATE WARPDICE_HAS_RANDOM123)
  target_include_directories(warpdice-bench SYSTEM PRIVATE ${WARPDICE_RANDOM123})
endif()

if(WARPDICE_HAS_CUDA AND TARGET CUDA::curand AND TARGET CUDA::cusparse)
  target_sources(warpdice-bench PRIVATE cuda_jobs.cpp cuda_kernels.cu engine_jobs.cpp engine_kernels.cu
    tridiagonal_cuda_jobs.cpp)
  target_link_libraries(warpdice-bench PRIVATE CUDA::curand CUDA::cusparse)
else()
  target_sources(warpdice-bench PRIVATE no_cuda.cpp)
endif()
