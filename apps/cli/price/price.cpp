// `warpdice price`.
#include <algorithm>
#include <cstdio>

#include "cli/common/device_choice.hpp"
#include "cli/common/files/file_names.hpp"
#include "cli/common/files/result_files.hpp"
#include "cli/common/progress.hpp"
#include "cli/common/ranks/ranks.hpp"
#include "cli/plan/planning.hpp"
#include "cli/price/options.hpp"
#include "cli/price/reports.hpp"
#include "io/input.hpp"
#include "io/npy.hpp"
#include "io/numbers.hpp"
#include "io/parse_file.hpp"
#include "pricing/checks.hpp"
#include "pricing/formats/finpar.hpp"
#include "pricing/methods.hpp"
#include "pricing/pde/smile.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

using pricing::Precision;
namespace finpar = pricing::finpar;

/// Starting a GPU takes about as long as a few cores need for this many normals, or steps of a cell.
constexpr double kWorthAGpu = 5e8;

Precision precision_named(std::string_view name) {
  const std::optional<DType> dtype = dtype_named(name);
  if (dtype != DType::f32 && dtype != DType::f64) {
    fail("--dtype must be f32 or f64, got '{}'", io::excerpt(name));
  }
  return dtype == DType::f32 ? Precision::f32 : Precision::f64;
}

/// Nothing that was asked for is dropped in silence.
void refuse_sampling(const PriceOptions& options, bool has_paths, bool has_plot) {
  for (const auto& [flag, is_given] : {std::pair{"--paths", options.paths && !has_paths},
                                       {"--plot", options.files.plot && !has_plot},
                                       {"--tolerance", options.tolerance.has_value()},
                                       {"--replicas", options.replicas.has_value()},
                                       {"--points", options.points.has_value()},
                                       {"--greeks", options.greeks}}) {
    if (is_given) {
      fail("{} does not go with {}", flag, has_plot ? "the PDE" : "FinPar's files");
    }
  }
}

io::SamplingChanges changes_from(const PriceOptions& options) {
  const auto count = [](const std::optional<std::string>& typed, std::string_view flag) {
    return typed ? std::optional(io::parse_unsigned(*typed, flag)) : std::nullopt;
  };
  io::SamplingChanges changes{
      .paths = count(options.paths, "--paths"), .seed = options.run.seed, .stream = options.run.stream};
  if (options.tolerance) {
    changes.tolerance = io::parse_real(*options.tolerance, "--tolerance");
  }
  if (const auto replicas = count(options.replicas, "--replicas")) {
    pricing::check_count("--replicas", *replicas, 1, pricing::kMaxReplicas);
    changes.replicas = static_cast<std::uint32_t>(*replicas);
  }
  if (options.points) {
    changes.points = io::points_named(*options.points, "--points");
  }
  return changes;
}

/// The root reads the file, which other machines may not have.
template <class Parse>
auto parse_on_each_rank(const std::string& path, const Parse& parse) {
  if (!team().is_root()) {
    return parse(team().broadcast(""));
  }
  return io::parse_text_file(path, [&](std::string_view text) {
    auto job = parse(text);
    team().broadcast(std::string(text));
    return job;
  });
}

class Pricing {
 public:
  explicit Pricing(const PriceOptions& options) : options_(options), precision_(precision_named(options.dtype)) {
    if (team().is_root()) {
      files_ =
          std::make_unique<ResultFiles>(options.files, std::initializer_list<std::string_view>{".csv", ".npy", ".bin"});
    }
  }

  void run(const finpar::LocVolCalib& input) {
    refuse_sampling(options_, false, false);
    const pricing::Mesh mesh = pricing::finpar_mesh(input.model, input.grid);
    on_mesh(mesh, [&](pricing::Workspace& workspace) { return quotes_of(price(workspace, input)); });
  }

  void run(const io::GridJob& job) {
    refuse_sampling(options_, false, true);
    const Price price = [&](pricing::Workspace& workspace) {
      return quotes_of(job, smile_of(workspace, job.model, job.strikes, job.right, job.grid));
    };
    if (job.grid && job.model.maturity > 0) {
      on_mesh(pricing::mesh_of(job.model, *job.grid), price);
    } else {
      keep_ranks(1);
      work(0, std::nullopt, "steps", price);
    }
  }

  void run(finpar::OptionPricing input) {
    refuse_sampling(options_, true, false);
    input.paths = options_.paths ? io::parse_unsigned(*options_.paths, "--paths") : input.paths;
    const std::uint64_t paths = input.paths * input.models;
    work(static_cast<double>(paths) * static_cast<double>(input.dates * input.assets), paths, "paths",
         [&](pricing::Workspace& workspace) { return quotes_of(price(workspace, input)); });
  }

