// Four kinds of pattern on every engine and device, for ten generations: the stepping alone, and the whole run with
// every frame recorded. Values are cell updates of the whole grid.
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>

#include "gpus.hpp"
#include "io/line_chart.hpp"
#include "io/output.hpp"
#include "jobs.hpp"
#include "life/stepper.hpp"
#include "warpdice/life/files.hpp"

namespace warpdice::bench {
namespace {

using life::Engine;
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

struct Times {
  double stepping, whole;
};

double median_of(int rounds, const std::function<double()>& seconds) {
  std::vector<double> all(static_cast<std::size_t>(rounds));
  std::ranges::generate(all, seconds);
  std::ranges::sort(all);
  return all[all.size() / 2];
}

Times measure(const Device& device, Engine engine, const life::World& world, const Settings& settings) {
  const bool is_long = settings.quick || engine == Engine::reference || world.space.size.x > 500;
  const auto stepping = [&] {
    life::Life run(device, world, {engine});
    device.synchronize();
    return wall_seconds(repeated(device, 1, [&] { run.step(kGenerations); }));
  };
  const std::string path =
      std::filesystem::temp_directory_path() / fmt::format("warpdice-bench-{}.recording", getpid());
  const auto whole = [&] {
    const double seconds = wall_seconds([&] {
      life::Life run(device, world, {engine});
      life::Recorder recorder(path, run.world());
      for (int generation = 0; generation < kGenerations; ++generation) {
        run.step();
        recorder.add(run.world());
      }
      recorder.finish();
    });
    std::filesystem::remove(path);
    return seconds;
  };
  return {median_of(settings.quick || engine == Engine::reference ? 1
                    : is_long                                     ? 3
                                                                  : 9,
                    stepping),
          median_of(is_long ? 1 : 3, whole)};
}

class Scenarios {
 public:
  explicit Scenarios(const Settings& settings) : settings_(settings) {
    if (const std::optional<Device> card = device_if_there("cuda")) {
      devices_.push_back(*card);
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
    const double updates = life::volume_of(world.space.size) * kGenerations;
    for (const Device& device : devices_) {
      const std::string job = fmt::format("{} {} {}", stepping_[chart].title, world.space.size.x, device.name());
      Result stepping{job, 0, {}};
      Result whole{job + ", recorded", 0, {}};
      const auto time = [&](Engine engine, const std::string& name) {
        const Times times = measure(device, engine, world, settings_);
        plot(stepping_[chart], device, name, world, times.stepping);
        plot(whole_[chart], device, name, world, times.whole);
        return std::pair(Peer{name, updates / times.stepping}, Peer{name, updates / times.whole});
      };
      for (const auto& [engine, name] :
           {std::pair(Engine::dense, "dense"), {Engine::sparse, "sparse"}, {Engine::reference, "reference"}}) {
        if (engine != Engine::reference || (device.backend() == Backend::cpu && world.space.size.x <= 100)) {
          const auto [alone, recorded] = time(engine, name);
          stepping.peers.push_back(alone);
          whole.peers.push_back(recorded);
        }
      }
      const auto [alone, recorded] = time(Engine::automatic, "auto");
      stepping.rate = alone.rate.value_or(0);
      whole.rate = recorded.rate.value_or(0);
      std::ranges::max_element(stepping.peers, {}, &Peer::rate)->target = 1 / 1.5;
      section_.results.insert(section_.results.end(), {stepping, whole});
    }
  }

  static void plot(io::LineChart& chart, const Device& device, const std::string& engine, const life::World& world,
                   double seconds) {
    const std::string name = (device.backend() == Backend::cpu ? "cpu " : "cuda ") + engine;
    const auto found = std::ranges::find(chart.series, name, &io::Series::name);
    (found != chart.series.end() ? *found : chart.series.emplace_back(io::Series{name, {}}))
        .points.emplace_back(world.space.size.x, seconds);
  }

  void write(const std::string& name, const std::vector<io::LineChart>& charts) const {
    if (!settings_.plots.empty()) {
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
