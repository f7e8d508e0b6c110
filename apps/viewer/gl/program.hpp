// The program that casts the rays.
#pragma once

#include <epoxy/gl.h>

namespace warpdice::viewer {

/// The text of march.glsl and shade.glsl.
extern const char* const kRayShader;

/// Builds it as a compute shader, or as a fragment shader over one triangle that covers the picture.
GLuint ray_program(bool computes);

}  // namespace warpdice::viewer
