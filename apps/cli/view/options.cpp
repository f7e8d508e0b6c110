#include "cli/view/options.hpp"

namespace warpdice::cli {

void add_view(Command& app) {
  Command command = app.subcommand("view", "Watch a 3D cellular automaton, or draw pictures of it");
  auto& options = command.keep<ViewOptions>();
  add_life_options(command, options.life);
  command.describe("pattern", "RLE3, .npy, a list of x,y,z, or a recording to replay");
  command.describe("--frame", "The generation of a recording to start at, or to draw");
  command.describe("--steps", "Where the timeline ends, and what --png draws");
  Command view = command.group("The view");
  view.text("--png", "F", options.png, "Draw one picture, with no display needed");
  view.text("--frames", "DIR", options.frames, "Draw a picture of each frame, likewise");
  view.flag("--benchmark", options.benchmarks, "Time the playing and seeking, likewise");
  view.text("--resolution", "WxH", options.resolution, "In pixels (default 1280x800; 1920x1080 for --benchmark)");
  view.text("--samples", "N", options.samples, "Rays for each pixel of a picture (default 4; 1 for --benchmark)");
  view.text("--camera", "YAW,PITCH[,ZOOM]", options.camera, "In degrees (default 35,25,1)");
  view.text("--cut", "AXIS=SHARE", options.cut, "Cut the volume open, such as z=0.5 or x=0.5,y=0.8");
  view.text("--colour,--color", "BY", options.colour, "state or position (default: state for rules with decay)");
  view.text("--speed", "N", options.speed, "Frames a second in the window (default 15)");
  view.text("--cache", "MIB", options.cache, "Memory for the frames around the one on show (default 512)");
  view.flag("--still", options.is_still, "Keep the camera from orbiting");
  view.flag("--paused", options.is_paused, "Open the window without playing");
  command.footer("Example:\n  warpdice view --rule 'Clouds 1' --size 256 --soup 0.5");
  command.on_run([&options] { run_view(options); });
}

}  // namespace warpdice::cli
