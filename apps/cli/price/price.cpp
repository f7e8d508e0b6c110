// `warpdice price`.
#include <algorithm>
#include <cstdio>

#include "cli/common/device_choice.hpp"
#include "cli/common/files/file_names.hpp"
#include "cli/common/files/result_files.hpp"
#include "cli/common/progress.hpp"
#include "cli/common/ranks/ranks.hpp"
#include "cli/plan/planning.hpp"
#include "cli/price/book_report.hpp"
#include "cli/price/effort.hpp"
#include "cli/price/options.hpp"
#include "cli/price/reports.hpp"
#include "cli/price/sources.hpp"
#include "io/input.hpp"
#include "io/npy.hpp"
#include "io/numbers.hpp"
#include "pricing/checks.hpp"
#include "pricing/formats/finpar.hpp"
#include "pricing/market/validation.hpp"
#include "pricing/methods.hpp"
#include "pricing/pde/smile.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

using pricing::Precision;
namespace finpar = pricing::finpar;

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
                                       {"--steps", options.steps.has_value()},
                                       {"--method", options.method && !has_plot},
                                       {"--market", options.market.has_value()},
                                       {"--first-order", options.first_order},
                                       {"--greeks", options.greeks}}) {
    if (is_given) {
      fail("{} does not go with {}", flag, has_plot ? "the PDE" : "FinPar's files");
    }
  }
}

io::SamplingKeys changes_from(const PriceOptions& options) {
  const auto count_until = [](const std::string& typed, std::string_view flag, std::uint64_t most) {
    const std::uint64_t count = io::parse_unsigned(typed, flag);
    pricing::check_count(flag, count, 1, most);
    return static_cast<std::uint32_t>(count);
  };
  io::SamplingKeys changes{.seed = options.run.seed, .stream = options.run.stream};
  if (options.paths) {
    changes.paths = io::parse_unsigned(*options.paths, "--paths");
  }
  if (options.tolerance) {
    changes.tolerance = io::parse_real(*options.tolerance, "--tolerance");
  }
  if (options.replicas) {
    changes.replicas = count_until(*options.replicas, "--replicas", pricing::kMaxReplicas);
  }
  if (options.steps) {
    changes.steps = count_until(*options.steps, "--steps", pricing::kMaxDates);
  }
  if (options.points) {
    changes.points = io::choice_named<pricing::Points>(*options.points, io::kPoints, "--points");
  }
  if (options.method) {
    changes.method = io::choice_named<pricing::Method>(*options.method, io::kMethods, "--method");
  }
  if (options.greeks || options.first_order) {
    changes.greeks = options.first_order ? io::Greeks::first_order : io::Greeks::all;
  }
  return changes;
}

/// Empty if no row is such. Otherwise it counts them, and gives the reason of the first.
template <class Reason>
std::string remark_on(const io::PricedBook& book, std::string_view what, const Reason& reason_of) {
  const auto is_such = [&](const io::BookRow& row) { return !reason_of(row.outcome).empty(); };
  const auto first = std::ranges::find_if(book.rows, is_such);
  return first == book.rows.end() ? ""
                                  : fmt::format("trades with {}: {} of {}. The first is '{}': {}", what,
                                                std::ranges::count_if(book.rows, is_such), book.rows.size(),
                                                io::excerpt(first->id), reason_of(first->outcome));
}

class Pricing {
 public:
  Pricing(const PriceOptions& options, const PriceSources& sources)
      : options_(options), sources_(sources), precision_(precision_named(options.dtype)) {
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
    io::choice_named<bool>(options_.method.value_or("pde"), "auto|automatic,pde", "for this job, --method");
    const Price price = [&](pricing::Workspace& workspace) {
      return quotes_of(job, smile_of(workspace, job.model, job.strikes, job.right, job.grid));
    };
    if (job.grid && job.model.maturity > 0) {
      on_mesh(pricing::mesh_of(job.model, *job.grid), price);
    } else {
      keep_ranks(1);
      work({}, price);
    }
  }

  void run(finpar::OptionPricing input) {
    refuse_sampling(options_, true, false);
    input.paths = options_.paths ? io::parse_unsigned(*options_.paths, "--paths") : input.paths;
    const std::uint64_t paths = input.paths * input.models;
    work({static_cast<double>(paths) * static_cast<double>(input.dates * input.assets), paths, "paths"},
         [&](pricing::Workspace& workspace) { return quotes_of(price(workspace, input)); });
  }

