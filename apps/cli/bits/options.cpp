#include "cli/bits/options.hpp"

#include <fmt/format.h>

#include "cli/engines/options.hpp"

namespace warpdice::cli {

void add_bits(Command& app) {
  Command command = app.subcommand("bits", "Write an engine's raw little-endian 32-bit words");
  auto& options = command.keep<BitsOptions>();
  command.option(
      "--engine", "NAME", [&options](const std::string& name) { options.engine = &engines::engine_named(name); },
      "One of those below (default philox)");
  command.count("-n,--count", "WORDS", options.run.count, "How many words. Without it, there is no end");
  command.input_file("--state", "FILE", options.state, "Start from raw little-endian state words, or a saved state");
  command.output_file("--save-state", "FILE", options.save_state, "Save the state after the last word")
      .may_update("--state");
  const auto set_skip = [&options](const std::string& text) {
    const bool is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    options.skip = is_hexadecimal ? Distance(io::parse_unsigned(text, "--skip")) : Distance::parse(text);
    options.skip_text = text;
  };
  command.option("--skip", "STEPS", set_skip,
                 "Skip ahead: decimal of any size, or 2^K. A warp engine's step is 32 words");
  command.count("--lane", "L", options.lane, "One lane of a warp engine, in place of lanes 0 to 31 in turn");
  add_run_options(command, options.run);
  command.footer(fmt::format("Engines:\n{}\nExample:\n  warpdice bits --engine mwc --seed 1 | dieharder -a -g 200",
                             engine_help()));
  command.on_run([&options] { run_bits(options); });
}

}  // namespace warpdice::cli
