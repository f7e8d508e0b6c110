execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(nanobind CONFIG REQUIRED)

# nanobind takes the stable ABI only where a wheel asks for it.
nanobind_add_module(warpdice_python STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS
  native/black.cpp native/calibration.cpp
  native/calls.cpp native/census.cpp native/keyed.cpp native/life.cpp native/memory.cpp native/module.cpp native/numpy.cpp
  native/plan.cpp native/pricing.cpp native/random.cpp native/selection.cpp native/small_draws.cpp native/tensors.cpp
  native/pricing_book.cpp native/pricing_paths.cpp native/torch.cpp native/tridiagonal.cpp native/xla.cpp
  native/banded/arrays.cpp native/banded/batch.cpp native/banded/matrices.cpp native/banded/solve.cpp)
warpdice_source(warpdice_python)
target_link_libraries(warpdice_python PRIVATE warpdice warpdice_plan_json warpdice_pricing_json OpenMP::OpenMP_CXX ${CMAKE_DL_LIBS})
if(WARPDICE_COMMAND)
  # A program of its own would double the size of a wheel, which is mostly GPU code.
  target_link_libraries(warpdice_python PRIVATE warpdice_subcommands)
endif()
# Other packages in the process bring their own CUDA runtime, which ours must not be mixed up with. So only our own
# symbols are exported, for the command's modules, and none is taken from elsewhere.
target_link_options(warpdice_python PRIVATE LINKER:-Bsymbolic,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
if(WARPDICE_HAS_CUDA)
  target_sources(warpdice_python PRIVATE native/cuda.cpp)
  target_link_libraries(warpdice_python PRIVATE CUDA::cudart_static)
else()
  target_sources(warpdice_python PRIVATE native/no_cuda.cpp)
endif()

# With links to the sources beside the module, the build folder can be imported from.
set(package ${CMAKE_CURRENT_BINARY_DIR}/warpdice)
set_target_properties(warpdice_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
set(folder ${CMAKE_CURRENT_SOURCE_DIR}/warpdice)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${folder} warpdice/*.py warpdice/*.pyi warpdice/py.typed)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH parent)
  file(MAKE_DIRECTORY ${package}/${parent})
  file(CREATE_LINK ${folder}/${source} ${package}/${source} SYMBOLIC)
endforeach()

# The kernel headers, for get_include().
file(MAKE_DIRECTORY ${package}/include/warpdice)
file(CREATE_LINK ${PROJECT_SOURCE_DIR}/include/warpdice/kernel ${package}/include/warpdice/kernel SYMBOLIC)

if(SKBUILD)
  # The last two are where NVIDIA's wheels for CUDA 13 and 12 put NVRTC.
  set_target_properties(warpdice_python PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
    INSTALL_RPATH "$ORIGIN;$ORIGIN/../nvidia/cu13/lib;$ORIGIN/../nvidia/cuda_nvrtc/lib")
  get_property(loaded_modules GLOBAL PROPERTY WARPDICE_MODULES)
  if(loaded_modules)
    add_dependencies(warpdice_python ${loaded_modules})
    set_target_properties(${loaded_modules} PROPERTIES INSTALL_RPATH $ORIGIN)
  endif()
  install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/warpdice/kernel DESTINATION warpdice/include/warpdice)
  install(TARGETS warpdice_python ${loaded_modules} LIBRARY DESTINATION warpdice)
endif()