  void run(io::PathJob job) {
    io::change_sampling(job, changes_from(options_));
    job.sampling.seed = job.has_seed ? job.sampling.seed : draw_seed();
    job.sampling.greeks = options_.greeks;
    job.sampling.convergence = options_.files.plot.has_value();
    const std::size_t assets = job.market.spots.size();
    const std::uint64_t paths = max_paths(job.sampling) * (options_.greeks ? 1 + 4 * assets : 1);
    // Greeks take as many prices as their accuracy needs.
    const bool has_total = !job.sampling.tolerance && !options_.greeks;
    if (!job.has_seed) {
      seed_note_ = fmt::format("seed {} (give it as --seed to get this price again)", job.sampling.seed.value);
    }
    work(static_cast<double>(paths) * static_cast<double>(job.dates.size() * assets),
         has_total ? std::optional(paths) : std::nullopt, "paths", [&](pricing::Workspace& workspace) {
           return quotes_of(job, price_job(workspace, checked_job(job.market, job.dates, job.contract, job.sampling)));
         });
  }

 private:
  using Price = std::function<Quotes(pricing::Workspace&)>;

  void on_mesh(const pricing::Mesh& mesh, const Price& price) {
    // One solve gives all strikes, so there is nothing to share.
    keep_ranks(1);
    work(4.0 * mesh.columns * mesh.rows * mesh.steps, mesh.steps, "steps", price);
  }

  void work(double effort, std::optional<std::uint64_t> total, const char* unit, const Price& price) {
    pricing::Workspace workspace(device_of(options_.run, {.repays_gpu = effort >= kWorthAGpu, .runs_on_opencl = false}),
                                 precision_);
    const Quotes quotes = [&] {
      Progress progress(!options_.run.verbose, total, unit);
      workspace.team = &team();
      workspace.on_progress = [&](std::uint64_t done) {
        check_other_ranks();
        progress.advance(done);
      };
      return price(workspace);
    }();
    keep_ranks(1);
    if (!seed_note_.empty()) {
      say(seed_note_);
    }
    std::for_each(quotes.warnings.begin(), quotes.warnings.end() - (quotes.meets_tolerance ? 0 : 1), say);
    write(quotes, workspace);
  }

  void write(const Quotes& quotes, const pricing::Workspace& workspace) {
    Record summary{{"prices", quotes.prices}};
    summary.insert(summary.end(), quotes.details.begin(), quotes.details.end());
    summary.push_back({"warnings", quotes.warnings});
    summary.push_back({"dtype", std::string(precision_ == Precision::f32 ? "f32" : "f64")});
    if (options_.explains && workspace.last_plan) {
      std::fputs(text_of(*workspace.last_plan).c_str(), stderr);
      summary.push_back({"memory", sizes_of(*workspace.last_plan)});
    }
    if (files_->wants_plot()) {
      files_->plot(io::to_svg(quotes.charts));
    }
    files_->write([&] { return plain_form(quotes); }, summary, [] { return Record(); }, workspace.device);
    if (!quotes.meets_tolerance) {
      fail<Error>("{}; raise --paths{}", quotes.warnings.back(),
                  precision_ == Precision::f32 ? " or use --dtype f64" : "");
    }
  }

  [[nodiscard]] std::string plain_form(const Quotes& quotes) const {
    const std::string path = options_.files.output.value_or("-");
    const std::string bytes(reinterpret_cast<const char*>(quotes.prices.data()), quotes.prices.size() * sizeof(double));
    if (has_extension(path, ".npy")) {
      return io::npy_header(DType::f64, std::array{std::uint64_t{quotes.prices.size()}}) + bytes;
    }
    return has_extension(path, ".bin") ? bytes : quotes.table;
  }

  const PriceOptions& options_;
  Precision precision_;
  std::string seed_note_;
  /// Only the root has them.
  std::unique_ptr<ResultFiles> files_;
};

}  // namespace

void run_price(const PriceOptions& options) {
  if (options.format != "json" && options.format != "finpar-option" && options.format != "finpar-locvol") {
    fail("--format must be json, finpar-option or finpar-locvol, got '{}'", io::excerpt(options.format));
  }
  Pricing pricing(options);
  const std::string& path = options.files.file;
  if (options.format == "finpar-option") {
    pricing.run(parse_on_each_rank(path, io::parse_option_pricing));
  } else if (options.format == "finpar-locvol") {
    pricing.run(parse_on_each_rank(path, io::parse_locvol_calib));
  } else {
    std::visit([&](const auto& job) { pricing.run(job); }, parse_on_each_rank(path, io::parse_pricing_job));
  }
}

}  // namespace warpdice::cli
