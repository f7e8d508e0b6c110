# For all that is built from here on. A finding ends the program, so that no test can pass over it.
if(WARPDICE_SANITIZE OR WARPDICE_FUZZ)
  if(WARPDICE_HAS_CUDA)
    message(FATAL_ERROR "Sanitizers need WARPDICE_CUDA=OFF; on a GPU, use compute-sanitizer")
  endif()
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(${sanitizers})

  # The environment of a Python that loads the module. The interpreter itself never frees all that it holds.
  foreach(library asan stdc++)
    execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-file-name=lib${library}.so
      OUTPUT_VARIABLE path OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND preloaded ${path})
  endforeach()
  list(JOIN preloaded : preloaded)
  set(WARPDICE_SANITIZED_PYTHON LD_PRELOAD=${preloaded} ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1)
endif()
if(WARPDICE_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()
