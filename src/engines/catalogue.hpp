// The engines that the commands know by name.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "warpdice/kernel/warp_parameters.hpp"

namespace warpdice::engines {

enum class Family : std::uint8_t { philox, mwc, warp, mwc64x, kiss99, mt19937, park_miller };

enum class Quality : std::uint8_t { good, fair, flawed, weak };

struct EngineInfo {
  std::string_view name;
  Family family;
  /// Null for other families.
  const WarpParameters* warp;
  /// The number of raw state words.
  unsigned state_words;
  /// How many low bits of a word are random.
  unsigned word_bits;
  std::string_view period;
  /// Inside a GPU kernel.
  std::string_view speed;
  Quality quality;
  std::string_view note;
};

std::span<const EngineInfo> catalogue();

/// Throws, and lists the names, if there is none such.
const EngineInfo& engine_named(std::string_view name);

std::string_view to_string(Quality quality);

/// Its name in the catalogue, or else "custom-" and a hash of its parameters. Saved states carry this.
std::string name_of(const WarpParameters& engine);

}  // namespace warpdice::engines
