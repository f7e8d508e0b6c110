#include <fmt/format.h>

#include <cstdint>
#include <limits>
#include <optional>

#include "cli/bits/options.hpp"
#include "cli/common/run.hpp"
#include "engines/source.hpp"
#include "io/input.hpp"
#include "io/paths.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

std::optional<std::string> state_bytes(const BitsOptions& options) {
  constexpr std::size_t kMaxStateBytes = 1 << 16;
  if (!options.state) {
    return std::nullopt;
  }
  if (options.run.seed || options.run.stream) {
    fail("--state stands in for --seed and --stream, so give one or the others");
  }
  return io::read_file(*options.state, kMaxStateBytes);
}

const engines::EngineInfo& engine_of(const BitsOptions& options, const std::optional<std::string>& state) {
  const engines::EngineInfo* const saved = state ? engines::engine_of_state(*state) : nullptr;
  if (state && saved == nullptr && options.engine == nullptr) {
    fail("--state needs --engine, unless --save-state wrote the file; '{}' names no engine",
         options.state.value_or(""));
  }
  return options.engine != nullptr ? *options.engine : saved != nullptr ? *saved : engines::engine_named("philox");
}

void check_save_state(const RunOptions& run, const std::string& path) {
  if (!run.count) {
    fail("--save-state needs -n: without it the output has no end");
  }
  if (io::is_standard_output(path) && (!run.output || run.json)) {
    fail("--save-state would mix with the {} on standard output; give it a file", run.output ? "JSON" : "words");
  }
}

bool can_skip(const engines::EngineInfo& engine, const RunOptions& run) {
  return engine.family != engines::Family::mt19937 &&
         run.count.value_or(0) <= std::numeric_limits<std::uint64_t>::max() - run.offset;
}

Record describe(const BitsOptions& options, const engines::EngineInfo& engine) {
  Record about{{"engine", std::string(engine.name)}, {"dtype", "u32"}};
  if (options.state) {
    about.push_back({"state", *options.state});
  }
  if (options.skip_text) {
    about.push_back({"skip", *options.skip_text});
  }
  if (options.lane) {
    about.push_back({"lane", *options.lane});
  }
  return about;
}

}  // namespace

void run_bits(const BitsOptions& options) {
  const std::optional<std::string> state = state_bytes(options);
  const engines::EngineInfo& engine = engine_of(options, state);
  if (options.save_state) {
    check_save_state(options.run, *options.save_state);
  }
  Run run(options.run,
          {.dtype = DType::u32,
           .plain_format = io::Format::bin,
           .prints_values = true,
           .gains_from_gpu = engine.family == engines::Family::philox || engine.family == engines::Family::mwc,
           .is_seeded = !state});
  const auto source_at = [&](std::uint64_t offset) {
    return open_source(engine, {.device = run.device(),
                                .seed = run.seed(),
                                .stream = run.stream(),
                                .state = state,
                                .skip = options.skip,
                                .offset = offset,
                                .lane = options.lane});
  };
  const auto source = source_at(run.offset());
  std::optional<io::Output> state_file;
  if (options.save_state) {
    source->check_can_save_after(run.draws());
    state_file.emplace(*options.save_state);
  }
  if (engine.quality == engines::Quality::weak) {
    say(fmt::format("warning: {} is a weak engine: {}", engine.name, engine.note));
  }
  // The saved state follows all -n words, even if a pipe closes early. An engine without skip-ahead makes them anyway.
  const Pipeline::Consumer keep_going = [](const void*, Piece) {};
  const bool made_all = run.write_values(
      describe(options, engine),
      [&](const Device& where, void* out, Piece piece) {
        source->fill(Span(where, static_cast<std::uint32_t*>(out), piece.count));
      },
      state_file && !can_skip(engine, options.run) ? keep_going : nullptr);
  if (state_file) {
    state_file->write((made_all ? source->save() : source_at(run.offset() + run.draws())->save()) + "\n");
  }
  // The words are committed first, so that the state never moves past words that were not kept.
  run.commit();
  if (state_file) {
    state_file->commit();
  }
  run.finish({}, "");
}

}  // namespace warpdice::cli