  void run(io::JobKeys& keys) {
    const io::SamplingKeys changes = changes_from(options_);
    keys.sampling.change(changes);
    const Seed drawn = draw_seed();
    pricing::Trade trade = keys.trade(drawn);
    if (options_.files.plot) {
      if (changes.method == pricing::Method::closed_form || changes.method == pricing::Method::pde) {
        fail("--plot draws the convergence of Monte Carlo, so it does not go with another --method");
      }
      trade.sampling.method = pricing::Method::monte_carlo;
      trade.sampling.convergence = true;
    }
    drawn_seed_ = keys.sampling.seed ? std::nullopt : std::optional(drawn);
    work(effort_of(trade), [&](pricing::Workspace& workspace) {
      return quotes_of(trade.sampling,
                       price_job(workspace, checked_job(trade.market, trade.dates, trade.contract, trade.sampling)));
    });
  }

  void run(const io::Book& book) {
    if (options_.files.plot) {
      fail("--plot does not go with a book");
    }
    const io::SamplingKeys changes = changes_from(options_);
    const Seed drawn = draw_seed();
    std::optional<pricing::Workspace> workspace;
    const io::PricedBook priced = [&] {
      Progress progress(!options_.run.verbose, std::nullopt, "paths or steps");
      return price_in_batches(*book.trades, book.shared, changes, drawn, [&](std::span<const pricing::Trade> batch) {
        if (!workspace) {
          const auto trades = static_cast<double>(std::max(book.trades->rough_size(), batch.size()));
          connect(workspace.emplace(device_for(mean_effort(batch) * trades), precision_), progress);
        }
        return price_book(*workspace, batch);
      });
    }();
    keep_ranks(1);
    if (priced.uses_drawn_seed) {
      say(fmt::format("seed {} (give it as --seed to get these prices again)", drawn.value));
    }
    write(priced, changes.seed.value_or(book.shared.sampling.seed.value_or(drawn.value)),
          workspace ? *workspace : workspace.emplace(Device::cpu(), precision_));
  }

 private:
  using Price = std::function<Quotes(pricing::Workspace&)>;

  void on_mesh(const pricing::Mesh& mesh, const Price& price) {
    // One solve gives all strikes, so there is nothing to share.
    keep_ranks(1);
    work({4.0 * mesh.columns * mesh.rows * mesh.steps, mesh.steps}, price);
  }

  [[nodiscard]] Device device_for(double normals) const {
    return device_of(options_.run, {.repays_gpu = normals >= kWorthAGpu, .runs_on_opencl = false});
  }

  static void connect(pricing::Workspace& workspace, Progress& progress) {
    workspace.team = &team();
    workspace.on_progress = [&progress](std::uint64_t done) {
      check_other_ranks();
      progress.advance(done);
    };
  }

  void work(const Effort& effort, const Price& price) {
    sources_.check_output(options_.files.output.value_or("-"));
    pricing::Workspace workspace(device_for(effort.normals), precision_);
    const Quotes quotes = [&] {
      Progress progress(!options_.run.verbose, effort.paths, effort.unit);
      connect(workspace, progress);
      return price(workspace);
    }();
    keep_ranks(1);
    if (drawn_seed_ && quotes.has_paths) {
      say(fmt::format("seed {} (give it as --seed to get this price again)", drawn_seed_->value));
    }
    std::for_each(quotes.warnings.begin(), quotes.warnings.end() - (quotes.meets_tolerance ? 0 : 1), say);
    write(quotes, workspace);
  }

  void add_settings(Record& summary, const pricing::Workspace& workspace) const {
    summary.push_back({"dtype", std::string(precision_ == Precision::f32 ? "f32" : "f64")});
    if (options_.explains && workspace.last_plan) {
      std::fputs(text_of(*workspace.last_plan).c_str(), stderr);
      summary.push_back({"memory", sizes_of(*workspace.last_plan)});
    }
  }

