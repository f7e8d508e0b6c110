#include "offscreen/context.hpp"

#define EGL_NO_X11
#include <epoxy/egl.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "gl/renderer.hpp"
#include "runtime/fail.hpp"

namespace warpdice::viewer {
namespace {

bool has_extension(const char* list, std::string_view name) {
  return list != nullptr && std::string_view(list).find(name) != std::string_view::npos;
}

/// libepoxy looks for extensions on the current display, and there is none yet.
template <class Function>
Function extension_function(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

std::vector<EGLDisplay> displays() {
  const char* const extensions = eglQueryString(EGL_NO_DISPLAY, EGL_EXTENSIONS);
  const auto display_of = extension_function<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT");
  std::vector<EGLDisplay> found;
  if (has_extension(extensions, "EGL_EXT_platform_device")) {
    std::vector<EGLDeviceEXT> devices(64);
    EGLint count = 0;
    extension_function<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT")(static_cast<EGLint>(devices.size()),
                                                                        devices.data(), &count);
    devices.resize(static_cast<std::size_t>(count));
    const auto string_of = extension_function<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT");
    const bool wants_software = std::getenv("LIBGL_ALWAYS_SOFTWARE") != nullptr;
    for (const bool is_software : {wants_software, !wants_software}) {
      for (EGLDeviceEXT device : devices) {
        if (has_extension(string_of(device, EGL_EXTENSIONS), "EGL_MESA_device_software") == is_software) {
          found.push_back(display_of(EGL_PLATFORM_DEVICE_EXT, device, nullptr));
        }
      }
    }
  }
  if (has_extension(extensions, "EGL_MESA_platform_surfaceless")) {
    found.push_back(display_of(EGL_PLATFORM_SURFACELESS_MESA, nullptr, nullptr));
  }
  return found;
}

bool make_current_on(EGLDisplay display) {
  const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  if (eglBindAPI(EGL_OPENGL_API) == EGL_FALSE || eglChooseConfig(display, wanted, &config, 1, &count) == EGL_FALSE ||
      count == 0) {
    return false;
  }
  return std::ranges::any_of(kGlVersions, [&](const auto& version) {
    // The profile is core by default.
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION, version[0], EGL_CONTEXT_MINOR_VERSION, version[1],
                                 EGL_NONE};
    EGLContext context = eglCreateContext(display, config, EGL_NO_CONTEXT, attributes);
    return context != EGL_NO_CONTEXT && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE;
  });
}

}  // namespace

OffscreenContext::OffscreenContext() {
  if (!epoxy_has_egl()) {
    fail<Error>("there is no EGL library; install libegl1 and a driver, such as libegl-mesa0");
  }
  require_gl_library();
  for (EGLDisplay display : displays()) {
    if (eglInitialize(display, nullptr, nullptr) == EGL_FALSE) {
      continue;
    }
    if (make_current_on(display)) {
      display_ = display;
      return;
    }
    eglTerminate(display);
  }
  fail<Error>(
      "no EGL driver has OpenGL 3.3; install your GPU's driver, or libegl-mesa0 and libgl1-mesa-dri to draw on the "
      "CPU");
}

OffscreenContext::~OffscreenContext() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglTerminate(display_);
}

}  // namespace warpdice::viewer
