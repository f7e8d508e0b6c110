add_library(warpdice_life STATIC
  builder.cpp cells.cpp chooser.cpp cpu/processor.cpp dense.cpp fate.cpp halos.cpp life.cpp names.cpp pattern.cpp
  reference.cpp rule.cpp rule_table.cpp slabs.cpp soup.cpp sparse.cpp)
warpdice_source(warpdice_life)
foreach(part bricks dense)
  warpdice_add_simd(warpdice_life cpu/${part}.cpp)
endforeach()
target_link_libraries(warpdice_life PUBLIC warpdice_random PRIVATE OpenMP::OpenMP_CXX)

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_life PRIVATE cuda/processor.cpp cuda/bricks.cu cuda/dense.cu cuda/jobs.cu)
  target_link_libraries(warpdice_life PRIVATE CUDA::cudart_static)
else()
  target_sources(warpdice_life PRIVATE no_cuda.cpp)
endif()
