# The kernels that are compiled at run time, from all modules.
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
  ${PROJECT_SOURCE_DIR}/include/*.cl ${PROJECT_SOURCE_DIR}/include/*.inc
  ${PROJECT_SOURCE_DIR}/src/*.cl ${PROJECT_SOURCE_DIR}/src/*.inc
  ${PROJECT_SOURCE_DIR}/src/life/kernel/*
  ${PROJECT_SOURCE_DIR}/src/pricing/program/kernel/* ${PROJECT_SOURCE_DIR}/include/warpdice/pricing/detail/*)
foreach(header philox sobol detail/config detail/formulas detail/scalar_ops detail/standard)
  list(APPEND kernel_sources include/warpdice/kernel/${header}.hpp)
endforeach()
list(TRANSFORM kernel_sources PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE kernel_paths)
add_custom_command(OUTPUT embedded_sources.cpp
  COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DFILES=${kernel_sources}" -DOUTPUT=embedded_sources.cpp
    -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${kernel_paths} ${PROJECT_SOURCE_DIR}/cmake/embed.cmake VERBATIM)

add_library(warpdice_runtime STATIC
  arrays/array_view.cpp cpu/cpu.cpp device.cpp compilation/disk_cache.cpp download.cpp arrays/dtype.cpp embedded_sources.cpp entropy.cpp
  arrays/temporary.cpp fault.cpp
  fault_slots.cpp fork.cpp cpu/free_memory.cpp cpu/thread_pool.cpp interrupt.cpp compilation/kernel_source.cpp memory.cpp messages.cpp arrays/strided.cpp team.cpp trace.cpp)
warpdice_source(warpdice_runtime)
target_compile_features(warpdice_runtime INTERFACE cxx_std_20)
target_link_libraries(warpdice_runtime PRIVATE OpenMP::OpenMP_CXX Threads::Threads ${CMAKE_DL_LIBS})

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_runtime PRIVATE cuda/gpus.cpp cuda/convert.cu cuda/underflow.cu cuda/faults.cu cuda/launch.cpp cuda/pool.cpp)
  target_link_libraries(warpdice_runtime PRIVATE CUDA::cudart_static)
  find_path(WARPDICE_NVRTC_HEADER nvrtc.h HINTS ${CUDAToolkit_INCLUDE_DIRS})
  target_sources(warpdice_runtime PRIVATE $<IF:$<BOOL:${WARPDICE_NVRTC_HEADER}>,cuda/compile.cpp,cuda/no_nvrtc.cpp>)
  # A wheel must not look into the folders of the machine that built it.
  target_compile_definitions(warpdice_runtime PRIVATE
    WARPDICE_CUDA_LIBRARIES="$<IF:$<BOOL:${WARPDICE_PORTABLE}>,/usr/local/cuda/lib64,${CUDAToolkit_LIBRARY_DIR}>")
else()
  target_sources(warpdice_runtime PRIVATE cuda/no_cuda.cpp cuda/no_nvrtc.cpp)
endif()

if(WARPDICE_HAS_OPENCL)
  target_sources(warpdice_runtime PRIVATE
    opencl/api.cpp opencl/context.cpp opencl/interop.cpp opencl/kernels.cpp opencl/memory.cpp opencl/queues.cpp)
  target_include_directories(warpdice_runtime SYSTEM PRIVATE ${WARPDICE_OPENCL_HEADERS})
else()
  target_sources(warpdice_runtime PRIVATE opencl/no_opencl.cpp)
endif()
