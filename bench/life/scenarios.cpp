// Four kinds of pattern on every engine and device, for ten generations: the stepping alone, and the whole run with
// every frame recorded. Values are cell updates of the whole grid.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <filesystem>

#include "bench/gpus.hpp"
#include "bench/jobs.hpp"
#include "io/charts/line_chart.hpp"
#include "io/output.hpp"
#include "life/steppers/stepper.hpp"
#include "warpdice/life/files.hpp"

namespace warpdice::bench {
namespace {

using life::Algorithm;
using life::Pattern;

constexpr int kGenerations = 10;

Pattern soup_of(std::int64_t side, double density) {
  const Device fastest = device_if_there("cuda").value_or(Device::cpu());
  return life::Life(fastest, life::World{}.rule, {life::cube(side)}, {density}).world().pattern;
}

Pattern checkerboard(std::int64_t side) {
  const auto processor = life::cpu_processor(Device::cpu());
  const auto grid = dense_stepper(*processor, life::World{}.rule, {{}, life::cube(side), true});
  const life::CellView cells = grid->cells();
  for (std::size_t row = 0; row < std::size_t{cells.rows} * cells.layers; ++row) {
    for (std::int64_t x = 0; x < side; x += life::kBrickWidth) {
      const std::uint32_t word = (row + row / cells.rows) % 2 == 0 ? 0x55555555 : 0xaaaaaaaa;
      cells.words[row * cells.pitch + static_cast<std::size_t>(x / life::kBrickWidth)] =
          side - x < 32 ? word % (1U << (side - x)) : word;
    }
  }
  return download(*processor, cells);
}

struct Scenario {
  const char* name;
  /// For Moore's neighbourhood, and for von Neumann's.
  const char* rules[2];
  Pattern (*start)(std::int64_t side);
};

constexpr Scenario kScenarios[] = {
    {"checkerboard", {"3D/14", "3D/6F"}, checkerboard},
    {"growth",
     {"3D0..26/1..26", "3D0..6/1..6F"},
     [](std::int64_t side) { return Pattern(std::vector{life::Cell{life::cube(side / 2)}}); }},
    {"cluster", {"3D4..7/5,6", "3D1..3/1,4,5F"}, [](std::int64_t /*side*/) { return soup_of(6, 0.35); }},
    {"decay", {"3D25,26/", "3D6/F"}, [](std::int64_t side) { return soup_of(side, 0.99); }}};

double stepping_seconds(const Device& device, Algorithm algorithm, const life::World& world) {
  life::Life run(device, world, {algorithm});
  device.synchronize();
  return wall_seconds(repeated(device, 1, [&] { run.step(kGenerations); }));
}

double recording_seconds(const Device& device, Algorithm algorithm, const life::World& world) {
  const std::string path =
      std::filesystem::temp_directory_path() / fmt::format("warpdice-bench-{}.recording", getpid());
  const double seconds = wall_seconds([&] {
    life::Life run(device, world, {algorithm});
    life::Recorder recorder(path, run.world());
    for (int generation = 0; generation < kGenerations; ++generation) {
      run.step();
      recorder.add(run.world());
    }
    recorder.finish();
  });
  std::filesystem::remove(path);
  return seconds;
}

/// The median for each engine. They take turns, each until it has had 25 or has taken `patience` seconds.
std::vector<double> medians(std::size_t engines, double patience,
                            const std::function<double(std::size_t)>& seconds_of) {
  std::vector<std::vector<double>> all(engines);
  std::vector<double> spent(engines);
  for (int round = 0; round < 25; ++round) {
    for (std::size_t k = 0; k < engines; ++k) {
      spent[k] += spent[k] > patience ? 0 : wall_seconds([&] { all[k].push_back(seconds_of(k)); });
    }
  }
  std::vector<double> middles;
  for (std::vector<double>& times : all) {
    std::ranges::sort(times);
    middles.push_back(times[(times.size() - 1) / 2]);
  }
  return middles;
}

constexpr std::pair<Algorithm, const char*> kEngines[] = {{Algorithm::automatic, "auto"},
                                                          {Algorithm::dense, "dense"},
                                                          {Algorithm::sparse, "sparse"},
                                                          {Algorithm::reference, "reference"}};

class Scenarios {
 public:
  explicit Scenarios(const Settings& settings) : settings_(settings) {
    if (const std::optional<Device> gpu = device_if_there("cuda")) {
      devices_.push_back(*gpu);
    }
    for (const Device& device : devices_) {
      section_.conditions += device.description() + "; ";
    }
    section_.conditions += "the reference is skipped above side 100, where it would take minutes";
  }

