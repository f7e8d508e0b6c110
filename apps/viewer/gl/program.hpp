// The program that casts the rays.
#pragma once

#include <epoxy/gl.h>

namespace warpdice::viewer {

/// march.glsl and shade.glsl.
extern const char* const kRayShader;

/// As a compute shader, or as a fragment shader over one triangle that covers the picture.
GLuint ray_program(bool computes);

}  // namespace warpdice::viewer
