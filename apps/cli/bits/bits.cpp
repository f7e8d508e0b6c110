#include <fmt/core.h>

#include <cstdint>
#include <optional>

#include "cli/bits/options.hpp"
#include "cli/common/run.hpp"
#include "engines/source.hpp"
#include "io/input.hpp"
#include "io/numbers.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

std::optional<std::string> state_bytes(const BitsOptions& options) {
  constexpr std::size_t kLongestState = 1 << 16;
  if (!options.state) {
    return std::nullopt;
  }
  if (options.run.seed || options.run.stream) {
    fail("--state stands in for --seed and --stream, so give one or the others");
  }
  return io::read_file(*options.state, kLongestState);
}

const engines::EngineInfo& engine_of(const BitsOptions& options, const std::optional<std::string>& state) {
  const engines::EngineInfo* const saved = state ? engines::engine_of_state(*state) : nullptr;
  if (state && saved == nullptr && !options.engine) {
    fail("--state needs --engine, unless --save-state wrote the file; '{}' names no engine",
         options.state.value_or(""));
  }
  return !options.engine && saved != nullptr ? *saved : engines::engine_named(options.engine.value_or("philox"));
}

Distance skip_of(const BitsOptions& options) {
  const std::string text = options.skip.value_or("0");
  return text.starts_with("0x") ? Distance(io::parse_unsigned(text, "--skip")) : Distance::parse(text);
}

Record describe(const BitsOptions& options, const engines::EngineInfo& engine, std::optional<std::uint64_t> lane) {
  Record about{{"engine", std::string(engine.name)}, {"dtype", "u32"}};
  if (options.state) {
    about.push_back({"state", *options.state});
  }
  if (options.skip) {
    about.push_back({"skip", *options.skip});
  }
  if (lane) {
    about.push_back({"lane", *lane});
  }
  return about;
}

}  // namespace

void run_bits(const BitsOptions& options) {
  const std::optional<std::string> state = state_bytes(options);
  const engines::EngineInfo& engine = engine_of(options, state);
  const auto lane = options.lane ? std::optional(io::parse_unsigned(*options.lane, "--lane")) : std::nullopt;
  if (options.save_state && !options.run.count) {
    fail("--save-state needs -n: without it the output has no end");
  }
  Run run(options.run, {.dtype = io::Dtype::u32,
                        .plain_format = io::Format::bin,
                        .prints_values = true,
                        .gains_from_gpu = engine.family == engines::Family::philox,
                        .is_seeded = !state});
  const auto source = open_source(engine, {.device = run.device(),
                                           .seed = run.seed(),
                                           .stream = run.stream(),
                                           .state = state,
                                           .skip = skip_of(options),
                                           .offset = run.offset(),
                                           .lane = lane});
  std::optional<io::Output> state_file;
  if (options.save_state) {
    source->check_can_save_after(run.layout().count.value_or(0));
    state_file.emplace(*options.save_state);
  }
  if (engine.quality == engines::Quality::weak) {
    say(fmt::format("warning: {} is a weak engine: {}", engine.name, engine.note));
  }
  run.write_values(describe(options, engine, lane),
                   [&](const Device& where, void* out, Piece piece) {
                     source->fill(Span(where, static_cast<std::uint32_t*>(out), piece.count));
                   },
                   {});
  if (state_file) {
    state_file->write(source->save() + "\n");
  }
  run.finish({}, "");
  // Last, so that the state never moves past words that were not kept.
  if (state_file) {
    state_file->commit();
  }
}

}  // namespace warpdice::cli
