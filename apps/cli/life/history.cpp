#include "cli/life/history.hpp"

#include <limits>

#include "cli/common/ranks/ranks.hpp"
#include "life/geometry.hpp"

namespace warpdice::cli {

void ThinnedSeries::Stretch::join(const Stretch& later) {
  lowest = later.lowest.second < lowest.second ? later.lowest : lowest;
  highest = later.highest.second >= highest.second ? later.highest : highest;
}

void ThinnedSeries::add(std::uint64_t generation, std::uint64_t count) {
  constexpr std::size_t kMaxStretches = 1024;
  const Point point(generation, count);
  if (points_++ % points_in_stretch_ != 0) {
    stretches_.back().join({point, point});
    return;
  }
  if (stretches_.size() == kMaxStretches) {
    for (std::size_t k = 0; k < kMaxStretches / 2; ++k) {
      stretches_[k] = stretches_[2 * k];
      stretches_[k].join(stretches_[2 * k + 1]);
    }
    stretches_.resize(kMaxStretches / 2);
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

LifeHistory::LifeHistory(const LifeOptions& options) : options_(options) {
  if (options.stats && team().is_root()) {
    stats_.emplace(stats_file_.emplace(*options.stats)).write("generation,population,decaying\n");
  }
  if (options.plot && team().is_root()) {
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
  if (options_.record && (!last_recorded_ || run.generation() - *last_recorded_ >= options_.record_every)) {
    record(run);
  }
}

void LifeHistory::record(const life::Life& run) {
  const life::World world = run.world();
  last_recorded_ = run.generation();
  if (!team().is_root()) {
    return;
  }
  if (recorder_) {
    recorder_->add(world);
  } else {
    using IfExists = life::Recorder::IfExists;
    recorder_.emplace(options_.record.value_or(""), world, options_.force ? IfExists::replace : IfExists::refuse);
  }
}

std::uint64_t LifeHistory::gap(const life::Life& run) const {
  if (options_.stats || options_.plot) {
    return 1;
  }
  return last_recorded_ ? options_.record_every - (run.generation() - *last_recorded_)
                        : std::numeric_limits<std::uint64_t>::max();
}

void LifeHistory::save_counts(const life::Life& run) {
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
}

void LifeHistory::finish_recording(const life::Life& run) {
  if (options_.record && last_recorded_ != run.generation()) {
    record(run);
  }
  if (recorder_) {
    recorder_->finish();
  }
}

}  // namespace warpdice::cli
