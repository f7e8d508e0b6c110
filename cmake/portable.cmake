# For scripts/wheel: a package that needs no library of the system's but those that manylinux allows.
# Old distributions have an old libstdc++, which the shared fmt would need too.
add_link_options(-static-libstdc++ LINKER:--exclude-libs,libstdc++.a)
set(WARPDICE_FMT fmt::fmt-header-only)

# It keeps its usual name, under which PyTorch ships one too. The first to be loaded then serves both, with one pool of
# threads.
file(REAL_PATH ${conda}/lib/libgomp.so.1 libgomp)
install(FILES ${libgomp} DESTINATION warpdice RENAME libgomp.so.1)

# The licences of what is compiled in or bundled. That of utfcpp asks for no notice in a binary.
set(licences ${SKBUILD_METADATA_DIR}/licenses/third-party)
foreach(package cli11 cuda-cudart-static_linux-64 epoxy fmt libboost-headers libpng nlohmann_json zstd)
  file(GLOB record ${conda}/conda-meta/${package}-[0-9]*.json)
  file(READ ${record} record)
  string(JSON folder GET "${record}" extracted_package_dir)
  install(DIRECTORY ${folder}/info/licenses/ DESTINATION ${licences}/${package})
endforeach()
install(FILES ${libcsv_SOURCE_DIR}/COPYING.LESSER DESTINATION ${licences}/libcsv)
# libgomp and libstdc++ have the GPL, with an exception for programs that use them.
install(DIRECTORY ${conda}/share/licenses/libstdc++/ DESTINATION ${licences}/gcc)
file(GLOB nanobind_licence ${Python_SITELIB}/nanobind-*.dist-info/licenses/*)
install(FILES ${nanobind_licence} DESTINATION ${licences}/nanobind)
