add_library(warpdice_statistics STATIC fit.cpp generated/references.cpp histogram.cpp law.cpp real_laws.cpp special.cpp whole_laws.cpp)
warpdice_source(warpdice_statistics)
target_include_directories(warpdice_statistics SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS})
