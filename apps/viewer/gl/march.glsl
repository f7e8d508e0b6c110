// Follows a ray through the volume, in voxels. It is Amanatides and Woo's walk, over the largest boxes that are empty.

uniform usamplerBuffer words;
uniform sampler3D density;
uniform ivec3 blocks;
uniform int planes;
// The voxels that are drawn, without the high ones.
uniform ivec3 kept_low;
uniform ivec3 kept_high;

struct Hit {
  bool found;
  float distance;
  ivec3 voxel;
  // Of the face that the ray came through.
  int axis;
};

bool bit_of(ivec3 voxel, int plane) {
  ivec3 block = voxel >> 2;
  ivec3 within = voxel & 3;
  uvec2 word = texelFetch(words, ((plane * blocks.z + block.z) * blocks.y + block.y) * blocks.x + block.x).xy;
  return (((within.z < 2 ? word.x : word.y) >> uint(within.x + 4 * within.y + 16 * (within.z & 1))) & 1u) != 0u;
}

bool is_kept(ivec3 voxel) { return all(greaterThanEqual(voxel, kept_low)) && all(lessThan(voxel, kept_high)); }

bool is_set(ivec3 voxel) { return is_kept(voxel) && bit_of(voxel, 0); }

// 0 for a living cell.
int age_of(ivec3 voxel) {
  int age = 0;
  for (int plane = 1; plane < planes; ++plane) {
    age |= int(bit_of(voxel, plane)) << (plane - 1);
  }
  return age;
}

// Whether anything is set in the box of 2^level voxels a side.
bool has_any(ivec3 voxel, int level) {
  return level == 0 ? bit_of(voxel, 0) : texelFetch(density, voxel >> level, level - 2).r > 0.0;
}

int min_axis(vec3 v) { return v.x <= v.y && v.x <= v.z ? 0 : v.y <= v.z ? 1 : 2; }

// Finite, also for a ray along an axis.
vec3 reciprocal(vec3 direction) {
  return 1.0 / mix(direction, vec3(1e-12), lessThan(abs(direction), vec3(1e-12)));
}

Hit march(vec3 origin, vec3 direction) {
  const int top_level = 6;
  vec3 inverse = reciprocal(direction);
  ivec3 upward = ivec3(greaterThan(inverse, vec3(0.0)));
  vec3 to_low = (vec3(kept_low) - origin) * inverse;
  vec3 to_high = (vec3(kept_high) - origin) * inverse;
  vec3 entries = min(to_low, to_high);
  vec3 exits = max(to_low, to_high);

  Hit hit;
  hit.found = false;
  hit.axis = min_axis(-entries);
  hit.distance = max(entries[hit.axis], 0.0);
  hit.voxel = clamp(ivec3(floor(origin + hit.distance * direction)), kept_low, kept_high - 1);
  if (hit.distance >= exits[min_axis(exits)] || any(greaterThanEqual(kept_low, kept_high))) {
    return hit;
  }
  // Integers keep the place, and never go back, so that rounding can neither skip a face nor stall the walk.
  for (int level = top_level; is_kept(hit.voxel);) {
    if (has_any(hit.voxel, level)) {
      if (level == 0) {
        hit.found = true;
        break;
      }
      level -= 2;
      continue;
    }
    ivec3 wall = ((hit.voxel >> level) + upward) << level;
    vec3 to_wall = (vec3(wall) - origin) * inverse;
    hit.axis = min_axis(to_wall);
    hit.distance = to_wall[hit.axis];
    ivec3 last_inside = wall - upward;
    ivec3 reached = ivec3(floor(origin + hit.distance * direction));
    ivec3 crossed = ivec3(equal(ivec3(hit.axis), ivec3(0, 1, 2)));
    hit.voxel = clamp(reached, min(hit.voxel, last_inside), max(hit.voxel, last_inside)) * (1 - crossed) +
                (wall + upward - 1) * crossed;
    int at = wall[hit.axis];
    level = (at & 63) == 0 ? 6 : (at & 15) == 0 ? 4 : (at & 3) == 0 ? 2 : 0;
  }
  return hit;
}
