#include "gl/renderer.hpp"

#include <dlfcn.h>

#include <cmath>
#include <numbers>

#include "camera.hpp"
#include "gl/program.hpp"
#include "life/geometry.hpp"
#include "runtime/fail.hpp"

namespace warpdice::viewer {
namespace {

enum Unit : GLint { kWordsUnit = 1, kDensityUnit, kPictureUnit };

void use(Unit unit) { glActiveTexture(GL_TEXTURE0 + static_cast<GLenum>(unit)); }

GLuint new_texture(Unit unit, GLenum kind) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  use(unit);
  glBindTexture(kind, texture);
  return texture;
}

void require_within(GLenum limit, std::int64_t size, std::string_view what) {
  GLint max_size = 0;
  if (glGetIntegerv(limit, &max_size); size > max_size) {
    fail<Error>("this OpenGL driver takes at max_size {} {}, got {}; use a smaller one", max_size, what, size);
  }
}

void check_errors() {
  if (const GLenum error = glGetError(); error == GL_OUT_OF_MEMORY) {
    fail<Error>("the GPU is out of memory; use a smaller grid or picture");
  } else if (error != GL_NO_ERROR) {
    fail<Error>("OpenGL reports the error {:#x}; try LIBGL_ALWAYS_SOFTWARE=1", error);
  }
}

std::array<std::int64_t, 3> axes_of(life::Point point) { return {point.x, point.y, point.z}; }

}  // namespace

void require_gl_library() {
  if (dlopen("libOpenGL.so.0", RTLD_LAZY) == nullptr && dlopen("libGL.so.1", RTLD_LAZY) == nullptr) {
    fail<Error>("there is no OpenGL library; install libopengl0 and a driver, such as libgl1-mesa-dri");
  }
}

Renderer::Renderer() : computes_(epoxy_gl_version() >= 43), program_(ray_program(computes_)) {
  GLuint no_vertices = 0;
  glGenVertexArrays(1, &no_vertices);
  glBindVertexArray(no_vertices);
  glGenBuffers(1, &buffer_);
  glGenFramebuffers(1, &framebuffer_);
  // Each stays bound to its unit, which leaves unit 0 to the panel.
  new_texture(kWordsUnit, GL_TEXTURE_BUFFER);
  new_texture(kDensityUnit, GL_TEXTURE_3D);
  glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MAX_LEVEL, kDensityLevels - 1);
  glTexParameteri(GL_TEXTURE_3D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_NEAREST);
  for (const GLint axis : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T, GL_TEXTURE_WRAP_R}) {
    glTexParameteri(GL_TEXTURE_3D, static_cast<GLenum>(axis), GL_CLAMP_TO_EDGE);
  }
  picture_ = new_texture(kPictureUnit, GL_TEXTURE_2D);
  glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
  glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
  glPixelStorei(GL_PACK_ALIGNMENT, 1);
}

void Renderer::upload(const Volume& volume) {
  require_within(GL_MAX_TEXTURE_BUFFER_SIZE, static_cast<std::int64_t>(volume.words.size()), "blocks in a pattern");
  require_within(GL_MAX_3D_TEXTURE_SIZE, life::max_of(volume.blocks), "blocks along a pattern");
  glBindBuffer(GL_TEXTURE_BUFFER, buffer_);
  glBufferData(GL_TEXTURE_BUFFER, static_cast<GLsizeiptr>(volume.words.size() * sizeof(std::uint64_t)),
               volume.words.data(), GL_STATIC_DRAW);
  use(kWordsUnit);
  glTexBuffer(GL_TEXTURE_BUFFER, GL_RG32UI, buffer_);
  use(kDensityUnit);
  for (GLint level = 0; const std::vector<std::uint8_t>& values : volume.density) {
    const auto side = [&](std::int64_t blocks) { return static_cast<GLsizei>(blocks >> level); };
    const auto [x, y, z] = volume.blocks;
    if (volume.blocks != blocks_) {
      glTexImage3D(GL_TEXTURE_3D, level, GL_R8, side(x), side(y), side(z), 0, GL_RED, GL_UNSIGNED_BYTE, values.data());
    } else {
      glTexSubImage3D(GL_TEXTURE_3D, level, 0, 0, 0, side(x), side(y), side(z), GL_RED, GL_UNSIGNED_BYTE,
                      values.data());
    }
    ++level;
  }
  blocks_ = volume.blocks;
}

void Renderer::resize(PictureSize size) {
  require_within(GL_MAX_TEXTURE_SIZE, std::max(size.width, size.height), "pixels along a picture");
  use(kPictureUnit);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, size.width, size.height, 0, GL_RGBA, GL_UNSIGNED_BYTE, nullptr);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, picture_, 0);
  size_ = size;
}

