// Draws frames by casting rays through their packed bits: in a compute shader from OpenGL 4.3 on, and otherwise with
// the same code in a fragment shader.
#pragma once

#include <epoxy/gl.h>

#include <string>

#include "frame_cache.hpp"
#include "gl/picture.hpp"
#include "session.hpp"

namespace warpdice::viewer {

/// The core profiles to ask for, the best first.
inline constexpr std::array<std::array<int, 2>, 2> kGlVersions{{{4, 3}, {3, 3}}};

/// Throws if OpenGL's own library is missing, for which libepoxy would abort.
void require_gl_library();

/// It needs a current OpenGL context, which owns and frees its objects.
class Renderer {
 public:
  Renderer();
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;

  /// Draws into the renderer's own picture. `look` must have a stage, which Look::follow sets.
  void draw(const SharedFrame& frame, const Look& look, PictureSize size, int samples);

  /// Stretches the picture over part of the window.
  void present(int left, PictureSize size) const;
  [[nodiscard]] Picture picture() const;

  [[nodiscard]] std::string description() const;

 private:
  void upload(const Volume& volume);
  void resize(PictureSize size);
  void set_uniforms(const Frame& frame, const Look& look, int samples) const;

  bool computes_;
  GLuint program_;
  GLuint buffer_ = 0, picture_ = 0, framebuffer_ = 0;
  std::weak_ptr<const Frame> uploaded_;
  life::Point blocks_;
  PictureSize size_{};
};

}  // namespace warpdice::viewer
