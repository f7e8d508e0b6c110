#include "cli/price/options.hpp"

namespace warpdice::cli {

void add_price(Command& app) {
  Command command =
      app.subcommand("price", "Price an option or a book of trades, by closed forms, PDEs or Monte Carlo");
  auto& options = command.keep<PriceOptions>();
  command.input_file("file", "FILE", options.files.file, "A job as JSON, or a book of trades as CSV or JSON")
      .required();
  command.input_file("--market", "FILE", options.market,
                     "JSON with keys that all trades share, such as curves or a model");
  command.text("--method", "M", options.method, "auto (default), closed-form, pde or monte-carlo");
  command.text("--format", "F", options.format, "Of FILE, if it is FinPar's: finpar-option or finpar-locvol");
  command.text("--dtype", "T", options.dtype, "Of the paths or a given grid: f32 or f64 (default)");
  command.text("-n,--paths", "N", options.paths, "How many paths (default 2^20), or with --tolerance the limit");
  command.text("--tolerance", "E", options.tolerance, "Work until the error of the price is at most E");
  command.text("--steps", "N", options.steps, "The model's time steps (default: as many as the accuracy needs)");
  command.text("--replicas", "R", options.replicas, "Independent estimates, for the standard error (default 32)");
  command.text("--points", "P", options.points, "sobol (default) or pseudo-random");
  command.flag("--greeks", options.greeks, "Add delta, gamma, vega, theta, rho and the other sensitivities");
  command.flag("--first-order", options.first_order, "Add the Greeks without gamma and theta, which is faster");
  command.output_file("--plot", "F.svg", options.files.plot, "Draw Monte Carlo's convergence, or a smile");
  command.flag("--explain", options.explains, "Show the plan of the memory on standard error");
  add_seed_options(command, options.run);
  command.output_file("-o,--output", "FILE", options.files.output,
                      "A .csv or .json file, or the prices alone as .npy or .bin");
  command.flag("--json", options.files.json, "Print JSON");
  add_device_options(command, options.run, "auto (default), cpu or cuda[:N]");
  command.footer("Example:\n  warpdice price examples/pricing/asian.json --greeks --seed 1");
  command.on_run([&options] { run_price(options); });
}

}  // namespace warpdice::cli
