// The viewer without a display, on recordings of Clouds 1. A longer one shows whether its memory grows.
#include <fmt/format.h>
#include <unistd.h>

#include <filesystem>
#include <nlohmann/json.hpp>

#include "bench/jobs.hpp"
#include "bench/process.hpp"

namespace warpdice::bench {

Section viewer_jobs(const Settings& settings) {
  const std::string command = beside_this_program("warpdice");
  const std::string path =
      std::filesystem::temp_directory_path() / fmt::format("warpdice-bench-{}.recording", getpid());
  const std::string side = settings.quick ? "32" : "512";
  Section section{.name = "viewer", .conditions = fmt::format("Clouds 1, {}^3", side), .results = {}};
  for (const int steps : {settings.quick ? 2 : 100, settings.quick ? 8 : 400}) {
    const auto recorded = output_of({command, "life", "--rule", "Clouds 1", "--size", side, "--soup", "0.5", "--seed",
                                     "1", "--steps", std::to_string(steps), "--device", "cpu", "--record", path});
    const auto report = recorded ? output_of({command, "view", path, "--benchmark", "--json", "--resolution",
                                              settings.quick ? "64x36" : "1920x1080"})
                                 : std::nullopt;
    std::filesystem::remove(path);
    if (!report) {
      return {.name = "viewer", .conditions = "skipped: the viewer cannot run here", .results = {}};
    }
    const auto json = nlohmann::json::parse(*report);
    section.conditions += section.latencies.empty() ? " on " + json.at("renderer").get<std::string>() : "";
    section.conditions +=
        fmt::format("; {} MiB at peak for {} steps", json.at("peak_bytes").get<std::size_t>() >> 20, steps);
    const auto add = [&](const char* job, double seconds, std::optional<double> most) {
      section.latencies.push_back({fmt::format("{} steps, {}", steps, job), seconds, most});
    };
    add("mean frame", 1 / json.at("frames_per_second").get<double>(), 0.0166);
    add("slowest frame", json.at("slowest_frame_seconds"), std::nullopt);
    add("median seek", json.at("usual_seek_seconds"), std::nullopt);
    add("slowest seek", json.at("slowest_seek_seconds"), 0.1);
  }
  return section;
}

}  // namespace warpdice::bench
