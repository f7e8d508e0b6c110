#include "cli/strings/options.hpp"

namespace warpdice::cli {

void add_strings(Command& app) {
  Command command = app.subcommand("strings", "Write random strings, one a line");
  auto& options = command.keep<StringsOptions>();
  command.text("-n,--count", "N", options.run.count, "How many strings, such as 1000 or 1e7").required();
  command.text("--length", "L", options.length, "In characters, or a range such as 8-16").required();
  const auto add_part = [&](const std::string& name, const std::string& placeholder, const std::string& help) {
    const auto keep = [&options, name](const std::string& typed) { options.alphabet.emplace_back(name, typed); };
    command.option("--" + name, placeholder, keep, help)
        .repeats_in_order()
        .group("The alphabet (default ! to ~; give several to join them)");
  };
  add_part("alphabet", "CHARS", "These characters, in UTF-8. A preset's name means that preset");
  add_part("range", "A-B", "Characters A to B, such as a-z, or code points, such as 33-126 or U+4E00-U+9FFF");
  add_part("preset", "NAME", "alnum, hex, digits, base58 or printable");
  command.text("--engine", "NAME", options.engine, "philox (default), or park-miller, which is weak");
  add_run_options(command, options.run);
  command.remove("--cols");
  command.describe("--seed", "Any 64-bit number. Seeded strings are predictable");
  command.describe("--output", "A .csv, .npy, .bin or .json file; any other has one string a line");
  command.describe("--format", "txt, csv, npy, bin or json, whatever the output is called");
  command.footer(
      "Without --seed, strings come from the operating system's secure source, and are fit for passwords.\n"
      "With --seed they are predictable: use those for test data only.\n\n"
      "Example:\n  warpdice strings -n 5 --length 20 --preset base58");
  command.on_run([&options] { run_strings(options); });
}

}  // namespace warpdice::cli
