#include "cli/view/options.hpp"

#include <cmath>
#include <filesystem>

#include "cli/common/files/file_names.hpp"
#include "io/input.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

double real_within(std::string_view text, std::string_view what, double min, double max) {
  const double value = io::parse_real(text, what);
  if (std::isnan(value) || value < min || value > max) {
    fail("{} must be from {} to {}, got {}", what, min, max, value);
  }
  return value;
}

viewer::PictureSize parse_resolution(std::string_view text, std::string_view /*name*/) {
  const std::size_t mark = text.find_first_of("xX");
  if (mark == std::string_view::npos) {
    fail("--resolution must be like 1920x1080, got '{}'", text);
  }
  const auto side = [](std::string_view pixels) { return count_within(1, 16384)(pixels, "each side of --resolution"); };
  return {side(text.substr(0, mark)), side(text.substr(mark + 1))};
}

void set_camera(viewer::Look& look, std::string_view text) {
  const std::vector<std::string_view> parts = io::split_list(text);
  if (parts.size() != 2 && parts.size() != 3) {
    fail("--camera must be like 35,25 or 35,25,2, got '{}'", text);
  }
  look.yaw = real_within(parts[0], "the yaw of --camera", -360, 360);
  look.pitch = real_within(parts[1], "the pitch of --camera", -90, 90);
  look.zoom = parts.size() == 3 ? real_within(parts[2], "the zoom of --camera", viewer::kMinZoom, viewer::kMaxZoom) : 1;
}

void set_cut(viewer::Look& look, std::string_view text) {
  for (const std::string_view part : io::split_list(text)) {
    const std::string_view cut = io::trimmed(part);
    const std::size_t axis = cut.empty() ? std::string_view::npos : std::string_view("xyzXYZ").find(cut.front());
    if (axis == std::string_view::npos || (cut.size() > 1 && cut[1] != '=')) {
      fail("--cut must be like z, z=0.5 or x=0.5,y=0.8, got '{}'", text);
    }
    look.kept[axis % 3] = cut.size() == 1 ? 0.5 : real_within(cut.substr(2), "a share of --cut", 0, 1);
  }
}

viewer::Colouring parse_colouring(std::string_view text, std::string_view name) {
  if (text != "state" && text != "position") {
    fail("{} must be state or position, got '{}'", name, text);
  }
  return text == "state" ? viewer::Colouring::state : viewer::Colouring::position;
}

/// The extension keeps a slip of the keys from writing over a pattern.
std::string parse_png_path(const std::string& path, std::string_view name) {
  if (std::filesystem::path(path).has_extension() && !has_extension(path, ".png")) {
    fail("{} takes a .png file, or - for standard output, got '{}'", name, path);
  }
  return path;
}

std::size_t parse_mebibytes(std::string_view text, std::string_view name) {
  return static_cast<std::size_t>(count_within(0, 1 << 24)(text, name)) << 20;
}

}  // namespace

void add_view(Command& app) {
  Command command = app.subcommand("view", "Watch a 3D cellular automaton, or draw pictures of it");
  auto& options = command.keep<ViewOptions>();
  add_life_options(command, options.life);
  command.describe("pattern", "RLE3, 2D RLE, .npy, a list of x,y,z, or a recording to replay");
  command.describe("--frame", "The generation of a recording to start at, or to draw");
  command.describe("--steps", "Where the timeline ends, and what --png draws");
  command.describe("--force", "Let --record replace a file, and --frames remove the rest of a longer film");
  viewer::Session& session = options.session;
  Command view = command.group("The view");
  view.value("--png", "F", session.png, parse_png_path, "Draw one picture, with no display needed")
      .role(OptionRole::output_file);
  view.output_file("--frames", "DIR", session.frames, "Draw a picture of each frame, likewise");
  view.output_file("--film", "F", session.film, "Write a film through ffmpeg, as .mp4, .webm, .mkv, .mov or .gif");
  view.flag("--benchmark", options.benchmarks, "Time the playing and seeking, with no display needed");
  view.value("--resolution", "WxH", options.resolution, parse_resolution,
             "In pixels (default 1280x800; 1920x1080 for --benchmark)");
  view.value("--samples", "N", options.samples, count_within(1, 32),
             "Rays for each pixel of a picture (default 4; 1 for --benchmark)");
  view.option(
      "--camera", "YAW,PITCH[,ZOOM]", [&session](const std::string& text) { set_camera(session.look, text); },
      "In degrees (default 35,25,1)");
  view.option(
      "--cut", "AXIS=SHARE", [&session](const std::string& text) { set_cut(session.look, text); },
      "Cut the volume open, such as z=0.5 or x=0.5,y=0.8");
  view.value("--colour,--color", "BY", session.look.colouring, parse_colouring,
             "state or position (default: state for rules with decay)");
  view.value("--speed", "N", session.speed, count_within(1, viewer::kMaxSpeed),
             "Frames a second in the window or a film (default 15)");
  view.value("--cache", "MIB", session.cache_bytes, parse_mebibytes,
             "Memory for the frames around the one on show (default 512)");
  view.flag("--still", [&session] { session.orbits = false; }, "Keep the camera from orbiting");
  view.flag("--paused", session.is_paused, "Open the window without playing");
  command.footer(
      "Example:\n  warpdice view --rule 'Clouds 1' --size 256 --soup 0.5\n  warpdice view --rule 445 --film 445.mp4");
  command.on_run([&options] { run_view(options); });
}

}  // namespace warpdice::cli
