find_path(WARPDICE_BOOST_HEADERS boost/math/special_functions/gamma.hpp REQUIRED)

add_library(warpdice_statistics STATIC fit.cpp histogram.cpp law.cpp)
warpdice_source(warpdice_statistics)
target_include_directories(warpdice_statistics SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS})
