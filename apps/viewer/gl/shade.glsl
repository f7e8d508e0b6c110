// The colour of a pixel. The light moves with the camera, so that every side is seen at its best.

uniform ivec2 pixels;
uniform int samples;
// Yaw and pitch in radians, and zoom.
uniform vec3 camera;
uniform vec3 stage_low;
uniform vec3 stage_high;
uniform int states;
uniform bool by_position;

// The tangent of half the narrower angle of view. camera.cpp follows the same rays on the host.
const float lens = 0.25;

vec3 heading(float yaw, float pitch) { return vec3(cos(pitch) * cos(yaw), cos(pitch) * sin(yaw), sin(pitch)); }

vec3 linear(vec3 srgb) { return pow(srgb, vec3(2.2)); }

// From gold through coral and violet to blue.
vec3 ramp(float along) {
  float t = 4.0 * clamp(along, 0.0, 1.0);
  vec3 colour = mix(vec3(1.0, 0.83, 0.38), vec3(1.0, 0.52, 0.3), clamp(t, 0.0, 1.0));
  colour = mix(colour, vec3(0.9, 0.27, 0.5), clamp(t - 1.0, 0.0, 1.0));
  colour = mix(colour, vec3(0.5, 0.33, 0.9), clamp(t - 2.0, 0.0, 1.0));
  return linear(mix(colour, vec3(0.2, 0.62, 0.95), clamp(t - 3.0, 0.0, 1.0)));
}

vec3 paint_of(ivec3 voxel) {
  if (!by_position) {
    return ramp(float(age_of(voxel)) / float(max(states - 2, 1)));
  }
  vec3 place = (vec3(voxel) + 0.5 - stage_low) / (stage_high - stage_low) - 0.5;
  return ramp(0.5 - dot(place, vec3(0.22, -0.22, 0.9)));
}

// The share of set voxels within about `radius`. What is cut away counts as empty.
float fullness(vec3 point, float radius) {
  vec3 inside = clamp(0.5 + min(point - vec3(kept_low), vec3(kept_high) - point) / radius, 0.0, 1.0);
  return textureLod(density, point / vec3(4 * blocks), log2(radius / 4.0)).r * inside.x * inside.y * inside.z;
}

// How much of the sky a point sees past the eight voxels around the one in front of its face.
float near_openness(ivec3 front, int axis, vec3 point) {
  ivec3 u = ivec3(equal(ivec3((axis + 1) % 3), ivec3(0, 1, 2)));
  ivec3 v = u.zxy;
  vec3 within = point - vec3(front);
  vec2 at = clamp(vec2(dot(within, vec3(u)), dot(within, vec3(v))), 0.0, 1.0);
  float hidden = 0.0;
  for (int corner = 0; corner < 4; ++corner) {
    ivec2 side = ivec2(corner & 1, corner >> 1);
    ivec3 along_u = (2 * side.x - 1) * u;
    ivec3 along_v = (2 * side.y - 1) * v;
    float edges = float(is_set(front + along_u)) + float(is_set(front + along_v));
    vec2 weight = mix(1.0 - at, at, vec2(side));
    hidden += weight.x * weight.y * (edges == 2.0 ? 3.0 : edges + float(is_set(front + along_u + along_v)));
  }
  return pow(0.62, hidden);
}

// Likewise for what is further off, from wider and wider samples along the normal.
float far_openness(vec3 point, vec3 normal) {
  float open = 1.0;
  for (float radius = 4.0; radius <= 64.0; radius *= 2.0) {
    open *= 1.0 - 0.8 * fullness(point + normal * radius, radius);
  }
  return open;
}

// Away from the mass, and short where there is no clear surface.
vec3 slope_at(vec3 point) {
  const vec2 e = vec2(2.0, -2.0);
  return -0.5 * (e.xxx * fullness(point + e.xxx, 4.0) + e.xyy * fullness(point + e.xyy, 4.0) +
                 e.yxy * fullness(point + e.yxy, 4.0) + e.yyx * fullness(point + e.yyx, 4.0));
}

float sunlight_at(vec3 point, vec3 sun) { return march(point, sun).found ? 0.0 : 1.0; }