void Renderer::set_uniforms(const Frame& frame, const Look& look, int samples) const {
  const Volume& volume = frame.volume;
  const Stage stage = look.stage.value_or(Stage{});
  const life::Box bounds = frame.summary.bounds.value_or(life::Box{{}, life::cube(-1)});
  std::array<GLfloat, 3> stage_low{}, stage_high{};
  std::array<GLint, 3> blocks{}, kept_low{}, kept_high{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    // Floats would not hold far coordinates, so all is counted from the volume's corner.
    const auto voxels = [&](auto cells) {
      return std::ldexp(static_cast<double>(cells) - static_cast<double>(axes_of(volume.corner)[axis]),
                        -static_cast<int>(volume.coarseness));
    };
    stage_low[axis] = static_cast<GLfloat>(voxels(stage.low[axis]));
    stage_high[axis] = static_cast<GLfloat>(voxels(stage.high[axis]));
    blocks[axis] = static_cast<GLint>(axes_of(volume.blocks)[axis]);
    const double end = std::ceil(voxels(axes_of(bounds.high)[axis] + 1));
    const double cut = std::round(voxels(std::lerp(stage.low[axis], stage.high[axis], look.kept[axis])));
    kept_low[axis] = static_cast<GLint>(voxels(axes_of(bounds.low)[axis]));
    kept_high[axis] = static_cast<GLint>(look.kept[axis] < 1 ? std::min(end, cut) : end);
    if (const std::optional<Layer>& layer = look.layer; layer && layer->axis == axis) {
      const auto first = static_cast<GLint>(std::floor(voxels(layer->index)));
      const bool is_seen_from_above = Camera(look, size_).is_above(*layer);
      kept_low[axis] = is_seen_from_above ? kept_low[axis] : std::max(kept_low[axis], first);
      kept_high[axis] = is_seen_from_above ? std::min(kept_high[axis], first + 1) : kept_high[axis];
    }
  }
  const auto at = [&](const char* name) { return glGetUniformLocation(program_, name); };
  const auto radians = [](double degrees) { return static_cast<GLfloat>(degrees * std::numbers::pi / 180); };
  glUniform1i(at("words"), kWordsUnit);
  glUniform1i(at("density"), kDensityUnit);
  glUniform3iv(at("blocks"), 1, blocks.data());
  glUniform1i(at("planes"), static_cast<GLint>(volume.planes));
  glUniform3iv(at("kept_low"), 1, kept_low.data());
  glUniform3iv(at("kept_high"), 1, kept_high.data());
  glUniform2i(at("pixels"), size_.width, size_.height);
  glUniform1i(at("samples"), samples);
  glUniform3f(at("camera"), radians(look.yaw), radians(look.pitch), static_cast<GLfloat>(look.zoom));
  glUniform3fv(at("stage_low"), 1, stage_low.data());
  glUniform3fv(at("stage_high"), 1, stage_high.data());
  glUniform1i(at("states"), static_cast<GLint>(frame.world.rule.states()));
  glUniform1i(at("by_position"), look.colouring_for(frame.world.rule) == Colouring::position ? 1 : 0);
}

void Renderer::draw(const SharedFrame& frame, const Look& look, PictureSize size, int samples) {
  if (uploaded_.lock() != frame) {
    upload(frame->volume);
    uploaded_ = frame;
  }
  if (size != size_) {
    resize(size);
  }
  glUseProgram(program_);
  set_uniforms(*frame, look, samples);
  if (computes_) {
    const auto groups = [](int pixels) { return static_cast<GLuint>(pixels + 7) / 8; };
    glBindImageTexture(0, picture_, 0, GL_FALSE, 0, GL_WRITE_ONLY, GL_RGBA8);
    glDispatchCompute(groups(size.width), groups(size.height), 1);
    glMemoryBarrier(GL_FRAMEBUFFER_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT | GL_SHADER_IMAGE_ACCESS_BARRIER_BIT);
  } else {
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
    glViewport(0, 0, size.width, size.height);
    glDrawArrays(GL_TRIANGLES, 0, 3);
  }
  check_errors();
}

void Renderer::present(int left, PictureSize size) const {
  glBindFramebuffer(GL_FRAMEBUFFER, 0);
  if (size_.width > 0) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_);
    glBlitFramebuffer(0, 0, size_.width, size_.height, left, 0, left + size.width, size.height, GL_COLOR_BUFFER_BIT,
                      GL_LINEAR);
  }
}

Picture Renderer::picture() const {
  Picture picture{size_, std::vector<std::uint8_t>(3 * static_cast<std::size_t>(size_.width * size_.height))};
  glBindFramebuffer(GL_READ_FRAMEBUFFER, framebuffer_);
  glReadPixels(0, 0, size_.width, size_.height, GL_RGB, GL_UNSIGNED_BYTE, picture.pixels.data());
  check_errors();
  return picture;
}

std::string Renderer::description() const {
  return fmt::format("{}, {} shader", reinterpret_cast<const char*>(glGetString(GL_RENDERER)),
                     computes_ ? "compute" : "fragment");
}

}  // namespace warpdice::viewer
