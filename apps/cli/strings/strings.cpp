#include <fmt/core.h>

#include <algorithm>

#include "cli/common/ranks.hpp"
#include "cli/common/run.hpp"
#include "cli/strings/options.hpp"
#include "io/numbers.hpp"
#include "random/strings/tables.hpp"
#include "runtime/fail.hpp"
#include "runtime/utf8.hpp"

namespace warpdice::cli {
namespace {

/// One character, or a code point such as 33, 0x21 or U+0021.
char32_t range_end(std::string_view text) {
  std::string_view rest = text;
  if (const auto character = runtime::take_character(rest); character && rest.empty()) {
    return *character;
  }
  const bool is_unicode = text.starts_with("U+") || text.starts_with("u+");
  try {
    const std::uint64_t code =
        io::parse_unsigned(is_unicode ? "0x" + std::string(text.substr(2)) : std::string(text), "");
    return static_cast<char32_t>(std::min<std::uint64_t>(code, runtime::kLastCodePoint + 1));
  } catch (const InvalidArgument&) {
    fail("each end of --range must be one character in UTF-8, or a code point such as 33 or U+0021, got '{}'", text);
  }
}

Alphabet typed_range(std::string_view text) {
  // The first end may itself be a dash.
  const std::size_t dash = text.find('-', 1);
  if (dash == std::string_view::npos) {
    fail("--range must be like a-z, got '{}'", text);
  }
  const char32_t first = range_end(text.substr(0, dash));
  return Alphabet::range(first, range_end(text.substr(dash + 1)));
}

Alphabet typed_characters(const std::string& text) {
  // Nobody wants passwords made of the letters h, e and x.
  try {
    return Alphabet::preset(text);
  } catch (const InvalidArgument&) {
    for (const std::string_view range : {"a-z", "A-Z", "0-9", "a-f", "A-F"}) {
      if (text.find(range) != std::string::npos) {
        say(fmt::format("warning: in --alphabet, {0} is three characters; for the range, give --range {0}", range));
      }
    }
    return Alphabet(text);
  }
}

Alphabet alphabet_of(const StringsOptions& options) {
  std::optional<Alphabet> all;
  for (const auto& [option, text] : options.alphabet) {
    const Alphabet part = option == "range"    ? typed_range(text)
                          : option == "preset" ? Alphabet::preset(text)
                                               : typed_characters(text);
    all = all ? *all + part : part;
  }
  return all.value_or(StringOptions{}.alphabet);
}

StringOptions string_options_of(const StringsOptions& options) {
  const std::string engine = options.engine.value_or("philox");
  if (engine != "philox" && engine != "park-miller") {
    fail("--engine must be philox or park-miller for strings, got '{}'", engine);
  }
  const std::size_t dash = options.length.find('-', 1);
  const bool is_range = dash != std::string::npos;
  return {.length = io::parse_unsigned(options.length.substr(0, dash), "--length"),
          .max_length = io::parse_unsigned(options.length.substr(is_range ? dash + 1 : 0), "--length"),
          .alphabet = alphabet_of(options),
          .terminator = '\n',
          .engine = engine == "philox" ? StringEngine::philox : StringEngine::park_miller};
}

/// Without a seed, the CPU draws.
RunOptions run_options_of(const StringsOptions& options) {
  RunOptions run = options.run;
  if (run.seed) {
    return run;
  }
  // Secrets do not travel between ranks.
  keep_ranks(1);
  if (options.engine || run.stream || run.offset != "0") {
    fail("--engine, --stream and --offset need --seed: without it, strings come from the system's secure source");
  }
  if (run.device != "auto" && run.device != "cpu") {
    if (!run.device.starts_with("cuda") && !run.device.starts_with("opencl")) {
      Device::named(run.device);
    }
    say("without --seed, strings come from the system's secure source, on the CPU");
  }
  run.device = "cpu";
  return run;
}

void warn(const StringOptions& wanted, const Run& run) {
  if (wanted.engine == StringEngine::park_miller) {
    say("warning: park-miller is a weak engine: one string gives all the others away");
  }
  if (run.format() == io::Format::csv && wanted.alphabet.characters().find_first_of(U"=+-@") != std::u32string::npos) {
    say("warning: a spreadsheet takes a string that starts with = + - or @ for a formula; import the column as text");
  }
}

}  // namespace

void run_strings(const StringsOptions& options) {
  const StringOptions wanted = string_options_of(options);
  const Strings on_cpu(Device::cpu(), wanted);
  const RunOptions run_options = run_options_of(options);
  const bool is_seeded = run_options.seed.has_value();
  // A CPU makes strings faster than they can be written.
  Run run(run_options, {.dtype = io::Dtype::u8,
                        .plain_format = io::Format::lines,
                        .prints_values = true,
                        .gains_from_gpu = false,
                        .is_seeded = is_seeded,
                        .dims = on_cpu.width(),
                        .is_secret = !is_seeded});
  run.check_offset();
  random::check_engine_has(on_cpu, run.stream(), run.offset(), run.draws());
  warn(wanted, run);

  const Strings strings(run.device(), wanted);
  run.write_values({{"engine", is_seeded ? options.engine.value_or("philox") : "system"},
                    {"alphabet_size", std::uint64_t{wanted.alphabet.characters().size()}},
                    {"length", std::uint64_t{wanted.length}},
                    {"max_length", std::uint64_t{wanted.max_length.value_or(0)}}},
                   [&](const Device& where, void* out, Piece piece) {
                     if (is_seeded) {
                       run.generator_for(piece).fill(Span(where, static_cast<char*>(out), piece.count), strings);
                     } else {
                       strings.fill_securely({static_cast<char*>(out), piece.count});
                     }
                   },
                   {});
  run.finish({}, "");
}

}  // namespace warpdice::cli
