# All that needs no OpenGL. It takes the library's code from the program that it ends up in.
add_library(warpdice_playback OBJECT camera.cpp coarse.cpp edits.cpp frame_cache.cpp look.cpp playback.cpp show.cpp source.cpp volume.cpp)
warpdice_source(warpdice_playback)
target_include_directories(warpdice_playback PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(warpdice_playback PUBLIC Threads::Threads)

find_package(PkgConfig QUIET)
if(WARPDICE_VIEWER AND PkgConfig_FOUND)
  pkg_check_modules(WARPDICE_GL QUIET IMPORTED_TARGET epoxy libpng)
  pkg_check_modules(WARPDICE_WINDOW QUIET IMPORTED_TARGET imgui glfw3)
endif()
if(NOT WARPDICE_VIEWER OR NOT WARPDICE_GL_FOUND)
  message(STATUS "warpdice: building without the viewer (apt: pkgconf libepoxy-dev libpng-dev; conda: pkg-config epoxy libpng)")
  return()
endif()

set(shaders "")
foreach(file gl/march.glsl gl/shade.glsl)
  file(READ ${file} text)
  string(APPEND shaders "${text}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()
configure_file(gl/shaders.cpp.in shaders.cpp @ONLY)
add_library(warpdice_gl OBJECT gl/picture.cpp gl/program.cpp gl/renderer.cpp ${CMAKE_CURRENT_BINARY_DIR}/shaders.cpp)
warpdice_source(warpdice_gl)
target_link_libraries(warpdice_gl PUBLIC warpdice_playback PkgConfig::WARPDICE_GL)

function(add_viewer_module name)
  warpdice_add_module(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE warpdice_gl warpdice_playback ${CMAKE_DL_LIBS})
endfunction()

add_viewer_module(warpdice-offscreen offscreen/benchmark.cpp offscreen/context.cpp offscreen/film.cpp offscreen/pictures.cpp)

if(WARPDICE_WINDOW_FOUND)
  # Some distributions build Dear ImGui without its back ends.
  include(CheckCXXSourceCompiles)
  set(CMAKE_REQUIRED_LIBRARIES PkgConfig::WARPDICE_WINDOW ${CMAKE_DL_LIBS})
  check_cxx_source_compiles("
    #include <backends/imgui_impl_glfw.h>
    #include <backends/imgui_impl_opengl3.h>
    int main() { ImGui_ImplGlfw_NewFrame(); ImGui_ImplOpenGL3_NewFrame(); }" WARPDICE_IMGUI_WORKS)
endif()
if(WARPDICE_IMGUI_WORKS)
  add_viewer_module(warpdice-window window/controls.cpp window/drawing.cpp window/loop.cpp window/panel.cpp window/window.cpp)
  target_link_libraries(warpdice-window PRIVATE PkgConfig::WARPDICE_WINDOW)
else()
  message(STATUS "warpdice: building without the viewer's window, which needs GLFW, and Dear ImGui with its back ends")
endif()
