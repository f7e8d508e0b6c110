add_library(warpdice_life STATIC
  builder.cpp cells.cpp life.cpp named_rules.cpp names.cpp pattern.cpp rule.cpp rule_table.cpp soup.cpp symmetry.cpp
  cpu/processor.cpp
  steppers/chooser.cpp steppers/dense.cpp steppers/halos.cpp steppers/reference.cpp steppers/slabs.cpp steppers/sparse.cpp
  cycles/escape.cpp cycles/fate.cpp cycles/skipper.cpp cycles/translation.cpp
  objects/ash.cpp objects/catalogue.cpp objects/cell_list.cpp objects/code.cpp objects/separation.cpp
  census/census.cpp census/scan.cpp census/searcher.cpp
  formats/census_file.cpp formats/census_report.cpp formats/coordinates.cpp formats/files.cpp formats/grids.cpp
  formats/picture.cpp formats/recorder.cpp formats/recording.cpp formats/recording_file.cpp formats/rle.cpp
  formats/rle3.cpp formats/rle_syntax.cpp formats/vox.cpp)
warpdice_source(warpdice_life)
foreach(part arena bricks dense)
  warpdice_add_simd(warpdice_life cpu/${part}.cpp)
endforeach()
target_include_directories(warpdice_life SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS} ${WARPDICE_ZSTD_HEADER})
target_link_libraries(warpdice_life
  PUBLIC warpdice_random warpdice_io PRIVATE Threads::Threads ${WARPDICE_ZSTD})

if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_life PRIVATE cuda/processor.cpp cuda/bricks.cu cuda/dense.cu cuda/jobs.cu cuda/soups.cu)
  target_link_libraries(warpdice_life PRIVATE CUDA::cudart_static)
else()
  target_sources(warpdice_life PRIVATE no_cuda.cpp)
endif()
