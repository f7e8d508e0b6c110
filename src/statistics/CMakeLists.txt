add_library(warpdice_statistics STATIC fit.cpp generated/references.cpp histogram.cpp noncentral_distributions.cpp reference.cpp real_distributions.cpp special.cpp integer_distributions.cpp)
warpdice_source(warpdice_statistics)
target_include_directories(warpdice_statistics SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS})
