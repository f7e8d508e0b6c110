#include "gl/program.hpp"

#include <array>
#include <initializer_list>

#include "runtime/fail.hpp"

namespace warpdice::viewer {
namespace {

constexpr const char* kCoveringTriangle =
    "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0); }";

void require(GLuint object, GLenum status, PFNGLGETSHADERIVPROC get, PFNGLGETSHADERINFOLOGPROC get_log) {
  GLint is_good = GL_FALSE;
  if (get(object, status, &is_good); is_good == GL_FALSE) {
    std::array<char, 2048> log{};
    get_log(object, log.size(), nullptr, log.data());
    fail<Error>("the OpenGL driver refused the viewer's shader; try LIBGL_ALWAYS_SOFTWARE=1. It says: {}", log.data());
  }
}

void attach(GLuint program, GLenum kind, std::initializer_list<const char*> sources) {
  const GLuint shader = glCreateShader(kind);
  glShaderSource(shader, static_cast<GLsizei>(sources.size()), sources.begin(), nullptr);
  glCompileShader(shader);
  require(shader, GL_COMPILE_STATUS, glGetShaderiv, glGetShaderInfoLog);
  glAttachShader(program, shader);
  glDeleteShader(shader);
}

}  // namespace

GLuint ray_program(bool computes) {
  const GLuint program = glCreateProgram();
  if (computes) {
    attach(program, GL_COMPUTE_SHADER, {"#version 430 core\n#define COMPUTE\n", kRayShader});
  } else {
    attach(program, GL_VERTEX_SHADER, {"#version 330 core\n", kCoveringTriangle});
    attach(program, GL_FRAGMENT_SHADER, {"#version 330 core\n", kRayShader});
  }
  glLinkProgram(program);
  require(program, GL_LINK_STATUS, glGetProgramiv, glGetProgramInfoLog);
  return program;
}

}  // namespace warpdice::viewer