// `pixel` is its width at that distance, in voxels.
vec3 voxel_colour(Hit hit, vec3 origin, vec3 direction, vec3 sun, float pixel) {
  vec3 across = vec3(equal(ivec3(hit.axis), ivec3(0, 1, 2)));
  vec3 face = -sign(direction) * across;
  vec3 point = origin + hit.distance * direction;
  vec3 within = clamp(point - vec3(hit.voxel), 0.002, 0.998);

  // Faces that are about a pixel wide would only flicker, so the shape that they make takes over.
  float smoothness = smoothstep(0.12, 0.6, pixel);
  vec3 slope = slope_at(point);
  vec3 normal = normalize(face + 8.0 * smoothness * slope + 1e-4 * sun);
  vec3 lifted = vec3(hit.voxel) + within + 0.01 * face + 2.0 * smoothness * slope;
  float facing = max(dot(normal, sun), 0.0);
  float direct = facing > 0.0 ? facing * sunlight_at(lifted, sun) : 0.0;

  float open = mix(near_openness(hit.voxel + ivec3(face), hit.axis, point), 0.9, 0.9 * smoothness) *
               far_openness(point, normal);
  vec3 sky = mix(vec3(0.1, 0.09, 0.16), vec3(0.36, 0.42, 0.62), 0.5 + 0.5 * normal.z);
  float headlight = 0.22 * max(-dot(normal, direction), 0.0);
  vec3 light = vec3(1.0, 0.93, 0.82) * 1.45 * direct * mix(open, 1.0, 0.4) + (sky + headlight) * mix(open, 1.0, 0.15);

  // A face that is some pixels wide gets an outline of about one pixel, and a little more when it is very large.
  vec3 to_edge = min(within, 1.0 - within) + across;
  float width = max(0.6 * pixel, 0.015);
  float outline = (1.0 - smoothstep(width, width + 0.5 * pixel, to_edge[min_axis(to_edge)])) * (1.0 - smoothstep(0.08, 0.25, pixel));
  return paint_of(hit.voxel) * light * (1.0 - 0.75 * outline);
}

// The night behind, and the stage's far walls, whose edges are lines. Its floor takes a shadow.
vec3 backdrop(vec3 origin, vec3 direction, vec3 sun, vec2 screen, float pixel_angle) {
  vec3 colour = mix(vec3(0.009, 0.011, 0.024), vec3(0.002, 0.0025, 0.006), min(0.55 * length(screen), 1.0));
  vec3 inverse = reciprocal(direction);
  vec3 entries = min((stage_low - origin) * inverse, (stage_high - origin) * inverse);
  vec3 exits = max((stage_low - origin) * inverse, (stage_high - origin) * inverse);
  int axis = min_axis(exits);
  float distance = exits[axis];
  if (distance < max(entries[min_axis(-entries)], 0.0)) {
    return colour;
  }
  vec3 point = origin + distance * direction;
  vec3 to_edge = min(point - stage_low, stage_high - point) / (distance * pixel_angle);
  to_edge[axis] = 1e9;
  colour += vec3(0.03, 0.036, 0.07) * (1.0 - smoothstep(0.5, 2.0, to_edge[min_axis(to_edge)]));
  if (axis == 2 && direction.z < 0.0) {
    colour += vec3(0.016, 0.018, 0.028) * sunlight_at(point + vec3(0.0, 0.0, 0.01), sun);
  }
  return colour;
}

vec3 ray_colour(vec2 place) {
  float pixel_angle = 2.0 * lens / float(min(pixels.x, pixels.y)) / camera.z;
  vec2 offset = place - 0.5 * vec2(pixels);
  vec3 back = heading(camera.x, camera.y);
  vec3 right = vec3(-sin(camera.x), cos(camera.x), 0.0);
  vec3 direction = normalize(pixel_angle * (offset.x * right + offset.y * cross(back, right)) - back);
  // At a zoom of 1, the stage fits from every side.
  vec3 origin = 0.5 * (stage_low + stage_high) + back * 0.5 * distance(stage_low, stage_high) * length(vec2(1.0, 1.0 / lens));
  vec3 sun = heading(camera.x - 1.0, min(0.6 + 0.8 * camera.y, 1.2));

  Hit hit = march(origin, direction);
  vec3 colour = hit.found ? voxel_colour(hit, origin, direction, sun, hit.distance * pixel_angle)
                          : backdrop(origin, direction, sun, offset / (0.5 * float(pixels.y)), pixel_angle);
  // Highlights level off, and keep their hue.
  float peak = max(colour.r, max(colour.g, colour.b));
  return colour * (1.0 - exp(-1.5 * peak)) / peak;
}

// Samples spread over the pixel by Roberts's R2 sequence, and a little noise hides the backdrop's bands.
vec4 pixel_colour(ivec2 pixel) {
  vec3 sum = vec3(0.0);
  for (int k = 0; k < samples; ++k) {
    sum += ray_colour(vec2(pixel) + fract(0.5 + float(k) * vec2(0.7548777, 0.5698403)));
  }
  float noise = fract(dot(vec2(pixel), vec2(0.75, 0.5))) - 0.375;
  return vec4(pow(sum / float(samples), vec3(1.0 / 2.2)) + noise / 255.0, 1.0);
}

#ifdef COMPUTE
layout(local_size_x = 8, local_size_y = 8) in;
layout(rgba8, binding = 0) writeonly uniform image2D picture;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (all(lessThan(pixel, pixels))) {
    imageStore(picture, pixel, pixel_colour(pixel));
  }
}
#else
out vec4 fragment;

void main() { fragment = pixel_colour(ivec2(gl_FragCoord.xy)); }
#endif