  void write(const Quotes& quotes, const pricing::Workspace& workspace) {
    Record summary{{"prices", quotes.prices}};
    summary.insert(summary.end(), quotes.details.begin(), quotes.details.end());
    summary.push_back({"warnings", quotes.warnings});
    add_settings(summary, workspace);
    if (files_->wants_plot()) {
      files_->plot(io::to_svg(quotes.charts));
    }
    files_->write([&] { return is_binary() ? binary_form(quotes.prices) : quotes.table; }, summary,
                  [] { return Record(); }, workspace.device);
    if (!quotes.meets_tolerance) {
      const char* const advice =
          precision_ == Precision::f32 ? "; raise --paths or use --dtype f64" : "; raise --paths";
      fail<Error>("{}{}", quotes.warnings.back(), quotes.has_paths ? advice : "");
    }
  }

  void write(const io::PricedBook& book, std::uint64_t seed, const pricing::Workspace& workspace) {
    sources_.check_output(options_.files.output.value_or("-"));
    const auto warning_of = [](const pricing::Outcome& outcome, bool only_if_missed) {
      const auto& found = outcome.valuation;
      const bool has_one = found && !found->warnings.empty() && !(only_if_missed && found->meets_tolerance);
      return has_one ? std::string_view(found->warnings.back()) : "";
    };
    std::vector<std::string> remarks{
        remark_on(book, "a warning", [&](const pricing::Outcome& outcome) { return warning_of(outcome, false); }),
        remark_on(book, "no price", [](const pricing::Outcome& outcome) { return std::string_view(outcome.failure); })};
    const std::string missed = remark_on(book, "a missed tolerance",
                                         [&](const pricing::Outcome& outcome) { return warning_of(outcome, true); });
    std::erase(remarks, "");
    Record summary{{"count", std::uint64_t{book.rows.size()}},
                   {"failed", std::uint64_t{book.failures}},
                   {"warnings", remarks},
                   {"seed", seed}};
    add_settings(summary, workspace);
    files_->write_text(
        files_->wants_json() ? book_json(book, summary) : (is_binary() ? binary_form(prices_of(book)) : book_csv(book)),
        summary, workspace.device);
    std::for_each(remarks.begin(), remarks.end() - (book.failures > 0 ? 1 : 0), say);
    if (book.failures > 0 || !missed.empty()) {
      fail<Error>("{}", book.failures > 0 ? remarks.back() : missed);
    }
  }

  [[nodiscard]] bool writes(std::string_view extension) const {
    return has_extension(options_.files.output.value_or("-"), extension);
  }

  [[nodiscard]] bool is_binary() const { return writes(".npy") || writes(".bin"); }

  [[nodiscard]] std::string binary_form(const std::vector<double>& prices) const {
    const std::string bytes(reinterpret_cast<const char*>(prices.data()), prices.size() * sizeof(double));
    return writes(".npy") ? io::npy_header(DType::f64, std::array{std::uint64_t{prices.size()}}) + bytes : bytes;
  }

  const PriceOptions& options_;
  const PriceSources& sources_;
  Precision precision_;
  std::optional<Seed> drawn_seed_;
  /// Only the root has them.
  std::unique_ptr<ResultFiles> files_;
};

}  // namespace

void run_price(const PriceOptions& options) {
  if (options.format != "json" && options.format != "finpar-option" && options.format != "finpar-locvol") {
    fail("--format must be json, finpar-option or finpar-locvol, got '{}'", io::excerpt(options.format));
  }
  PriceSources sources;
  Pricing pricing(options, sources);
  const std::string& path = options.files.file;
  if (options.format == "finpar-option") {
    pricing.run(sources.parse(path, [](const io::PricingSource& file) { return io::parse_option_pricing(file.text); }));
  } else if (options.format == "finpar-locvol") {
    pricing.run(sources.parse(path, [](const io::PricingSource& file) { return io::parse_locvol_calib(file.text); }));
  } else {
    std::optional<io::JobKeys> market;
    if (options.market) {
      market = sources.parse(*options.market, [](const io::PricingSource& file) { return io::parse_job_keys(file); });
    }
    io::PricingInput input =
        sources.parse(path, [&](const io::PricingSource& file) { return io::parse_pricing_input(file, market); });
    std::visit([&](auto& job) { pricing.run(job); }, input);
  }
}

}  // namespace warpdice::cli
