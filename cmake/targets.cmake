# The settings that the project's targets share.

set(WARPDICE_FMT fmt::fmt)

# From 3.31 on, CMake would join CUDA sources too, into units that keep one core busy for many minutes.
function(warpdice_keep_cuda_apart target)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cu$")
  if(sources)
    set_source_files_properties(${sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()

# For any target of the project: the internal headers and exact arithmetic.
function(warpdice_target target)
  cmake_language(EVAL CODE "cmake_language(DEFER CALL warpdice_keep_cuda_apart ${target})")
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_include_directories(${target} SYSTEM PRIVATE ${WARPDICE_UTFCPP_HEADERS})
  target_link_libraries(${target} PRIVATE ${WARPDICE_FMT})
  # These follow the flags of whoever builds us, and so overrule them.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math -ffp-contract=off -fno-math-errno>)
  # Or the loader would join our inline variables with those of another release in the same process.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fno-gnu-unique>)
  target_compile_definitions(${target} PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:WARPDICE_MACHINE_CODE_ONLY>)
endfunction()

# For source, as against tests: warnings too.
function(warpdice_source target)
  warpdice_target(${target})
  target_compile_options(${target} PRIVATE
    $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wconversion -Wshadow>
    $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra,-Wconversion>)
  # A unity build includes its sources, so g++ takes their anonymous namespaces for those of headers.
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:-Wno-subobject-linkage>)
  if(WARPDICE_WERROR)
    target_compile_options(${target} PRIVATE
      $<$<COMPILE_LANGUAGE:CXX>:-Werror>
      $<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings -Xcompiler=-Werror>)
  endif()
endfunction()

# A part of the command that it loads when it is used.
function(warpdice_add_module name)
  add_library(${name} MODULE ${ARGN})
  warpdice_source(${name})
  set_target_properties(${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(warpdice_cli ${name})
  set_property(GLOBAL APPEND PROPERTY WARPDICE_MODULES ${name})
endfunction()

# Compiles the sources into `target` once for each instruction set, with WARPDICE_ISA as its name.
function(warpdice_add_simd target source)
  set(sets baseline)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND sets avx2 avx512)
    set(baseline_flags -march=x86-64)
    set(avx2_flags ${baseline_flags} -mavx2 -mfma -mbmi -mpopcnt)
    set(avx512_flags ${avx2_flags} -mavx512f -mavx512dq -mavx512vl -mavx512bw)
  endif()
  cmake_path(GET source STEM stem)
  foreach(isa IN LISTS sets)
    set(part ${target}_${stem}_${isa})
    add_library(${part} OBJECT ${source} ${ARGN})
    warpdice_source(${part})
    target_compile_definitions(${part} PRIVATE WARPDICE_ISA=${isa})
    # Always optimised, since the code relies on inlining. g++'s TER pass would undo the interleaving of packs.
    target_compile_options(${part} PRIVATE -O2 ${${isa}_flags}
      $<$<CXX_COMPILER_ID:GNU>:-fno-tree-ter -ftree-loop-vectorize -fvect-cost-model=dynamic>)
    # They parse nothing, and Clang would take many minutes to instrument them.
    target_compile_options(${part} PRIVATE $<$<BOOL:${WARPDICE_FUZZ}>:-fno-sanitize=all>)
    # These checks would keep every inlined pack in memory, and each source would take many minutes. Bounds are still checked.
    target_compile_options(${part} PRIVATE
      $<$<BOOL:${WARPDICE_SANITIZE}>:-fno-sanitize-address-use-after-scope -fno-sanitize=null,alignment,object-size,pointer-overflow>)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${part}>)
    set_property(GLOBAL APPEND PROPERTY WARPDICE_SIMD_OBJECTS ${isa} $<TARGET_OBJECTS:${part}>)
  endforeach()
endfunction()
