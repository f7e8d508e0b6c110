#include "cli/life/life.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cstdio>
#include <exception>
#include <functional>
#include <limits>

#include "cli/common/progress.hpp"
#include "cli/common/ranks/ranks.hpp"
#include "cli/common/report.hpp"
#include "cli/life/history.hpp"
#include "io/paths.hpp"
#include "life/geometry.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) { return std::chrono::duration<double>(Clock::now() - start).count(); }

Record corners_of(const life::Box& box) { return {{"low", list_of(box.low)}, {"high", list_of(box.high)}}; }

std::uint64_t steps_of(const LifeOptions& options, const LifeStart& start) {
  const std::uint64_t first = start.world().generation;
  if (!options.steps && !options.until_stable) {
    if (const std::optional<life::Example>& example = start.example()) {
      return example->generations;
    }
    fail("give --steps N, or --until-stable");
  }
  const std::uint64_t steps = options.steps.value_or(100'000);
  if (steps > std::numeric_limits<std::uint64_t>::max() - first) {
    fail("the generation must stay below 2^64, got --steps {} from generation {}", steps, first);
  }
  return steps;
}

/// Null if the last generation is not wanted.
io::PatternWriter writer_of(const LifeOptions& options) {
  if (options.format != nullptr || !options.run.output) {
    return options.format;
  }
  const std::string& path = *options.run.output;
  const bool is_stream = path == "-" || path == "/dev/null" || io::names_descriptor(path);
  return is_stream ? io::write_rle3 : io::writer_for_path(path);
}

/// A placeholder must neither step the cells nor be stored with them. Merely counting or listing them needs nothing.
void require_parts(const LifeOptions& options, const LifeStart& start, io::PatternWriter writer) {
  if (options.steps != 0U || options.until_stable || options.record || options.plot || writer == io::write_rle3 ||
      writer == io::write_rle) {
    start.require();
  } else if (writer == io::write_grid || writer == io::write_vti) {
    start.require({.size = true});
  }
}

/// Runs every task, so that one failure loses no other output. Then it throws the first error.
void run_all(std::initializer_list<std::function<void()>> tasks) {
  std::exception_ptr first_error;
  for (const std::function<void()>& task : tasks) {
    try {
      task();
    } catch (...) {
      first_error = first_error ? first_error : std::current_exception();
    }
  }
  if (first_error) {
    std::rethrow_exception(first_error);
  }
}

/// With a progress line, it goes in strides of a fraction of a second.
void step_all(life::Life& run, std::uint64_t steps, const LifeHistory& history, const std::function<void()>& note,
              Progress& progress) {
  std::uint64_t stride = progress.is_enabled() ? 1 : steps;
  while (steps > 0) {
    const std::uint64_t now = std::min({steps, stride, history.gap(run)});
    const Clock::time_point start = Clock::now();
    run.step(now);
    note();
    steps -= now;
    if (progress.is_enabled()) {
      run.device().synchronize();
      progress.advance(now);
      stride = seconds_since(start) < 0.1 ? std::max(stride, 2 * std::min(now, steps / 2 + 1))
                                          : std::max<std::uint64_t>(now / 2, 1);
    }
  }
}

struct Outcome {
  life::Summary summary;
  std::optional<life::Fate> fate;
  double stepping_seconds;
};

Outcome step(const LifeOptions& options, life::Life& run, std::uint64_t steps, const LifeHistory& history,
             const std::function<void()>& note) {
  Outcome outcome{};
  const Clock::time_point first_step = Clock::now();
  Progress progress(!options.run.verbose && !(options.stats && io::is_standard_output(*options.stats)), steps,
                    "generations");
  if (options.until_stable) {
    outcome.fate = run.run_until_stable(steps, [&] {
      note();
      progress.advance(1);
    });
  } else {
    step_all(run, steps, history, note, progress);
  }
  run.device().synchronize();
  outcome.stepping_seconds = seconds_since(first_step);
  outcome.summary = run.summary();
  return outcome;
}

Record report_of(const LifeOptions& options, const LifeStart& start, const life::Life& run, const Outcome& outcome) {
  const auto& [population, decaying, bounds, hash] = outcome.summary;
  Record record{
      {"generation", run.generation()}, {"population", population}, {"decaying", decaying}, {"bounds", nullptr}};
  if (bounds) {
    record.back().value = corners_of(*bounds);
  }
  record.push_back({"hash", fmt::format("{:016x}", hash)});
  if (const auto& fate = outcome.fate) {
    std::vector<Record> spaceships;
    for (const auto& [object, place] : fate->spaceships) {
      spaceships.emplace_back(record_of(object)).push_back({"bounds", corners_of(place)});
    }
    record.insert(record.end(), {{"stable", true},
                                 {"since", fate->generation},
                                 {"extinct", fate->is_extinct},
                                 {"period", fate->period},
                                 {"displacement", list_of(fate->displacement)},
                                 {"spaceships", std::move(spaceships)}});
  } else if (options.until_stable) {
    record.push_back({"stable", false});
  }
  const auto add_unless = [&](bool is_missing, const Field& field) {
    record.push_back(is_missing ? Field{field.key, nullptr} : field);
  };
  add_unless(start.missing().rule, {"rule", run.rule().to_string()});
  add_unless(start.missing().size, {"size", list_of(run.space().size)});
  add_unless(start.missing().boundary, {"boundary", std::string(to_string(run.space().boundary))});
  if (const auto& soup = start.soup()) {
    record.insert(record.end(), {{"seed", soup->seed.value}, {"stream", soup->stream.value}});
  }
  if (options.run.output) {
    record.push_back({"output", *options.run.output});
  }
  record.insert(record.end(), {{"engine", std::string(to_string(run.algorithm()))},
                               {"device", run.device().name()},
                               {"ranks", rank_count()},
                               {"stepping_seconds", outcome.stepping_seconds}});
  return record;
}

std::string summary_of(const LifeOptions& options, const life::Life& run, const Outcome& outcome) {
  const auto& [population, decaying, bounds, hash] = outcome.summary;
  std::string text = fmt::format("generation {}: population {}", run.generation(), population);
  text += run.rule().states() > 2 ? fmt::format(", {} decaying", decaying) : "";
  text +=
      bounds ? fmt::format(", from {} to {}\n", life::point_text(bounds->low), life::point_text(bounds->high)) : "\n";
  const std::optional<life::Fate>& fate = outcome.fate;
  if (!fate) {
    return text + (options.until_stable ? "no cycle found yet; give more --steps\n" : "");
  }
  if (fate->is_extinct) {
    return text + fmt::format("extinct at generation {}\n", fate->generation);
  }
  text += fmt::format("stable from generation {}: period {}, displacement {}\n", fate->generation, fate->period,
                      life::point_text(fate->displacement));
  for (const auto& [object, place] : fate->spaceships) {
    text += fmt::format("spaceship {} at {}: period {}, displacement {}\n", object.code, life::point_text(place.low),
                        object.period, life::point_text(object.displacement));
  }
  return text;
}

void list_rules() {
  std::string table;
  for (const life::NamedRule& rule : life::named_rules()) {
    table += fmt::format("{:<26}{}\n", rule.name, rule.notation);
  }
  io::Output("-").write(table);
}

}  // namespace

