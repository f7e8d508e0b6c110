find_package(nlohmann_json REQUIRED)

add_executable(warpdice-bench
  main.cpp process.cpp report.cpp
  command/jobs.cpp command/rank_jobs.cpp
  life/census_jobs.cpp life/jobs.cpp life/scenarios.cpp life/viewer_jobs.cpp
  plan/jobs.cpp
  pricing/formulas_jobs.cpp pricing/jobs.cpp pricing/monte_carlo_jobs.cpp pricing/one_asset_jobs.cpp
  python/distribution_jobs.cpp python/jobs.cpp python/paired_jobs.cpp
  random/cpu_jobs.cpp random/cpu_peers.cpp random/distribution_jobs.cpp random/gsl_peers.cpp random/opencl_jobs.cpp
  random/mkl_jobs.cpp random/mkl_peers.cpp random/string_jobs.cpp
  tensors/jobs.cpp
  tridiagonal/jobs.cpp)
target_include_directories(warpdice-bench PRIVATE ${PROJECT_SOURCE_DIR})
warpdice_source(warpdice-bench)
target_link_libraries(warpdice-bench PRIVATE warpdice quantlib_peer CLI11::CLI11 nlohmann_json::nlohmann_json)
# oneMKL is loaded at run time, and must find the function that mkl_peers.cpp defines for it.
target_link_libraries(warpdice-bench PRIVATE ${CMAKE_DL_LIBS})
target_link_options(warpdice-bench PRIVATE LINKER:--export-dynamic-symbol=mkl_serv_intel_cpu_true)
add_dependencies(warpdice-bench warpdice_cli)
set_source_files_properties(main.cpp report.cpp life/viewer_jobs.cpp PROPERTIES COMPILE_OPTIONS -O0)

configure_file(python/distributions.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warpdice-bench-distributions.py COPYONLY)
configure_file(python/gpu_peers.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warpdice-bench-peers.py COPYONLY)
configure_file(python/numpy_peers.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warpdice-bench-numpy.py COPYONLY)
configure_file(python/frameworks.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warpdice-bench-frameworks.py COPYONLY)
configure_file(python/jobs.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warpdice-bench-python.py COPYONLY)
configure_file(tensors/beside_pytorch.py ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/warpdice-bench-tensors.py COPYONLY)

# The peers get the best code that this machine's compiler can make of them.
if(NOT CMAKE_CROSSCOMPILING)
  set_source_files_properties(random/cpu_peers.cpp random/gsl_peers.cpp PROPERTIES
    COMPILE_OPTIONS "-O3;-march=native;-ffp-contract=fast")
endif()

# A missing peer is reported when the benchmark runs.
target_compile_definitions(warpdice-bench PRIVATE ${quantlib_definition})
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
  target_sources(warpdice-bench PRIVATE
    engines/jobs.cpp engines/kernels.cu random/cuda_jobs.cpp random/cuda_kernels.cu tridiagonal/cuda_jobs.cpp)
  target_link_libraries(warpdice-bench PRIVATE CUDA::curand CUDA::cusparse)
  target_sources(warpdice-bench PRIVATE random/cccl_peers.cu tensors/shuffle_jobs.cu)
  set(WARPDICE_CCCL "" CACHE PATH "Headers of CCCL 3.3 or later, for its peers, if the toolkit's are older")
  set_source_files_properties(random/cccl_peers.cu tensors/shuffle_jobs.cu PROPERTIES INCLUDE_DIRECTORIES "${WARPDICE_CCCL}")
else()
  target_sources(warpdice-bench PRIVATE no_cuda.cpp)
endif()
