#include <fmt/format.h>

#include "cli/common/ranks/ranks.hpp"
#include "cli/common/run.hpp"
#include "cli/sample/choice.hpp"
#include "cli/sample/drawing.hpp"
#include "cli/sample/inspection.hpp"
#include "cli/sample/options.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

/// Only Sobol points can do without a seed.
bool is_seeded(const SampleOptions& options, const Choice& choice) {
  const bool seeded = choice.find("scramble") == nullptr || choice.has_flag("scramble") || options.run.seed;
  if (!seeded && options.run.stream) {
    fail("--stream picks a scrambling of the Sobol points, so it needs --seed or --scramble");
  }
  return seeded;
}

}  // namespace

void run_sample(const SampleOptions& options) {
  const Choice choice(options.distribution, options.parameters, options.dtype);
  const bool inspects = options.check || options.plot;
  const std::size_t period = check_parameters(choice, options.run.count.value_or(0));
  if (inspects && is_floating(choice.dtype()) && size_of(choice.dtype()) == 2) {
    fail("--check and --plot need --dtype f32 or f64; a value of half precision is the f32 one, rounded");
  }
  if (inspects && period > 1) {
    fail("--check and --plot compare with one distribution, so no parameter may be a list");
  }
  if (inspects) {
    keep_ranks(1);
  }
  const AlgorithmVersion version = options.algorithm_version;
  const bool seeded = is_seeded(options, choice);
  Run run(options.run, {.dtype = choice.dtype(),
                        .plain_format = io::Format::csv,
                        .prints_values = !inspects,
                        .is_seeded = seeded,
                        .dims = choice.dims()});
  run.check_offset();

  Drawing drawing(choice, run, period, seeded, version);
  Inspection inspection(options, choice, run, seeded ? fmt::format("seed {}", run.seed().value) : "not scrambled");
  const Pipeline::Consumer inspect = [&](const void* values, Piece piece) { inspection.add(values, piece.count); };
  run.write_values(
      {{"distribution", std::string(choice.entry().name)},
       {"parameters", choice.parameter_record()},
       {"dtype", std::string(to_string(choice.dtype()))},
       {"algorithm_version", std::uint64_t{version.value}}},
      [&](const Device& where, void* out, Piece piece) { drawing.fill(where, out, piece); },
      inspects ? inspect : nullptr);
  inspection.finish(run);
}

}  // namespace warpdice::cli
