# Robert Gamble's libcsv, as the target warpdice_csv. conda-forge has no package of it, so where it is not installed,
# its one source file is downloaded and compiled.
find_path(WARPDICE_CSV_HEADER csv.h)
find_library(WARPDICE_CSV csv)
if(WARPDICE_CSV_HEADER AND WARPDICE_CSV)
  add_library(warpdice_csv INTERFACE)
  target_include_directories(warpdice_csv SYSTEM INTERFACE ${WARPDICE_CSV_HEADER})
  target_link_libraries(warpdice_csv INTERFACE ${WARPDICE_CSV})
  return()
endif()

message(STATUS "warpdice: downloading libcsv, since it is not installed (apt: libcsv-dev; conda has no package). "
  "Without a network, unpack libcsv 3.0.3 and give its folder as FETCHCONTENT_SOURCE_DIR_LIBCSV")
include(FetchContent)
FetchContent_Declare(libcsv
  URL https://deb.debian.org/debian/pool/main/libc/libcsv/libcsv_3.0.3+dfsg.orig.tar.gz
  URL_HASH SHA256=06fddfaca720a4be7603bad63eb1833bca5b6c5a69b42b1c518a02cda2a73aef)
FetchContent_MakeAvailable(libcsv)
enable_language(C)
add_library(warpdice_csv STATIC ${libcsv_SOURCE_DIR}/libcsv.c)
target_include_directories(warpdice_csv SYSTEM PUBLIC ${libcsv_SOURCE_DIR})
set(WARPDICE_BUILDS_CSV ON)
