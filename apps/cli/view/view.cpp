#include <fmt/format.h>
#include <sys/resource.h>

#include <filesystem>
#include <limits>

#include "cli/common/device_choice.hpp"
#include "cli/common/modules.hpp"
#include "cli/common/progress.hpp"
#include "cli/life/life.hpp"
#include "cli/view/options.hpp"
#include "io/paths.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

/// What a bare `view` shows.
constexpr const char* kFirstRule = "Pyroclastic";

using Entry = decltype(&warpdice_open_window);

bool opens_window(const ViewOptions& options) {
  return !options.session.png && !options.session.frames && !options.session.film && !options.benchmarks;
}

viewer::Session session_of(const ViewOptions& options) {
  viewer::Session session = options.session;
  if (int{session.png.has_value()} + int{session.frames.has_value()} + int{session.film.has_value()} +
          int{options.benchmarks} >
      1) {
    fail("give only one of --png, --frames, --film and --benchmark");
  }
  session.size = options.resolution.value_or(options.benchmarks ? viewer::PictureSize{1920, 1080}
                                                                : viewer::PictureSize{1280, 800});
  session.samples = options.samples.value_or(options.benchmarks ? 1 : 4);
  return session;
}

/// Pictures left from a longer film would follow ours, and a video encoder would join the two.
void clear_later_frames(const std::string& folder, std::size_t frames, bool force) {
  std::error_code ignored;
  for (std::size_t index = frames; std::filesystem::exists(viewer::frame_path(folder, index), ignored); ++index) {
    if (!force) {
      fail("'{}' holds a longer film, whose end would follow this one; use another folder, or give --force", folder);
    }
    std::filesystem::remove(viewer::frame_path(folder, index));
  }
}

Entry entry_for(const ViewOptions& options) {
  const bool has_window = opens_window(options);
  const Module module = has_window ? Module{"warpdice-window.so", "the viewer", "libepoxy, libpng, GLFW and Dear ImGui",
                                            "apt: libepoxy-dev libpng-dev libglfw3-dev libimgui-dev libstb-dev; "
                                            "conda's Dear ImGui does not serve"}
                                   : Module{"warpdice-offscreen.so", "the viewer", "libepoxy and libpng",
                                            "apt: libepoxy-dev libpng-dev; conda: epoxy libpng"};
  const char* const name = has_window           ? "warpdice_open_window"
                           : options.benchmarks ? "warpdice_benchmark"
                                                : "warpdice_draw_pictures";
  return reinterpret_cast<Entry>(load_function(module, name));
}

/// A recording is replayed, unless the options ask for a run that goes on from it.
std::optional<life::Recording> recording_to_replay(const LifeOptions& options) {
  const bool goes_on = options.steps || options.until_stable || options.rule || options.size || options.boundary;
  if (goes_on || !options.pattern || !io::is_recording(*options.pattern)) {
    return std::nullopt;
  }
  return life::Recording(*options.pattern);
}

std::string notice_of(const life::Recording& recording) {
  const std::uint64_t last = recording.frame(recording.size() - 1).generation;
  switch (recording.ending()) {
    case life::Recording::Ending::cut_off:
      return fmt::format("the recording is cut off after generation {}", last);
    case life::Recording::Ending::damaged:
      return fmt::format(
          "the recording is damaged after generation {0}; to go on from there, give --frame {0} --steps N", last);
    default:
      return "";
  }
}

void set_replay(viewer::Session& session, const life::Recording& recording, const life::World& start) {
  session.show.recording = recording;
  session.show.last = recording.size() - 1;
  session.first = recording.number_of(start.generation);
  session.notice = notice_of(recording);
  if (!session.notice.empty()) {
    say(session.notice);
  }
}

/// The files of `life`, and its search for a period, come first. Returns the length of the timeline.
std::optional<std::uint64_t> steps_after_life(const LifeOptions& options, const LifeStart& start, Record& record) {
  if (options.until_stable || options.stats || options.plot || options.record || options.run.output ||
      options.format != nullptr) {
    const LifeReport report = step_life(options, start);
    record.push_back({"life", report.record});
    print_report(options.run.json ? "" : report.text, true);
    return report.generation - start.world().generation;
  }
  start.say_seed();
  if (!options.steps) {
    return std::nullopt;
  }
  return std::min(*options.steps, std::numeric_limits<std::uint64_t>::max() / 2);
}

