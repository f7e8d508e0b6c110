#include "cli/life/life.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>
#include <limits>

#include "cli/common/progress.hpp"
#include "cli/common/ranks.hpp"
#include "cli/common/report.hpp"
#include "io/numbers.hpp"
#include "life/geometry.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

std::vector<std::int64_t> list_of(life::Point point) { return {point.x, point.y, point.z}; }

std::uint64_t steps_of(const LifeOptions& options, std::uint64_t first) {
  if (!options.steps && !options.until_stable) {
    fail("give --steps N, or --until-stable");
  }
  const std::uint64_t steps = io::parse_unsigned(options.steps.value_or("1e5"), "--steps");
  if (steps > std::numeric_limits<std::uint64_t>::max() - first) {
    fail("the generation must stay below 2^64, got --steps {} from generation {}", steps, first);
  }
  return steps;
}

io::PatternWriter writer_of(const RunOptions& options) {
  if (options.format) {
    return io::writer_named(*options.format, "--format");
  }
  return !options.output || options.output == "-" || options.output == "/dev/null"
             ? io::write_rle3
             : io::writer_for_path(*options.output);
}

/// With a progress line, it goes in strides of a fraction of a second.
void step_all(life::Life& run, std::uint64_t steps, LifeHistory& history, Progress& progress) {
  std::uint64_t stride = progress.is_enabled() ? 1 : steps;
  while (steps > 0) {
    const std::uint64_t now = std::min({steps, stride, history.gap(run)});
    const Clock::time_point start = Clock::now();
    run.step(now);
    history.note(run);
    steps -= now;
    if (progress.is_enabled()) {
      run.device().synchronize();
      progress.advance(now);
      stride = seconds_since(start) < 0.1 ? std::max(stride, 2 * now) : std::max<std::uint64_t>(now / 2, 1);
    }
  }
}

struct Outcome {
  life::Summary summary;
  std::optional<life::Fate> fate;
  double stepping_seconds;
};

Record record_of(const LifeOptions& options, const LifeStart& start, const life::Life& run, const Outcome& outcome) {
  const auto& [population, decaying, bounds, hash] = outcome.summary;
  Record record{
      {"generation", run.generation()}, {"population", population}, {"decaying", decaying}, {"bounds", nullptr}};
  if (bounds) {
    record.back().value = Record{{"low", list_of(bounds->low)}, {"high", list_of(bounds->high)}};
  }
  record.push_back({"hash", fmt::format("{:016x}", hash)});
  if (const auto& fate = outcome.fate) {
    record.insert(record.end(), {{"stable", true},
                                 {"since", fate->generation},
                                 {"extinct", fate->is_extinct},
                                 {"period", fate->period},
                                 {"displacement", list_of(fate->displacement)}});
  } else if (options.until_stable) {
    record.push_back({"stable", false});
  }
  record.insert(record.end(), {{"rule", run.rule().to_string()},
                               {"size", list_of(run.space().size)},
                               {"boundary", std::string(to_string(run.space().boundary))}});
  if (const auto& soup = start.soup()) {
    record.insert(record.end(), {{"seed", soup->seed.value}, {"stream", soup->stream.value}});
  }
  if (options.run.output) {
    record.push_back({"output", *options.run.output});
  }
  record.insert(record.end(), {{"engine", std::string(to_string(run.engine()))},
                               {"device", run.device().name()},
                               {"ranks", rank_count()},
                               {"stepping_seconds", outcome.stepping_seconds}});
  return record;
}

std::string text_of(const LifeOptions& options, const life::Life& run, const Outcome& outcome) {
  const auto& [population, decaying, bounds, hash] = outcome.summary;
  std::string text = fmt::format("generation {}: population {}", run.generation(), population);
  text += run.rule().states() > 2 ? fmt::format(", {} decaying", decaying) : "";
  text +=
      bounds ? fmt::format(", from {} to {}\n", life::point_text(bounds->low), life::point_text(bounds->high)) : "\n";
  const std::optional<life::Fate>& fate = outcome.fate;
  if (!fate) {
    return text + (options.until_stable ? "not stable yet; give more --steps\n" : "");
  }
  if (fate->is_extinct) {
    return text + fmt::format("extinct at generation {}\n", fate->generation);
  }
  return text + fmt::format("stable from generation {}: period {}, displacement {}\n", fate->generation, fate->period,
                            life::point_text(fate->displacement));
}

void list_rules() {
  std::string table;
  for (const life::NamedRule& rule : life::named_rules()) {
    table += fmt::format("{:<26}{}\n", rule.name, rule.notation);
  }
  io::Output("-").write(table);
}

}  // namespace

LifeReport step_life(const LifeOptions& options, const LifeStart& start, LifeHistory& history) {
  const io::PatternWriter writer = writer_of(options.run);
  const std::uint64_t steps = steps_of(options, start.world().generation);
  std::optional<io::Output> output;
  const bool saves = options.run.output || options.run.format;
  if (saves && team().is_root()) {
    io::check_room_for(output.emplace(options.run.output.value_or("-")), writer, start.world().space);
    if (writer != io::write_rle3 && writer != io::write_coordinates) {
      refuse_terminal(*output, "-o FILE");
    }
  }
  life::Life run = start.begin(steps);
  history.note(run);

  Outcome outcome{};
  {
    const Clock::time_point first_step = Clock::now();
    Progress progress(!options.run.verbose && options.stats != "-", steps, "generations");
    if (options.until_stable) {
      outcome.fate = run.run_until_stable(steps, [&] {
        history.note(run);
        progress.advance(1);
      });
    } else {
      step_all(run, steps, history, progress);
    }
    run.device().synchronize();
    outcome.stepping_seconds = seconds_since(first_step);
  }
  outcome.summary = run.summary();
  history.finish(run);
  const life::World last = saves ? run.world() : life::World{};
  keep_ranks(1);
  if (output) {
    writer(*output, last);
    output->commit();
  }

  return {run.generation(), record_of(options, start, run, outcome), text_of(options, run, outcome)};
}

bool prints_data(const LifeOptions& options) {
  return options.stats == "-" || options.run.output == "-" || (options.run.format && !options.run.output);
}

void print_report(const std::string& report, bool beside_data) {
  if (beside_data) {
    std::fputs(report.c_str(), stderr);
  } else {
    io::Output("-").write(report);
  }
}

void run_life(const LifeOptions& options) {
  if (options.lists_rules) {
    keep_ranks(1);
    list_rules();
    return;
  }
  const Clock::time_point began = Clock::now();
  LifeHistory history(options);
  LifeReport report = step_life(options, LifeStart(options), history);
  report.record.push_back({"seconds", seconds_since(began)});
  print_report(options.run.json ? to_json(report.record) + "\n" : report.text, prints_data(options));
}

}  // namespace warpdice::cli
