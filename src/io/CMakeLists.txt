add_library(warpdice_io STATIC
  tables/column_names.cpp tables/csv.cpp
  tables/decimals.cpp charts/histogram_svg.cpp input.cpp charts/line_chart.cpp npy.cpp npy_reader.cpp numbers.cpp output.cpp
  paths.cpp ram_disk.cpp shared_output.cpp string_writer.cpp charts/svg.cpp tables/table.cpp value_writer.cpp
  tables/complex_cells.cpp)
warpdice_source(warpdice_io)
target_include_directories(warpdice_io SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS})
target_link_libraries(warpdice_io PUBLIC warpdice_runtime PRIVATE Threads::Threads warpdice_csv)

# Only the programs and Python read JSON, so the library does without its parser.
if(WARPDICE_COMMAND OR WARPDICE_PYTHON)
  add_library(warpdice_json STATIC json.cpp)
  warpdice_source(warpdice_json)
  target_link_libraries(warpdice_json PUBLIC warpdice_io PRIVATE nlohmann_json::nlohmann_json)
endif()
