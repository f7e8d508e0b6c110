include(GoogleTest)

set(known_answers WARPDICE_KNOWN_ANSWERS="${CMAKE_CURRENT_SOURCE_DIR}/known_answers")

# What the tests of all modules are compiled with.
function(warpdice_test_target target)
  warpdice_target(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${WARPDICE_BOOST_HEADERS})
  target_compile_definitions(${target} PRIVATE ${known_answers})
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
endfunction()

add_library(test_support STATIC support/fits.cpp support/support.cpp)
warpdice_test_target(test_support)
target_link_libraries(test_support PUBLIC warpdice_engines warpdice_statistics GTest::gtest_main)

# Builds warpdice-test-MODULE from the module's folder. `ctest -L MODULE` runs it.
function(add_module_tests module)
  cmake_parse_arguments(PARSE_ARGV 1 tests "" "" "SOURCES;CUDA;OPENCL;LIBRARIES")
  if(WARPDICE_HAS_CUDA)
    list(APPEND tests_SOURCES ${tests_CUDA})
    list(APPEND tests_LIBRARIES CUDA::cudart_static)
  endif()
  if(WARPDICE_HAS_OPENCL)
    list(APPEND tests_SOURCES ${tests_OPENCL})
  endif()
  list(TRANSFORM tests_SOURCES PREPEND ${module}/)
  set(target warpdice-test-${module})
  add_executable(${target} ${tests_SOURCES})
  warpdice_test_target(${target})
  # Tests are long, and a larger batch would leave the other cores idle at the end of the build.
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE 8)
  target_link_libraries(${target} PRIVATE test_support ${tests_LIBRARIES})
  gtest_discover_tests(${target} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 600 LABELS ${module})
endfunction()

add_module_tests(runtime SOURCES faults_test.cpp free_memory_test.cpp runtime_test.cpp thread_pool_test.cpp CUDA cuda_test.cpp
  LIBRARIES OpenMP::OpenMP_CXX)
if(WARPDICE_HAS_CUDA)
  target_link_options(warpdice-test-runtime PRIVATE LINKER:--wrap=cudaDeviceGetAttribute,--wrap=cudaMemPoolCreate)
endif()

add_module_tests(io SOURCES io_test.cpp ram_disk_test.cpp LIBRARIES warpdice_io)

add_module_tests(random
  SOURCES count_vectors_test.cpp distribution_test.cpp fill_test.cpp generator_test.cpp integer_distribution_test.cpp integer_fill_test.cpp
    layout_test.cpp maths_test.cpp philox_test.cpp rows_test.cpp sobol_test.cpp strings_test.cpp textbook_test.cpp
    keyed_test.cpp tables_test.cpp cpu_shortcuts_test.cpp
  CUDA cuda_test.cu estimates_test.cu long_runs_test.cpp
  OPENCL opencl_test.cpp)

add_module_tests(tensors SOURCES categorical_test.cpp elementwise_test.cpp shuffle_test.cpp LIBRARIES warpdice_tensors)

add_module_tests(engines
  SOURCES classic_test.cpp lockstep_test.cpp mwc_test.cpp period_test.cpp warp_test.cpp
  CUDA mwc_cuda_test.cu warp_cuda_test.cu)

add_module_tests(tridiagonal
  SOURCES accuracy_test.cpp bands.cpp bands_test.cpp cases.cpp host_test.cpp solver_test.cpp solving.cpp
  CUDA cuda_test.cpp
  LIBRARIES warpdice_tridiagonal)

add_module_tests(plan
  SOURCES pack_test.cpp plan_test.cpp property_test.cpp reuse_test.cpp runner_test.cpp sketches.cpp written_order_test.cpp
  LIBRARIES warpdice_plan warpdice_tridiagonal)

add_module_tests(life
  SOURCES census_test.cpp fate_test.cpp files_test.cpp life_test.cpp slow_census.cpp
  CUDA cuda_test.cpp
  LIBRARIES warpdice_life)

add_module_tests(viewer SOURCES viewer_test.cpp LIBRARIES warpdice_playback warpdice_life)

add_module_tests(pricing
  SOURCES book_test.cpp calibration_test.cpp exercise_test.cpp formulas_test.cpp greeks_test.cpp monte_carlo_test.cpp
    one_asset_test.cpp payoff_test.cpp pde_test.cpp process_test.cpp script_test.cpp truth_test.cpp
  LIBRARIES warpdice_pricing quantlib_peer)
target_compile_definitions(warpdice-test-pricing PRIVATE ${quantlib_definition})
if(WARPDICE_HAS_CUDA)
  set_source_files_properties(pricing/payoff_test.cpp PROPERTIES LANGUAGE CUDA)
endif()

add_module_tests(c SOURCES interface_test.cpp LIBRARIES warpdice_c)

add_module_tests(fuzz SOURCES fuzz_test.cpp LIBRARIES fuzz_targets)

