find_path(WARPDICE_ZSTD_HEADER zstd.h REQUIRED)
find_library(WARPDICE_ZSTD zstd REQUIRED)

add_library(warpdice_io STATIC
  decimals.cpp dtype.cpp histogram_svg.cpp input.cpp life/coordinates.cpp life/files.cpp life/grids.cpp
  life/recorder.cpp life/recording.cpp life/rle3_reader.cpp life/rle3_writer.cpp life/vox.cpp line_chart.cpp npy.cpp
  npy_reader.cpp numbers.cpp output.cpp string_writer.cpp svg.cpp systems.cpp table.cpp value_writer.cpp)
warpdice_source(warpdice_io)
target_include_directories(warpdice_io SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS} ${WARPDICE_ZSTD_HEADER})
target_link_libraries(warpdice_io PUBLIC warpdice_life PRIVATE OpenMP::OpenMP_CXX Threads::Threads ${WARPDICE_ZSTD})
