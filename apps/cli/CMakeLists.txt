# All but main(), since the Python package holds the command too.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS */*.cpp)
add_library(warpdice_subcommands OBJECT subcommands.cpp ${sources})
warpdice_source(warpdice_subcommands)
target_include_directories(warpdice_subcommands PUBLIC ${PROJECT_SOURCE_DIR}/apps)
target_link_libraries(warpdice_subcommands PRIVATE
  warpdice warpdice_plan_json warpdice_pricing_json warpdice_statistics CLI11::CLI11 nlohmann_json::nlohmann_json Threads::Threads
  ${CMAKE_DL_LIBS})
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_LIBDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_BINDIR} OUTPUT_VARIABLE to_lib)
set_source_files_properties(common/modules.cpp PROPERTIES COMPILE_DEFINITIONS WARPDICE_INSTALLED_MODULES="${to_lib}/warpdice")
# Parsing arguments needs no speed, and CLI11 is slow to optimise.
set_source_files_properties(common/command.cpp common/report.cpp PROPERTIES COMPILE_OPTIONS -O0)

add_executable(warpdice_cli main.cpp)
warpdice_source(warpdice_cli)
set_target_properties(warpdice_cli PROPERTIES OUTPUT_NAME warpdice INSTALL_RPATH_USE_LINK_PATH ON)
target_link_libraries(warpdice_cli PRIVATE warpdice_subcommands)
# Its modules use the library that is in the command.
target_link_options(warpdice_cli PRIVATE "LINKER:--export-dynamic-symbol=*8warpdice*")
