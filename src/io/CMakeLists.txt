add_library(warpdice_io STATIC
  dtype.cpp histogram_svg.cpp input.cpp npy.cpp numbers.cpp output.cpp string_writer.cpp value_writer.cpp)
warpdice_source(warpdice_io)
target_link_libraries(warpdice_io PRIVATE OpenMP::OpenMP_CXX)
