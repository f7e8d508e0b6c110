# Finds CUDA 12 or later, and sets WARPDICE_HAS_CUDA and the architectures.
set(WARPDICE_HAS_CUDA OFF)
set(WARPDICE_CUDA_CARDS "" CACHE STRING
  "Compute capabilities to build machine code for, such as 80;90. Empty: this machine's cards, or else 90")

if(WARPDICE_CUDA AND NOT CMAKE_CUDA_COMPILER)
  find_program(WARPDICE_NVCC NAMES $ENV{CUDACXX} nvcc PATHS $ENV{CUDA_PATH}/bin /usr/local/cuda/bin)
  if(WARPDICE_NVCC)
    # A toolkit that is too old, or that refuses this host compiler, must not stop the CPU build.
    file(WRITE ${PROJECT_BINARY_DIR}/probe.cu "#include <concepts>\n__global__ void probe() {}\n")
    execute_process(
      COMMAND ${WARPDICE_NVCC} -std=c++20 -ccbin ${CMAKE_CXX_COMPILER} -c probe.cu -o probe.o
      WORKING_DIRECTORY ${PROJECT_BINARY_DIR} RESULT_VARIABLE probe_failed OUTPUT_QUIET ERROR_VARIABLE probe_error)
    if(probe_failed)
      message(WARNING "Building without CUDA, since ${WARPDICE_NVCC} cannot compile C++20 here:\n${probe_error}")
    else()
      set(CMAKE_CUDA_COMPILER ${WARPDICE_NVCC} CACHE FILEPATH "")
      set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER} CACHE FILEPATH "")
    endif()
  endif()
endif()

if(NOT WARPDICE_CUDA OR NOT CMAKE_CUDA_COMPILER)
  message(STATUS "warpdice: building without CUDA")
  return()
endif()

set(cards ${WARPDICE_CUDA_CARDS})
if(NOT cards)
  execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader OUTPUT_VARIABLE present ERROR_QUIET)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE known ERROR_QUIET)
  string(REGEX MATCHALL "[0-9]+\\.[0-9]" present "${present}")
  string(REPLACE "." "" present "${present}")
  foreach(card IN LISTS present)
    set(WARPDICE_SEES_GPU ON)
    if(card GREATER_EQUAL 75 AND known MATCHES "sm_${card}\n")
      list(APPEND cards ${card})
    endif()
  endforeach()
endif()
if(NOT cards)
  set(cards 90)
endif()
list(REMOVE_DUPLICATES cards)

# Other cards compile the PTX for 7.5 when the program starts. No later PTX is shipped, which is what
# WARPDICE_MACHINE_CODE_ONLY tells the kernel headers.
list(TRANSFORM cards APPEND -real OUTPUT_VARIABLE CMAKE_CUDA_ARCHITECTURES)
list(APPEND CMAKE_CUDA_ARCHITECTURES 75-virtual)
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
enable_language(CUDA)
# CMake 3.25.1 does not know nvcc's flag for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
find_package(CUDAToolkit REQUIRED)
set(WARPDICE_HAS_CUDA ON)
message(STATUS "warpdice: building with CUDA ${CUDAToolkit_VERSION} for ${CMAKE_CUDA_ARCHITECTURES}")
