// The options of `warpdice life`.
#pragma once

#include <optional>
#include <string>

#include "cli/common/options.hpp"
#include "life/formats/formats.hpp"
#include "warpdice/life.hpp"

namespace warpdice::cli {

/// A size as it was typed: N, XxY or XxYxZ.
struct Sides {
  life::Point size;
  bool is_one_side;

  /// One side stands for a cube, or under a planar rule for a square.
  [[nodiscard]] life::Point under(const life::Rule& rule) const {
    return is_one_side && rule.is_planar() ? life::Point{size.x, size.y, 1} : size;
  }
};

Sides parse_sides(std::string text, std::string_view name);

inline constexpr const char* kSymmetryHelp =
    "Of the soup: C1 (none), Cs, Ci, C2, C2v, C4, C4v, D2h, D4h, C3, T, O or Oh";

struct LifeOptions {
  std::optional<std::string> pattern;
  /// --rule as it was typed, since a 2D file reads B36/S23 as a planar rule.
  std::optional<std::string> rule;
  std::optional<Sides> size;
  std::optional<life::Boundary> boundary;
  std::optional<std::uint64_t> frame;
  std::optional<double> soup_density;
  std::optional<Sides> soup_size;
  std::optional<life::Symmetry> symmetry;
  life::Options stepping;
  std::optional<std::uint64_t> steps;
  bool until_stable = false;
  std::optional<std::string> stats;
  std::optional<std::string> plot;
  std::optional<std::string> record;
  std::uint64_t record_every = 1;
  bool force = false;
  /// The writer that --format names, or null.
  io::PatternWriter format = nullptr;
  bool lists_rules = false;
  RunOptions run;
};

void add_life(Command& app);
void run_life(const LifeOptions& options);
void add_life_options(Command& command, LifeOptions& options);

}  // namespace warpdice::cli
