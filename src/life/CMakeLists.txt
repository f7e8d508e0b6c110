add_library(warpdice_life STATIC
  builder.cpp cells.cpp steppers/chooser.cpp cpu/processor.cpp steppers/dense.cpp cycles/fate.cpp steppers/halos.cpp life.cpp names.cpp pattern.cpp
  steppers/reference.cpp rule.cpp rule_table.cpp steppers/slabs.cpp soup.cpp steppers/sparse.cpp cycles/translation.cpp
  formats/coordinates.cpp formats/files.cpp formats/grids.cpp formats/recorder.cpp formats/recording.cpp
  formats/recording_file.cpp formats/rle3_reader.cpp formats/rle3_writer.cpp formats/vox.cpp)
warpdice_source(warpdice_life)
foreach(part bricks dense)
  warpdice_add_simd(warpdice_life cpu/${part}.cpp)
endforeach()
target_include_directories(warpdice_life SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS} ${WARPDICE_ZSTD_HEADER})
target_link_libraries(warpdice_life
  PUBLIC warpdice_random warpdice_io PRIVATE OpenMP::OpenMP_CXX Threads::Threads ${WARPDICE_ZSTD})

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_life PRIVATE cuda/processor.cpp cuda/bricks.cu cuda/dense.cu cuda/jobs.cu)
  target_link_libraries(warpdice_life PRIVATE CUDA::cudart_static)
else()
  target_sources(warpdice_life PRIVATE no_cuda.cpp)
endif()
