#include "cli/view/session_options.hpp"

#include <cmath>
#include <filesystem>

#include "io/input.hpp"
#include "io/numbers.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

int whole_within(std::string_view typed, std::string_view what, std::uint64_t least, std::uint64_t most) {
  const std::uint64_t value = io::parse_unsigned(typed, what);
  if (value < least || value > most) {
    fail("{} must be from {} to {}, got {}", what, least, most, value);
  }
  return static_cast<int>(value);
}

double real_within(std::string_view typed, std::string_view what, double least, double most) {
  const double value = io::parse_real(typed, what);
  if (std::isnan(value) || value < least || value > most) {
    fail("{} must be from {} to {}, got {}", what, least, most, value);
  }
  return value;
}

viewer::PictureSize resolution_of(std::string_view typed) {
  const std::size_t mark = typed.find_first_of("xX");
  if (mark == std::string_view::npos) {
    fail("--resolution must be like 1920x1080, got '{}'", typed);
  }
  const auto side = [](std::string_view pixels) { return whole_within(pixels, "each side of --resolution", 1, 16384); };
  return {side(typed.substr(0, mark)), side(typed.substr(mark + 1))};
}

void set_camera(viewer::Look& look, std::string_view typed) {
  const std::vector<std::string_view> parts = io::split_list(typed);
  if (parts.size() != 2 && parts.size() != 3) {
    fail("--camera must be like 35,25 or 35,25,2, got '{}'", typed);
  }
  look.yaw = real_within(parts[0], "the yaw of --camera", -360, 360);
  look.pitch = real_within(parts[1], "the pitch of --camera", -90, 90);
  look.zoom =
      parts.size() == 3 ? real_within(parts[2], "the zoom of --camera", viewer::kLeastZoom, viewer::kMostZoom) : 1;
}

void set_cut(viewer::Look& look, std::string_view typed) {
  for (const std::string_view part : io::split_list(typed)) {
    const std::string_view cut = io::trimmed(part);
    const std::size_t axis = cut.empty() ? std::string_view::npos : std::string_view("xyzXYZ").find(cut.front());
    if (axis == std::string_view::npos || (cut.size() > 1 && cut[1] != '=')) {
      fail("--cut must be like z, z=0.5 or x=0.5,y=0.8, got '{}'", typed);
    }
    look.kept[axis % 3] = cut.size() == 1 ? 0.5 : real_within(cut.substr(2), "a share of --cut", 0, 1);
  }
}

viewer::Look look_of(const ViewOptions& options) {
  viewer::Look look;
  if (options.camera) {
    set_camera(look, *options.camera);
  }
  if (options.cut) {
    set_cut(look, *options.cut);
  }
  if (options.colour) {
    if (options.colour != "state" && options.colour != "position") {
      fail("--colour must be state or position, got '{}'", *options.colour);
    }
    look.colouring = options.colour == "state" ? viewer::Colouring::state : viewer::Colouring::position;
  }
  return look;
}

}  // namespace

viewer::Session session_of(const ViewOptions& options) {
  if (int{options.png.has_value()} + int{options.frames.has_value()} + int{options.benchmarks} > 1) {
    fail("give only one of --png, --frames and --benchmark");
  }
  // A slip of the keys must not overwrite a pattern.
  if (const std::string extension = std::filesystem::path(options.png.value_or("")).extension();
      !extension.empty() && !io::same_letters(extension, ".png")) {
    fail("--png takes a .png file, or - for standard output, got '{}'", options.png.value_or(""));
  }
  // Field by field: g++ 12 destroys a nested aggregate twice if a later initialiser throws.
  viewer::Session session;
  session.cache_bytes = static_cast<std::size_t>(whole_within(options.cache, "--cache", 0, 1 << 24)) << 20;
  session.look = look_of(options);
  session.size = resolution_of(options.resolution.value_or(options.benchmarks ? "1920x1080" : "1280x800"));
  session.samples = whole_within(options.samples.value_or(options.benchmarks ? "1" : "4"), "--samples", 1, 32);
  session.speed = whole_within(options.speed, "--speed", 1, viewer::kTopSpeed);
  session.orbits = !options.is_still;
  session.is_paused = options.is_paused;
  session.png = options.png;
  session.frames = options.frames;
  return session;
}

}  // namespace warpdice::cli
