// The rules of 3D cellular automata that count their neighbours.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace warpdice::life {

/// They have 26, 6, 12, 8, 12 and 8 cells. `hexahedral` is a packing of spheres, sheared onto the grid (Bays, 1987).
/// `planar` has the neighbours within a cell's own layer, as Conway's Life does.
enum class Neighbourhood : std::uint8_t { moore, von_neumann, edge, corner, hexahedral, planar };

/// State 0 is empty and 1 is alive. A living cell that does not survive goes through the other states, whatever its
/// neighbours do, and is then empty. Only living cells count as neighbours.
class Rule {
 public:
  /// Bit n of a set says that n neighbours let a cell survive, or be born. There are 2 to 255 states.
  Rule(std::uint32_t survival, std::uint32_t birth, unsigned states = 2,
       Neighbourhood neighbourhood = Neighbourhood::moore);

  /// Golly's "3D4,5/5", Bays's "4555", Softology's "4/4/5/M", "B5/S45", the planar "B3/S23P", or a name such as
  /// "Clouds 1".
  static Rule parse(std::string_view text);

  /// In Golly's notation where Golly has the rule, and otherwise in Softology's. A planar rule is like "B3/S23P".
  [[nodiscard]] std::string to_string() const;

  [[nodiscard]] std::uint32_t survival() const { return survival_; }
  [[nodiscard]] std::uint32_t birth() const { return birth_; }
  [[nodiscard]] unsigned states() const { return states_; }
  [[nodiscard]] Neighbourhood neighbourhood() const { return neighbourhood_; }

  [[nodiscard]] bool is_planar() const { return neighbourhood_ == Neighbourhood::planar; }

  bool operator==(const Rule&) const = default;

 private:
  std::uint32_t survival_;
  std::uint32_t birth_;
  unsigned states_;
  Neighbourhood neighbourhood_;
};

struct NamedRule {
  std::string_view name;
  std::string_view notation;
};

std::span<const NamedRule> named_rules();

}  // namespace warpdice::life
