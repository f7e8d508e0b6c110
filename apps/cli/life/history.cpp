#include "cli/life/history.hpp"

#include <limits>

#include "cli/common/file_names.hpp"
#include "cli/common/ranks.hpp"
#include "io/input.hpp"
#include "io/numbers.hpp"
#include "life/geometry.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {

void ThinnedSeries::Stretch::join(const Stretch& later) {
  lowest = later.lowest.second < lowest.second ? later.lowest : lowest;
  highest = later.highest.second >= highest.second ? later.highest : highest;
}

void ThinnedSeries::add(std::uint64_t generation, std::uint64_t count) {
  constexpr std::size_t kMostStretches = 1024;
  const Point point(generation, count);
  if (points_++ % points_in_stretch_ != 0) {
    stretches_.back().join({point, point});
    return;
  }
  if (stretches_.size() == kMostStretches) {
    for (std::size_t k = 0; k < kMostStretches / 2; ++k) {
      stretches_[k] = stretches_[2 * k];
      stretches_[k].join(stretches_[2 * k + 1]);
    }
    stretches_.resize(kMostStretches / 2);
    points_in_stretch_ *= 2;
  }
  stretches_.push_back({point, point});
}

io::Series ThinnedSeries::series(const std::string& name) const {
  io::Series series{name, {}};
  for (const Stretch& stretch : stretches_) {
    series.points.push_back(std::min(stretch.lowest, stretch.highest));
    if (stretch.lowest != stretch.highest) {
      series.points.push_back(std::max(stretch.lowest, stretch.highest));
    }
  }
  return series;
}

LifeHistory::LifeHistory(const LifeOptions& options)
    : options_(options), record_every_(io::parse_unsigned(options.record_every, "--record-every")) {
  if (record_every_ == 0) {
    fail("--record-every must be at least 1, got 0");
  }
  if (options.record == "-" || options.record == "") {
    fail("--record needs the name of a file");
  }
  if (!team().is_root()) {
    return;
  }
  const std::optional<std::string> outputs[] = {options.stats, options.plot, options.record, options.run.output};
  for (const auto& output : outputs) {
    if (output != "/dev/null" &&
        std::ranges::count_if(outputs, [&](const auto& other) { return is_same_file(output, other); }) > 1) {
      fail("--stats, --plot, --record and -o must differ, got '{}' twice", output.value_or(""));
    }
  }
  if (options.stats) {
    if ((options.stats != "-" && !has_extension(*options.stats, ".csv")) ||
        (options.stats != "-" && is_same_file(options.stats, options.pattern))) {
      fail("--stats takes a .csv file other than the pattern, or - for standard output, got '{}'", *options.stats);
    }
    stats_.emplace(stats_file_.emplace(*options.stats)).write("generation,population,decaying\n");
  }
  if (options.plot) {
    if (!has_extension(*options.plot, ".svg")) {
      fail("--plot takes an .svg file, got '{}'", *options.plot);
    }
    plot_file_.emplace(*options.plot);
  }
}

void LifeHistory::note(const life::Life& run) {
  if (options_.stats || options_.plot) {
    const life::Summary summary = run.summary();
    living_.add(run.generation(), summary.population);
    decaying_.add(run.generation(), summary.decaying);
    if (stats_) {
      stats_->write(fmt::format("{},{},{}\n", run.generation(), summary.population, summary.decaying));
    }
  }
  if (options_.record && (!last_recorded_ || run.generation() - *last_recorded_ >= record_every_)) {
    record(run);
  }
}

void LifeHistory::record(const life::Life& run) {
  const std::string path = options_.record.value_or("");
  const life::World world = run.world();
  last_recorded_ = run.generation();
  if (!team().is_root()) {
    return;
  }
  if (recorder_) {
    recorder_->add(world);
  } else if (is_same_file(options_.record, options_.pattern)) {
    const life::Recording so_far(path);
    if (so_far.rule() != run.rule() || so_far.space() != run.space() ||
        so_far.frame(so_far.size() - 1).generation != run.generation()) {
      fail("'{}' can only go on from its last frame, with its own rule and space; record to another file", path);
    }
    recorder_ = life::Recorder::resume(path);
  } else {
    recorder_.emplace(path, world);
  }
}

std::uint64_t LifeHistory::gap(const life::Life& run) const {
  if (options_.stats || options_.plot) {
    return 1;
  }
  return last_recorded_ ? record_every_ - (run.generation() - *last_recorded_)
                        : std::numeric_limits<std::uint64_t>::max();
}

void LifeHistory::finish(const life::Life& run) {
  if (stats_ && stats_file_) {
    stats_->flush();
    stats_file_->commit();
  }
  if (plot_file_) {
    const bool is_unbounded = run.space().boundary == life::Boundary::unbounded;
    io::LineChart chart{.title = "Population under " + run.rule().to_string(),
                        .subtitle = is_unbounded ? "unbounded"
                                                 : fmt::format("{}, {}", life::size_text(run.space().size),
                                                               to_string(run.space().boundary)),
                        .x_name = "generation",
                        .y_name = "cells",
                        .series = {living_.series("alive")}};
    if (run.rule().states() > 2) {
      chart.series.push_back(decaying_.series("decaying"));
    }
    plot_file_->write(io::to_svg({chart}));
    plot_file_->commit();
  }
  if (options_.record && last_recorded_ != run.generation()) {
    record(run);
  }
  if (recorder_) {
    recorder_->finish();
  }
}

}  // namespace warpdice::cli
