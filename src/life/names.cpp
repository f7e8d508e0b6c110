#include "life/names.hpp"

#include "runtime/choices.hpp"

namespace warpdice::life {
namespace {

constexpr std::string_view kBoundaries[] = {"torus", "dead", "unbounded"};
constexpr std::string_view kAlgorithms[] = {"auto", "reference", "dense", "sparse"};
constexpr std::string_view kCompiles[] = {"auto", "always", "never"};

}  // namespace

std::string_view to_string(Boundary boundary) { return kBoundaries[static_cast<unsigned>(boundary)]; }
std::string_view to_string(Algorithm algorithm) { return kAlgorithms[static_cast<unsigned>(algorithm)]; }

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
