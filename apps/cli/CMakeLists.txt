find_package(CLI11 REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpdice_cli ${sources})
warpdice_source(warpdice_cli)
set_target_properties(warpdice_cli PROPERTIES OUTPUT_NAME warpdice)
target_link_libraries(warpdice_cli PRIVATE
  warpdice warpdice_plan_json warpdice_pricing_json warpdice_statistics CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads
  ${CMAKE_DL_LIBS})
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE to_lib)
set_source_files_properties(common/modules.cpp PROPERTIES COMPILE_DEFINITIONS WARPDICE_INSTALLED_MODULES="${to_lib}/warpdice")
# Its modules use the library that is in the command.
target_include_directories(warpdice_cli PRIVATE ${PROJECT_SOURCE_DIR}/apps)
target_link_options(warpdice_cli PRIVATE "LINKER:--export-dynamic-symbol=*8warpdice*")
# Parsing arguments needs no speed, and CLI11 is slow to optimise.
set_source_files_properties(common/command.cpp common/report.cpp PROPERTIES COMPILE_OPTIONS -O0)