  Section run() {
    for (const Scenario& scenario : kScenarios) {
      for (const char* const rule : scenario.rules) {
        const std::string title =
            fmt::format("{}, {}", scenario.name, rule == scenario.rules[0] ? "Moore" : "von Neumann");
        stepping_.push_back(
            {title, fmt::format("{}: stepping {} generations", rule, kGenerations), "side", "seconds", true, {}});
        whole_.push_back(
            {title, fmt::format("{}: the whole run, every frame recorded", rule), "side", "seconds", true, {}});
      }
      for (const std::int64_t side : settings_.quick ? std::vector{10} : std::vector{10, 100, 500, 2000}) {
        const Pattern start = scenario.start(side);
        for (const std::size_t k : {0U, 1U}) {
          add({life::Rule::parse(scenario.rules[k]), {life::cube(side)}, start}, stepping_.size() - 2 + k);
        }
      }
    }
    write("life-stepping.svg", stepping_);
    write("life-recording.svg", whole_);
    return section_;
  }

 private:
  void add(const life::World& world, std::size_t chart) {
    for (const Device& device : devices_) {
      const std::string job = fmt::format("{} {} {}", stepping_[chart].title, world.space.size.x, device.name());
      const std::size_t engines = device.backend() == Backend::cpu && world.space.size.x <= 100 ? 4 : 3;
      const auto race = [&](const std::string& name, io::LineChart& picture, double patience, const auto& seconds_of) {
        const auto times = medians(engines, settings_.quick ? 0 : patience,
                                   [&](std::size_t k) { return seconds_of(device, kEngines[k].first, world); });
        const double updates = life::volume_of(world.space.size) * kGenerations;
        Result& result = section_.results.emplace_back(Result{name, updates / times[0], {}});
        for (std::size_t k = 0; k < engines; ++k) {
          plot(picture, device, kEngines[k].second, world, times[k]);
          result.peers.insert(result.peers.end(), k > 0 ? 1 : 0, {kEngines[k].second, updates / times[k]});
        }
        // The section takes minutes.
        fmt::print(stderr, "{}: {:.3g} s\n", name, fmt::join(times, ", "));
      };
      race(job, stepping_[chart], 0.5, stepping_seconds);
      std::ranges::max_element(section_.results.back().peers, {}, &Peer::rate)->target = 1 / 1.5;
      if (settings_.records) {
        race(job + ", recorded", whole_[chart], 0.03, recording_seconds);
      }
    }
  }

  static void plot(io::LineChart& chart, const Device& device, const std::string& algorithm, const life::World& world,
                   double seconds) {
    const std::string name = (device.backend() == Backend::cpu ? "cpu " : "cuda ") + algorithm;
    const auto found = std::ranges::find(chart.series, name, &io::Series::name);
    (found != chart.series.end() ? *found : chart.series.emplace_back(io::Series{name, {}}))
        .points.emplace_back(world.space.size.x, seconds);
  }

  void write(const std::string& name, const std::vector<io::LineChart>& charts) const {
    if (!settings_.plots.empty() && !charts.front().series.empty()) {
      io::Output file(std::filesystem::path(settings_.plots) / name);
      file.write(io::to_svg(charts));
      file.commit();
    }
  }

  const Settings& settings_;
  std::vector<Device> devices_{Device::cpu()};
  std::vector<io::LineChart> stepping_;
  std::vector<io::LineChart> whole_;
  Section section_{.name = "scenarios", .conditions = {}, .results = {}};
};

}  // namespace

Section life_scenarios(const Settings& settings) { return Scenarios(settings).run(); }

}  // namespace warpdice::bench
