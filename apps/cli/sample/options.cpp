#include "cli/sample/options.hpp"

#include <fmt/format.h>

#include "cli/sample/distributions.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

AlgorithmVersion parse_version(std::string_view text, std::string_view name) {
  if (const std::uint64_t version = io::parse_unsigned(text, name); version != AlgorithmVersion{}.value) {
    fail("{} must be 1 in this release, got {}", name, version);
  }
  return {};
}

}  // namespace

void add_sample(Command& app) {
  Command command = app.subcommand("sample", "Draw values from a distribution");
  auto& options = command.keep<SampleOptions>();
  command.text("distribution", "DIST", options.distribution, "One of those below").required();
  command.count("-n,--count", "N", options.run.count, "How many draws, such as 1000 or 1e9").required();
  for (const ParameterHelp& parameter : parameter_help()) {
    const std::string name(parameter.name);
    const std::string& meaning = parameter.meaning;
    const auto keep = [&options, name](const std::string& typed) { options.parameters[name] = typed; };
    Option option = parameter.is_flag ? command.flag(
                                            "--" + name, [keep] { keep("1"); }, meaning)
                                      : command.option("--" + name, "V", keep, meaning);
    option.group("Parameters (for a number, a list such as 1,2,3 or 1,2, gives the draws one each, in turn)");
  }
  command.text("--dtype", "T", options.dtype,
               "f64 (default), f32, f16 or bf16; for integers i64 (default), i32, u8 and so on");
  command.count("--component", "K", options.component,
                "The part of a vector that --check and --plot look at (default 0)");
  command.flag("--check", options.check, "Print moments and a goodness-of-fit p-value in place of the values");
  command
      .value("--plot", "F.svg", options.plot, parse_svg_path,
             "Draw the histogram over the exact density in place of the values")
      .role(OptionRole::output_file);
  command.value("--algorithm-version", "V", options.algorithm_version, parse_version,
                "The samplers' version (default 1)");
  add_run_options(command, options.run);
  command.footer(
      fmt::format("Distributions:\n{}\nNumPy's --n works for --trials and --successes.\n\nExample:\n  warpdice sample "
                  "gamma --shape 2 --scale 1.25 -n 1e9 --seed 1 -o gamma.npy",
                  distribution_help()));
  command.on_run([&options] { run_sample(options); });
}

}  // namespace warpdice::cli