std::uint64_t peak_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<std::uint64_t>(usage.ru_maxrss) * 1024;
}

void report(const ViewOptions& options, const viewer::Session& session, const viewer::Outcome& outcome, Record record) {
  const auto [width, height] = session.size;
  record.insert(record.begin(), {{"generation", outcome.generation},
                                 {"population", outcome.population},
                                 {"frames", std::uint64_t{outcome.frames}},
                                 {"resolution", std::vector<std::int64_t>{width, height}},
                                 {"renderer", outcome.renderer}});
  std::string text;
  if (const auto& timings = outcome.timings) {
    record.insert(record.end(), {{"frames_per_second", timings->frames_per_second},
                                 {"slowest_frame_seconds", timings->slowest_frame_seconds},
                                 {"usual_seek_seconds", timings->usual_seek_seconds},
                                 {"slowest_seek_seconds", timings->slowest_seek_seconds},
                                 {"peak_bytes", peak_bytes()}});
    text = fmt::format(
        "{} frames at {} x {} on {}\n{:.1f} frames a second; the slowest took {:.1f} ms\n"
        "a seek takes {:.1f} ms, and the slowest {:.1f} ms\npeak memory {} MiB\n",
        outcome.frames, width, height, outcome.renderer, timings->frames_per_second,
        1e3 * timings->slowest_frame_seconds, 1e3 * timings->usual_seek_seconds, 1e3 * timings->slowest_seek_seconds,
        peak_bytes() >> 20);
  }
  print_report(options.life.run.json ? to_json(record) + "\n" : text,
               prints_data(options.life) || (session.png && io::is_standard_output(*session.png)));
}

}  // namespace

void run_view(const ViewOptions& options) {
  if (options.life.lists_rules) {
    run_life(options.life);
    return;
  }
  viewer::Session session = session_of(options);
  if (session.png && io::is_standard_output(*session.png) && prints_data(options.life)) {
    fail("--png and the pattern cannot both go to standard output; give one of them a file");
  }
  const Entry entry = entry_for(options);
  LifeOptions life = options.life;
  const std::optional<life::Recording> recording = recording_to_replay(life);
  if (recording && !life.frame && !session.png) {
    life.frame = recording->frame(0).generation;
  }
  if (!life.pattern && !life.soup_density && !life.rule) {
    life.rule = kFirstRule;
  }
  const LifeStart start(life);
  if (const std::optional<life::Example>& example = start.example();
      example && !life.steps && !life.until_stable && !opens_window(options)) {
    life.steps = example->generations;
  }
  // A picture of the cells as they are needs neither their rule nor their space.
  if (opens_window(options) || life.steps.value_or(0) > 0) {
    start.require();
  }
  Record record;
  const std::optional<std::uint64_t> steps = steps_after_life(life, start, record);
  session.show = {.start = start.world(),
                  .soup = start.soup(),
                  .last = steps,
                  .algorithm = life.stepping,
                  .device = [&] { return start.device_for(steps.value_or(session.png ? 0 : 1000)); },
                  .cpu = Device::cpu({.threads = threads_of(life.run)})};
  if (const std::optional<life::Example>& example = start.example(); example && example->keeps_growing && !steps) {
    session.show.highlight = example->generations;
  }
  session.first = session.png ? steps.value_or(0) : 0;
  if (recording) {
    set_replay(session, *recording, start.world());
  }
  const std::size_t frames = session.show.last.value_or(0) - session.first + 1;
  if (((session.frames || session.film) && !session.show.last) || (options.benchmarks && frames < 2)) {
    fail("{} needs --steps N, or a recording with frames to play", session.frames ? "--frames"
                                                                   : session.film ? "--film"
                                                                                  : "--benchmark");
  }
  if (session.frames) {
    clear_later_frames(*session.frames, frames, life.force);
  }
  viewer::Outcome outcome;
  {
    Progress progress(!life.run.verbose, frames, "frames");
    session.on_picture = [&] { progress.advance(1); };
    entry(session, outcome);
  }
  report(options, session, outcome, record);
}

}  // namespace warpdice::cli
