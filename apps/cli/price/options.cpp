#include "cli/price/options.hpp"

namespace warpdice::cli {

void add_price(Command& app) {
  Command command = app.subcommand("price", "Price options, by Monte Carlo or by a local-volatility PDE");
  auto& options = command.keep<PriceOptions>();
  command.input_file("file", "FILE", options.files.file, "The market and the contract, or the PDE's model and strikes")
      .required();
  command.text("--format", "F", options.format, "Of FILE: json (default), finpar-option or finpar-locvol");
  command.text("--dtype", "T", options.dtype, "Of the paths or a given grid: f32 or f64 (default)");
  command.text("-n,--paths", "N", options.paths, "How many paths (default 2^20), or with --tolerance the limit");
  command.text("--tolerance", "E", options.tolerance, "Double the paths until the standard error is at most E");
  command.text("--replicas", "R", options.replicas, "Independent estimates, for the standard error (default 32)");
  command.text("--points", "P", options.points, "sobol (default) or pseudo-random");
  command.flag("--greeks", options.greeks, "Add each asset's delta and vega");
  command.output_file("--plot", "F.svg", options.files.plot, "Draw the convergence, or the PDE's implied volatilities");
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
