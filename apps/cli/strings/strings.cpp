#include "cli/common/files/file_names.hpp"
#include "cli/common/ranks/ranks.hpp"
#include "cli/common/run.hpp"
#include "cli/strings/options.hpp"
#include "random/strings/tables.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

StringOptions string_options_of(const StringsOptions& options) {
  return {.length = options.lengths.min,
          .max_length = options.lengths.max,
          .alphabet = options.alphabets.empty() ? StringOptions{}.alphabet : Alphabet::join(options.alphabets),
          .terminator = '\n',
          .engine = options.engine.value_or(StringEngine::philox)};
}

/// Without a seed, the CPU draws.
RunOptions run_options_of(const StringsOptions& options) {
  RunOptions run = options.run;
  if (run.seed) {
    return run;
  }
  // Secrets do not travel between ranks.
  keep_ranks(1);
  if (options.engine || run.stream || run.offset != 0) {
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

/// Quotes do not stop a spreadsheet from running a cell, and an escape would alter the strings.
void refuse_formulas(const Alphabet& alphabet, const RunOptions& options, io::Format format) {
  // Japanese spreadsheets take the full-width forms too.
  constexpr std::u32string_view kFormulaStarts = U"=+-@\xFF1D\xFF0B\xFF0D\xFF20";
  const std::string path = options.output.value_or("");
  const bool is_for_spreadsheet =
      format == io::Format::csv ||
      (format == io::Format::lines && (has_extension(path, ".csv") || has_extension(path, ".tsv")));
  if (is_for_spreadsheet && alphabet.characters().find_first_of(kFormulaStarts) != std::u32string::npos) {
    fail(
        "a spreadsheet would run a string that starts with = + - or @ as a formula; choose an alphabet without them, "
        "such as --preset alnum, write .txt or .json, or give --allow-formulas");
  }
}

}  // namespace

void run_strings(const StringsOptions& options) {
  const StringOptions wanted = string_options_of(options);
  const Strings on_cpu(Device::cpu(), wanted);
  const RunOptions run_options = run_options_of(options);
  const bool is_seeded = run_options.seed.has_value();
  // A CPU makes strings faster than they can be written.
  Run run(run_options, {.dtype = DType::u8,
                        .plain_format = io::Format::lines,
                        .prints_values = true,
                        .gains_from_gpu = false,
                        .is_seeded = is_seeded,
                        .dims = on_cpu.width(),
                        .is_secret = !is_seeded});
  run.check_offset();
  random::check_engine_has(on_cpu, run.stream(), run.offset(), run.draws());
  if (!options.allows_formulas) {
    refuse_formulas(wanted.alphabet, run_options, run.format());
  }
  const bool is_weak = wanted.engine == StringEngine::park_miller;
  if (is_weak) {
    say("warning: park-miller is a weak engine: one string gives all the others away");
  }

  const Strings strings(run.device(), wanted);
  run.write_values({{"engine", std::string(!is_seeded ? "system"
                                           : is_weak  ? "park-miller"
                                                      : "philox")},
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
