#include "window/window.hpp"

#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui.h>

#include <cctype>
#include <utility>

#include "gl/renderer.hpp"
#include "runtime/fail.hpp"
#include "window/panel.hpp"

#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>

namespace warpdice::viewer {
namespace {

std::string glfw_error() {
  const char* why = nullptr;
  glfwGetError(&why);
  return why != nullptr ? why : "no reason given";
}

GLFWwindow* opened(PictureSize size) {
  if (glfwInit() == GLFW_FALSE) {
    fail<Error>("there is no display ({}); run this on a desktop, or draw without one by --png FILE or --frames DIR",
                glfw_error());
  }
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  for (const auto& [major, minor] : kGlVersions) {
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, major);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, minor);
    if (GLFWwindow* const window = glfwCreateWindow(size.width, size.height, "warpdice", nullptr, nullptr)) {
      return window;
    }
  }
  const std::string why = glfw_error();
  glfwTerminate();
  fail<Error>("this display has no OpenGL 3.3 ({}); install your GPU's driver, or libgl1 and libgl1-mesa-dri", why);
}

}  // namespace

Window::Events& Window::events_of(GLFWwindow* window) {
  return *static_cast<Events*>(glfwGetWindowUserPointer(window));
}

void Window::add_key(GLFWwindow* window, int key) {
  if (!ImGui::GetIO().WantTextInput) {
    events_of(window).keys.push_back(key);
  }
}

Window::Window(PictureSize size) : window_(opened(size)) {
  glfwMakeContextCurrent(window_);
  glfwSwapInterval(1);
  // ImGui's callbacks call these too.
  glfwSetWindowUserPointer(window_, &events_);
  glfwSetKeyCallback(window_, [](GLFWwindow* window, int key, int code, int action, int modifiers) {
    // With Ctrl held, no letter arrives, and the key's place on the keyboard does not tell which it is.
    if (const char* const name = (modifiers & GLFW_MOD_CONTROL) != 0 ? glfwGetKeyName(key, code) : nullptr;
        name != nullptr && name[0] == 'z' && action != GLFW_RELEASE) {
      add_key(window, 'u');
    }
    const bool repeats = key >= GLFW_KEY_RIGHT && key <= GLFW_KEY_PAGE_DOWN;
    if ((key == GLFW_KEY_SPACE || key >= GLFW_KEY_ESCAPE) &&
        (action == GLFW_PRESS || (action == GLFW_REPEAT && repeats))) {
      add_key(window, key);
    }
  });
  glfwSetCharCallback(window_, [](GLFWwindow* window, unsigned letter) {
    if (letter < 128 && std::isalpha(static_cast<int>(letter)) != 0) {
      add_key(window, std::tolower(static_cast<int>(letter)));
    }
  });
  glfwSetDropCallback(window_, [](GLFWwindow* window, int count, const char** paths) {
    if (count > 0) {
      events_of(window).dropped_file = paths[0];
    }
  });
  ImGui::CreateContext();
  // Where a window's units are not pixels, ImGui is scaled already.
  float scale = 1;
  int units = 1;
  glfwGetWindowContentScale(window_, &scale, nullptr);
  glfwGetWindowSize(window_, &units, nullptr);
  set_panel_style(pixels().width > units ? 1 : scale);
  ImGui_ImplGlfw_InitForOpenGL(window_, true);
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Window::~Window() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
  ImGui::DestroyContext();
  glfwTerminate();
}

std::vector<int> Window::begin_frame(bool may_rest) {
  glfwWaitEventsTimeout(may_rest ? 1.0 / 60 : 1e-4);
  glActiveTexture(GL_TEXTURE0);
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
#if IMGUI_VERSION_NUM < 18700
  // These releases would miss a key that goes down and up within one frame.
  glfwSetInputMode(window_, GLFW_STICKY_KEYS, GLFW_TRUE);
  for (int key = GLFW_KEY_SPACE; key <= GLFW_KEY_LAST; ++key) {
    ImGui::GetIO().KeysDown[key] = glfwGetKey(window_, key) == GLFW_PRESS;
  }
#endif
  ImGui::NewFrame();
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  glClear(GL_COLOR_BUFFER_BIT);
  return std::exchange(events_.keys, {});
}

std::optional<std::string> Window::take_dropped_file() { return std::exchange(events_.dropped_file, std::nullopt); }

void Window::end_frame(const std::string& title) {
  ImGui::Render();
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  glfwSwapBuffers(window_);
  if (title != title_) {
    title_ = title;
    glfwSetWindowTitle(window_, title.c_str());
  }
}

bool Window::is_closed() const { return glfwWindowShouldClose(window_) == GLFW_TRUE; }

PictureSize Window::pixels() const {
  PictureSize size{};
  glfwGetFramebufferSize(window_, &size.width, &size.height);
  return size;
}

}  // namespace warpdice::viewer
