# Compiles through ccache where it is installed, unless the user has chosen a launcher.
find_program(WARPDICE_CCACHE ccache)
if(WARPDICE_CCACHE AND PROJECT_IS_TOP_LEVEL)
  foreach(language CXX CUDA)
    if(NOT DEFINED CMAKE_${language}_COMPILER_LAUNCHER)
      set(CMAKE_${language}_COMPILER_LAUNCHER ${WARPDICE_CCACHE})
    endif()
  endforeach()
endif()
