add_library(warpdice_io STATIC
  arena_chart.cpp buffer_table.cpp decimals.cpp dtype.cpp finpar.cpp histogram_svg.cpp input.cpp life/coordinates.cpp
  life/files.cpp life/grids.cpp life/recorder.cpp life/recording.cpp life/rle3_reader.cpp life/rle3_writer.cpp
  life/vox.cpp line_chart.cpp npy.cpp npy_reader.cpp numbers.cpp output.cpp shared_output.cpp string_writer.cpp
  svg.cpp systems.cpp table.cpp value_writer.cpp)
warpdice_source(warpdice_io)
target_include_directories(warpdice_io SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS} ${WARPDICE_ZSTD_HEADER})
target_link_libraries(warpdice_io
  PUBLIC warpdice_life warpdice_plan warpdice_pricing PRIVATE OpenMP::OpenMP_CXX Threads::Threads ${WARPDICE_ZSTD})

# Only the programs and Python read JSON, so the library does without its parser.
if(WARPDICE_COMMAND OR WARPDICE_PYTHON)
  add_library(warpdice_json STATIC json.cpp pricing_file.cpp program_file.cpp)
  warpdice_source(warpdice_json)
  target_link_libraries(warpdice_json PUBLIC warpdice_io PRIVATE nlohmann_json::nlohmann_json)
endif()