if(WARPDICE_HAS_OPENCL)
  target_include_directories(warpdice-test-random SYSTEM PRIVATE ${WARPDICE_OPENCL_HEADERS})
  add_library(poor-device MODULE support/opencl_layer.cpp)
  target_include_directories(poor-device SYSTEM PRIVATE ${WARPDICE_OPENCL_HEADERS})
  set_target_properties(poor-device PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()

# A user's program, with none of the project's flags and without its library.
function(add_user_program name source)
  add_executable(${name} flags/${source})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/include)
  target_compile_definitions(${name} PRIVATE ${known_answers})
  target_compile_options(${name} PRIVATE ${ARGN})
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
endfunction()

# Sanitized, each would take over seven minutes to compile, and the other tests run the same headers.
if(NOT WARPDICE_SANITIZE)
  add_user_program(user_flags_fast_math user_host.cpp -O2 -ffast-math)
  # Linking with the flag makes the processor flush subnormals.
  target_link_options(user_flags_fast_math PRIVATE -ffast-math)
  if(NOT CMAKE_CROSSCOMPILING)
    add_user_program(user_flags_native_fast_math user_host.cpp -O3 -march=native -ffp-contract=fast -ffast-math)
  endif()
endif()
if(WARPDICE_HAS_CUDA)
  add_user_program(user_flags_cuda user_kernel.cu)
  add_user_program(user_flags_cuda_fast_math user_kernel.cu --use_fast_math)
  set_target_properties(user_flags_cuda user_flags_cuda_fast_math PROPERTIES CUDA_ARCHITECTURES 75-virtual)

  # C++17 is nvcc's default.
  add_library(kernel_headers_in_cpp17 OBJECT flags/cpp17.cu)
  target_include_directories(kernel_headers_in_cpp17 PRIVATE ${PROJECT_SOURCE_DIR}/include)
  set_target_properties(kernel_headers_in_cpp17 PROPERTIES CUDA_STANDARD 17 CUDA_ARCHITECTURES 75-virtual)

  # The stand-ins of a build without CUDA must keep compiling.
  add_library(without_cuda OBJECT
    ../src/engines/no_cuda.cpp ../src/life/no_cuda.cpp ../src/runtime/cuda/no_nvrtc.cpp ../src/runtime/cuda/no_cuda.cpp ../src/runtime/opencl/no_opencl.cpp
    ../src/plan/no_cuda.cpp ../src/pricing/no_cuda.cpp ../src/random/no_cuda.cpp ../src/random/tensors/no_cuda.cpp ../src/tridiagonal/no_cuda.cpp ../bench/no_cuda.cpp)
  warpdice_source(without_cuda)
  set_target_properties(without_cuda PROPERTIES UNITY_BUILD OFF)
  target_include_directories(without_cuda PRIVATE ${PROJECT_SOURCE_DIR})
endif()

if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  get_property(simd_objects GLOBAL PROPERTY WARPDICE_SIMD_OBJECTS)
  add_test(NAME simd_symbols
    COMMAND ${CMAKE_COMMAND} -DNM=${CMAKE_NM} "-DOBJECTS=${simd_objects}" -P ${CMAKE_CURRENT_SOURCE_DIR}/simd_symbols.cmake)
endif()

find_program(WARPDICE_TEST_PYTHON python3 REQUIRED)
function(add_pytest_folder folder)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${folder}/test_*.py)
  set(environment WARPDICE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY} PYTEST_DISABLE_PLUGIN_AUTOLOAD=1
    PYTHONDONTWRITEBYTECODE= PYTHONPYCACHEPREFIX=${PROJECT_BINARY_DIR}/pycache
    PYTHONPATH=${PROJECT_BINARY_DIR}/python:${CMAKE_CURRENT_SOURCE_DIR}/command ${ARGN})
  foreach(file IN LISTS files)
    cmake_path(GET file STEM stem)
    string(REPLACE test_ ${folder}_ name ${stem})
    add_test(NAME ${name} COMMAND ${WARPDICE_TEST_PYTHON} -m pytest -q -rs -p no:cacheprovider ${file})
    set_tests_properties(${name} PROPERTIES
      LABELS ${folder} ENVIRONMENT "${environment}" SKIP_REGULAR_EXPRESSION "\n[0-9]+ skipped in" TIMEOUT 600)
  endforeach()
endfunction()

add_pytest_folder(command)
if(WARPDICE_PYTHON)
  add_pytest_folder(python ${WARPDICE_SANITIZED_PYTHON})
endif()
# A sanitized library would need its flags in each consumer.
if(WARPDICE_INSTALL AND NOT WARPDICE_SANITIZE)
  add_pytest_folder(package CXX=${CMAKE_CXX_COMPILER} WARPDICE_NVCC=${CMAKE_CUDA_COMPILER})
endif()
if(WARPDICE_SANITIZE)
  # Open MPI and Mesa leak from modules that are unloaded by the end, which no suppression can name.
  set_tests_properties(command_mpi command_view command_window PROPERTIES
    ENVIRONMENT_MODIFICATION ASAN_OPTIONS=string_append::detect_leaks=0)
endif()
# Its clicks must be held for a frame of the window.
set_tests_properties(command_window PROPERTIES RUN_SERIAL ON)
