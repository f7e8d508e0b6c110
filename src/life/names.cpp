#include "life/names.hpp"

#include <fmt/ranges.h>

#include "io/input.hpp"
#include "runtime/choices.hpp"

namespace warpdice::life {
namespace {

constexpr std::string_view kBoundaries[] = {"torus", "dead", "unbounded"};
constexpr std::string_view kAlgorithms[] = {"auto", "reference", "dense", "sparse"};
constexpr std::string_view kCompiles[] = {"auto", "always", "never"};
constexpr std::string_view kSymmetries[] = {"C1",  "Cs",  "Ci", "C2", "C2v", "C4", "C4v",
                                            "D2h", "D4h", "C3", "T",  "O",   "Oh"};
constexpr std::string_view kObjectKinds[] = {"still", "oscillator", "spaceship"};

}  // namespace

std::string_view to_string(Boundary boundary) { return kBoundaries[static_cast<unsigned>(boundary)]; }
std::string_view to_string(Algorithm algorithm) { return kAlgorithms[static_cast<unsigned>(algorithm)]; }
std::string_view to_string(Symmetry symmetry) { return kSymmetries[static_cast<unsigned>(symmetry)]; }
std::string_view to_string(ObjectKind kind) { return kObjectKinds[static_cast<unsigned>(kind)]; }

Symmetry symmetry_named(std::string_view name, std::string_view what) {
  const auto* const found =
      std::ranges::find_if(kSymmetries, [&](std::string_view known) { return io::same_letters(known, name); });
  if (found == std::end(kSymmetries)) {
    fail("{} must be one of {}, got '{}'", what, fmt::join(kSymmetries, ", "), runtime::excerpt(name));
  }
  return static_cast<Symmetry>(found - kSymmetries);
}

Boundary boundary_named(std::string_view name, std::string_view what) {
  return runtime::choice_named<Boundary>(name, kBoundaries, what);
}

Algorithm algorithm_named(std::string_view name, std::string_view what) {
  return runtime::choice_named<Algorithm>(name, kAlgorithms, what);
}

Compile compile_named(std::string_view name, std::string_view what) {
  return runtime::choice_named<Compile>(name, kCompiles, what);
}

}  // namespace warpdice::life
