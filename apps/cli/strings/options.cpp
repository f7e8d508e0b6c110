#include "cli/strings/options.hpp"

#include <utf8.h>

#include <algorithm>

#include "runtime/choices.hpp"
#include "runtime/fail.hpp"
#include "runtime/messages.hpp"

namespace warpdice::cli {
namespace {

/// One character, or a code point such as 33, 0x21 or U+0021.
char32_t range_end(std::string_view text) {
  if (utf8::is_valid(text) && utf8::distance(text.begin(), text.end()) == 1) {
    return utf8::peek_next(text.begin(), text.end());
  }
  const bool is_unicode = text.starts_with("U+") || text.starts_with("u+");
  try {
    const std::uint64_t code =
        io::parse_unsigned(is_unicode ? "0x" + std::string(text.substr(2)) : std::string(text), "");
    return static_cast<char32_t>(std::min<std::uint64_t>(code, 0x110000));
  } catch (const InvalidArgument&) {
    fail("each end of --range must be one character in UTF-8, or a code point such as 33 or U+0021, got '{}'", text);
  }
}

Alphabet parse_range(std::string_view text) {
  // The first end may itself be a dash.
  const std::size_t dash = text.find('-', 1);
  if (dash == std::string_view::npos) {
    fail("--range must be like a-z, got '{}'", text);
  }
  const char32_t first = range_end(text.substr(0, dash));
  return Alphabet::range(first, range_end(text.substr(dash + 1)));
}

StringsOptions::Lengths parse_lengths(std::string_view text, std::string_view name) {
  const std::size_t dash = text.find('-', 1);
  return {.min = io::parse_unsigned(text.substr(0, dash), name),
          .max = io::parse_unsigned(text.substr(dash == std::string_view::npos ? 0 : dash + 1), name)};
}

StringEngine parse_engine(std::string_view text, std::string_view name) {
  constexpr std::string_view kNames[] = {"philox", "park-miller"};
  return runtime::choice_named<StringEngine>(text, kNames, name);
}

io::Format parse_string_format(std::string_view text, std::string_view name) {
  if (const std::optional<io::Format> format = text == "txt" ? io::Format::lines : io::format_named(text)) {
    return *format;
  }
  fail("{} must be txt, csv, npy, bin or json, got '{}'", name, text);
}

}  // namespace

void add_strings(Command& app) {
  Command command = app.subcommand("strings", "Write random strings, one a line");
  auto& options = command.keep<StringsOptions>();
  command.count("-n,--count", "N", options.run.count, "How many strings, such as 1000 or 1e7").required();
  command.value("--length", "L", options.lengths, parse_lengths, "In characters, or a range such as 8-16").required();
  const auto add_alphabet = [&](const std::string& name, const std::string& placeholder,
                                Alphabet (*parse)(std::string_view), const std::string& help) {
    const auto add = [&options, parse](const std::string& text) { options.alphabets.push_back(parse(text)); };
    command.option(name, placeholder, add, help)
        .repeats_in_order()
        .group("The alphabet (default ! to ~; give several to join them)");
  };
  add_alphabet(
      "--alphabet", "CHARS", [](std::string_view text) { return Alphabet(text); },
      "These characters, in UTF-8. A preset's name means that preset");
  add_alphabet("--range", "A-B", parse_range,
               "Characters A to B, such as a-z, or code points, such as 33-126 or U+4E00-U+9FFF");
  add_alphabet("--preset", "NAME", Alphabet::preset,
               "alnum, base32, base58, base64, base64url, digits, hex, letters, lower, printable or upper");
  command.value("--engine", "NAME", options.engine, parse_engine, "philox (default), or park-miller, which is weak");
  add_run_options(command, options.run);
  command.remove("--cols");
  command.remove("--format");
  command.value("--format", "F", options.run.format, parse_string_format,
                "txt, csv, npy, bin or json, whatever the output is called");
  command.flag("--allow-formulas", options.allows_formulas, "Write CSV although strings may start with = + - or @");
  command.describe("--seed", "Any 64-bit number. Seeded strings are predictable");
  command.describe("--output", "A .csv, .npy, .bin or .json file; any other has one string a line");
  command.footer(
      "Without --seed, strings come from the operating system's secure source, and are fit for passwords.\n"
      "With --seed they are predictable: use those for test data only.\n\n"
      "Example:\n  warpdice strings -n 5 --length 20 --preset base58");
  command.on_run([&options] { run_strings(options); });
}

}  // namespace warpdice::cli
