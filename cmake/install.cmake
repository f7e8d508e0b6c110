# What `cmake --install` and CPack lay out: the headers, the C++ and C libraries, the command and its modules.
include(CMakePackageConfigHelpers)

# Static, since users' payoff kernels must share one CUDA runtime with it.
get_property(simd_objects GLOBAL PROPERTY WARPDICE_SIMD_OBJECTS)
list(FILTER simd_objects INCLUDE REGEX TARGET_OBJECTS)
list(TRANSFORM WARPDICE_LIBRARIES REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
if(WARPDICE_BUILDS_CSV)
  list(APPEND objects $<TARGET_OBJECTS:warpdice_csv>)
else()
  set(csv_to_link -lcsv)
endif()
add_library(warpdice_archive STATIC ${objects} ${simd_objects})
set_target_properties(warpdice_archive PROPERTIES OUTPUT_NAME warpdice LINKER_LANGUAGE CXX)

set(into_lib ${CMAKE_INSTALL_LIBDIR})
set(package_files ${PROJECT_BINARY_DIR}/package)
list(JOIN OpenMP_CXX_LIB_NAMES " -l" openmp_names)
set(flags_to_link "-lfmt -lzstd ${csv_to_link} -l${openmp_names} -ldl")
if(WARPDICE_HAS_CUDA)
  string(APPEND flags_to_link " -L${CUDAToolkit_LIBRARY_DIR} -lcudart_static -lrt")
endif()
foreach(folder LIBDIR INCLUDEDIR)
  cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_${folder} BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
    OUTPUT_VARIABLE to_${folder})
endforeach()
foreach(name warpdice warpdice_c)
  configure_file(cmake/${name}.pc.in ${package_files}/${name}.pc @ONLY)
  install(FILES ${package_files}/${name}.pc DESTINATION ${into_lib}/pkgconfig)
endforeach()
configure_package_config_file(cmake/warpdiceConfig.cmake.in ${package_files}/warpdiceConfig.cmake
  INSTALL_DESTINATION ${into_lib}/cmake/warpdice PATH_VARS CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
# Every release keeps what the ones before it offered.
write_basic_package_version_file(${package_files}/warpdiceConfigVersion.cmake COMPATIBILITY AnyNewerVersion)

install(TARGETS warpdice_archive warpdice_c)
install(DIRECTORY include/warpdice TYPE INCLUDE)
install(FILES ${package_files}/warpdiceConfig.cmake ${package_files}/warpdiceConfigVersion.cmake
  DESTINATION ${into_lib}/cmake/warpdice)
install(FILES README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC PATTERN site EXCLUDE)
if(WARPDICE_COMMAND)
  get_property(loaded_modules GLOBAL PROPERTY WARPDICE_MODULES)
  install(TARGETS warpdice_cli)
  install(TARGETS ${loaded_modules} LIBRARY DESTINATION ${into_lib}/warpdice)
endif()

if(PROJECT_IS_TOP_LEVEL)
  # Listed by hand, since dpkg-shlibdeps would make the libraries of the viewer and of MPI a must.
  execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
  string(REGEX MATCH "[0-9.]+" libc "${libc}")
  set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libc6 (>= ${libc}), libstdc++6 (>= 12), libgomp1, libfmt${fmt_VERSION_MAJOR}, libzstd1, libcsv3")
  set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
    "libfmt-dev, libzstd-dev, libcsv-dev, libepoxy0, libpng16-16, libglfw3, libstb0, libegl1, libgl1")
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "openmpi-bin, ocl-icd-libopencl1")
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The warpdice authors")
  set(CPACK_PACKAGE_DESCRIPTION "One seed gives the same bits on every device. This is the command and the C++ library.")
  set(CPACK_STRIP_FILES ON)
  include(CPack)
endif()
