// Any engine of the catalogue as one sequence of words, for the commands.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engines/catalogue.hpp"
#include "warpdice/distance.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/span.hpp"

namespace warpdice::engines {

struct SourceOptions {
  Device device = Device::cpu();
  Seed seed{};
  Stream stream{};
  /// The bytes of a state file, in place of the seed and stream: raw words, or what save() gave.
  std::optional<std::string> state = std::nullopt;
  /// Steps to skip. Only a warp engine's step has more than one word.
  Distance skip = 0;
  /// Then, words of the sequence to leave out.
  std::uint64_t offset = 0;
  /// This lane of a warp engine alone, in place of all in turn.
  std::optional<std::uint64_t> lane = std::nullopt;
};

class Source {
 public:
  Source() = default;
  virtual ~Source() = default;
  Source(const Source&) = delete;
  Source& operator=(const Source&) = delete;

  /// The next words. `out` is on the source's device, in any stream.
  virtual void fill(Span<std::uint32_t> out) = 0;

  /// Throws if the state could not be saved after so many more words.
  virtual void check_can_save_after(std::uint64_t /*words*/) const {}

  /// A state that carries on from here.
  [[nodiscard]] virtual std::string save() const = 0;
};

std::unique_ptr<Source> open_source(const EngineInfo& engine, const SourceOptions& options);

/// The engine that a state file names. Raw words name none.
const EngineInfo* engine_of_state(std::string_view bytes);

// What open_source is made of.

std::vector<std::uint32_t> words_of_file(const EngineInfo& engine, std::string_view bytes);
std::unique_ptr<Source> philox_source(const EngineInfo& engine, const SourceOptions& options);
std::unique_ptr<Source> mwc_source(const EngineInfo& engine, const SourceOptions& options);
std::unique_ptr<Source> warp_source(const EngineInfo& engine, const SourceOptions& options);
std::unique_ptr<Source> classic_source(const EngineInfo& engine, const SourceOptions& options);

}  // namespace warpdice::engines
