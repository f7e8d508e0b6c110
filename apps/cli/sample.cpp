#include <fmt/core.h>
#include <strings.h>

#include <algorithm>
#include <filesystem>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "commands.hpp"
#include "distributions.hpp"
#include "io/histogram_svg.hpp"
#include "io/numbers.hpp"
#include "random/parameters.hpp"
#include "run.hpp"
#include "runtime/fail.hpp"
#include "statistics/fit.hpp"
#include "statistics/histogram.hpp"

namespace warpdice::cli {
namespace {

/// Gives draw j of a run the j-th element of each list, going round and round.
template <class Real>
class ParameterCycle {
 public:
  /// Checks every set of parameters that `count` draws will use.
  ParameterCycle(const Choice& choice, std::uint64_t count) : choice_(choice) {
    for (const Argument& argument : choice.arguments()) {
      const std::size_t length = argument.values.size();
      if (length > 1 && period_ > 1 && length != period_) {
        fail("lists must be equally long, got {} values and {} in --{}", period_, length, argument.name);
      }
      if (count % length != 0) {
        fail("-n must be a multiple of the {} values in --{}, got {}", length, argument.name, count);
      }
      period_ = std::max(period_, length);
    }
    for (std::size_t place = 0; place < period_; ++place) {
      check_place(place);
    }
  }

  [[nodiscard]] bool has_lists() const { return period_ > 1; }

  /// Lays out each list, so that any piece of up to `piece` draws finds its parameters in a row.
  void prepare(const Device& device, std::size_t piece) {
    for (const Argument& argument : choice_.arguments()) {
      std::vector<Real> row(argument.values.size() > 1 ? piece + period_ : 0);
      for (std::size_t k = 0; k < row.size(); ++k) {
        row[k] = random::rounded<Real>(argument.values[k % period_]);
      }
      rows_.emplace_back(device, Span<const Real>(row));
    }
  }

  RealDistribution next(std::size_t count) {
    const std::size_t place = std::exchange(place_, (place_ + count) % period_);
    return choice_.distribution([&](std::size_t k) {
      return rows_[k].size() == 0 ? Parameter(value_of(k, 0)) : Parameter(rows_[k].span().subspan(place, count));
    });
  }

 private:
  [[nodiscard]] double value_of(std::size_t argument, std::size_t place) const {
    const std::vector<double>& values = choice_.arguments()[argument].values;
    return values[place % values.size()];
  }

  void check_place(std::size_t place) const {
    try {
      random::checked_request(Span<Real>(Device::cpu(), nullptr, 0),
                              choice_.distribution([&](std::size_t k) { return value_of(k, place); }));
    } catch (const InvalidArgument& error) {
      if (!has_lists()) {
        throw;
      }
      fail("{} (item {} of the list)", error.what(), place + 1);
    }
  }

  const Choice& choice_;
  std::size_t period_ = 1;
  std::size_t place_ = 0;
  std::vector<Buffer<Real>> rows_;
};

AlgorithmVersion version_of(const SampleOptions& options) {
  const std::uint64_t version = io::parse_unsigned(options.algorithm_version, "--algorithm-version");
  if (version != AlgorithmVersion{}.value) {
    fail("--algorithm-version must be 1 in this release, got {}", version);
  }
  return {};
}

Record describe(const SampleOptions& options, const Choice& choice, const Generator& generator) {
  Record parameters;
  for (const Argument& argument : choice.arguments()) {
    parameters.push_back(argument.values.size() == 1 ? Field{argument.name, argument.values.front()}
                                                     : Field{argument.name, argument.values});
  }
  return {{"distribution", options.distribution},
          {"parameters", parameters},
          {"dtype", options.dtype},
          {"algorithm_version", std::uint64_t{generator.algorithm_version().value}}};
}

/// What --check and --plot gather while the values go by.
template <class Real>
class Inspection {
 public:
  Inspection(const SampleOptions& options, const Choice& choice, const Run& run)
      : title_(choice.title()),
        subtitle_(
            fmt::format("{} {} values, seed {}", run.layout().count.value_or(0), options.dtype, run.seed().value)) {
    const std::uint64_t count = run.layout().count.value_or(0);
    if (options.check) {
      fit_.emplace(choice.law(run.layout().dtype), count);
    }
    if (options.plot) {
      if (strcasecmp(std::filesystem::path(*options.plot).extension().c_str(), ".svg") != 0) {
        fail("--plot must end in .svg, got '{}'", *options.plot);
      }
      histogram_.emplace(choice.law(run.layout().dtype), count);
      picture_.emplace(*options.plot);
    }
  }

  void add(std::span<const Real> values) {
    if (fit_) {
      fit_->add(values);
    }
    if (histogram_) {
      histogram_->add(values);
    }
  }

  void finish(Run& run) {
    constexpr std::size_t kCurvePoints = 680;
    if (picture_ && histogram_) {
      picture_->write(io::to_svg({.title = title_,
                                  .subtitle = subtitle_,
                                  .low = histogram_->low(),
                                  .high = histogram_->high(),
                                  .bars = histogram_->bin_densities(),
                                  .curve = histogram_->exact_densities(kCurvePoints)}));
      picture_->commit();
    }
    if (!fit_) {
      run.finish({}, "");
      return;
    }
    const statistics::FitReport report = fit_->report();
    run.finish({{"check", to_record(report)}}, fmt::format("{}: {}\n{}", title_, subtitle_, to_text(report)));
  }

 private:
  std::string title_;
  std::string subtitle_;
  std::optional<statistics::Fit<Real>> fit_;
  std::optional<statistics::Histogram> histogram_;
  std::optional<io::Output> picture_;
};

template <class Real>
void sample_as(const SampleOptions& options, const Choice& choice, io::Dtype dtype) {
  const bool inspects = options.check || options.plot;
  const std::uint64_t count = io::parse_unsigned(options.run.count.value_or(""), "-n");
  ParameterCycle<Real> parameters(choice, count);
  if (inspects && parameters.has_lists()) {
    fail("--check and --plot compare with one distribution, so no parameter may be a list");
  }
  const AlgorithmVersion version = version_of(options);
  Run run(options.run, {.dtype = dtype, .plain_format = io::Format::csv, .prints_values = !inspects});
  if (count > std::numeric_limits<std::uint64_t>::max() - run.offset()) {
    fail("--offset plus -n must be below 2^64, got {} and {}; go on in another --stream", run.offset(), count);
  }

  Generator generator(run.seed(), run.stream(), run.offset(), version);
  Inspection<Real> inspection(options, choice, run);
  parameters.prepare(run.device(), piece_size(run.device(), sizeof(Real), count));
  run.write_values(
      describe(options, choice, generator),
      [&](const Device& where, void* out, std::size_t size) {
        generator.fill(Span(where, static_cast<Real*>(out), size), parameters.next(size));
      },
      [&](const void* values, std::size_t size) { inspection.add({static_cast<const Real*>(values), size}); });
  inspection.finish(run);
}

}  // namespace

void run_sample(const SampleOptions& options) {
  const Choice choice(options.distribution, options.parameters);
  if (options.dtype == "f32" || options.dtype == "float32") {
    sample_as<float>(options, choice, io::Dtype::f32);
  } else if (options.dtype == "f64" || options.dtype == "float64") {
    sample_as<double>(options, choice, io::Dtype::f64);
  } else {
    fail("--dtype must be f32 or f64, got '{}'", options.dtype);
  }
}

}  // namespace warpdice::cli