std::vector<std::int64_t> list_of(life::Point point) { return {point.x, point.y, point.z}; }

Record record_of(const life::Object& object) {
  return {{"code", object.code},
          {"kind", std::string(to_string(object.kind))},
          {"period", object.period},
          {"displacement", list_of(object.displacement)},
          {"population", object.population}};
}

LifeReport step_life(const LifeOptions& options, const LifeStart& start, bool only_streams_stats) {
  const io::PatternWriter writer = writer_of(options);
  const std::uint64_t steps = steps_of(options, start);
  if (options.format != nullptr && !options.run.output && options.stats && io::is_standard_output(*options.stats)) {
    fail("the outputs must differ, and both --stats and the pattern would go to standard output");
  }
  start.check_update(options.run.output, "-o", writer);
  start.check_update(options.record, "--record", nullptr);
  require_parts(options, start, writer);
  LifeHistory history(options);
  std::optional<io::Output> output;
  if (writer != nullptr && team().is_root()) {
    io::check_room_for(output.emplace(options.run.output.value_or("-")), writer, start.world().space);
    if (writer == io::write_rle) {
      io::check_fits_rle(start.world().rule, start.world().space, start.world().pattern.summary().bounds);
    } else if (writer != io::write_rle3 && writer != io::write_coordinates) {
      refuse_terminal(*output, "-o FILE");
    }
  }
  life::Life run = start.begin(steps);
  history.note(run);

  const auto note = [&] {
    history.note(run);
    if (only_streams_stats && history.is_closed()) {
      stop_other_ranks();
      throw Idle();
    }
  };
  const auto save_counts = [&] { history.save_counts(run); };
  const auto save_last = [&] {
    if (writer == nullptr) {
      return;
    }
    // All ranks take part in gathering the cells.
    const life::World last = run.world();
    if (output) {
      writer(*output, last);
      output->commit();
    }
  };
  Outcome outcome{};
  try {
    outcome = step(options, run, steps, history, note);
  } catch (...) {
    // A failure on the way, such as a lack of memory, still leaves the counts up to there.
    run_all({[error = std::current_exception()] { std::rethrow_exception(error); }, save_counts});
  }
  run_all({save_counts, [&] { history.finish_recording(run); }, save_last});
  keep_ranks(1);
  return {run.generation(), report_of(options, start, run, outcome), summary_of(options, run, outcome)};
}

bool prints_data(const LifeOptions& options) {
  const auto is_printed = [](const std::optional<std::string>& path) { return path && io::is_standard_output(*path); };
  return is_printed(options.stats) || is_printed(options.plot) || is_printed(options.record) ||
         is_printed(options.run.output) || (options.format != nullptr && !options.run.output);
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
  const bool only_streams_stats = !options.run.output && options.format == nullptr && !options.plot &&
                                  !options.record && !options.until_stable && !options.run.json;
  LifeReport report = step_life(options, LifeStart(options), only_streams_stats);
  report.record.push_back({"seconds", seconds_since(began)});
  print_report(options.run.json ? to_json(report.record) + "\n" : report.text, prints_data(options));
}

}  // namespace warpdice::cli
