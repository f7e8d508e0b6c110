// A distribution as plain data, and the plain reference for it: one scalar draw after another.
#pragma once

#include <array>
#include <cstdint>
#include <ostream>
#include <stdexcept>
#include <string_view>

#include "warpdice/kernel/samplers.hpp"

namespace warpdice::testing {

enum class Kind : std::uint8_t { uniform, normal, exponential, gamma, log_gamma };

inline constexpr std::array<std::string_view, 5> kKindNames{"uniform", "normal", "exponential", "gamma", "log_gamma"};

inline Kind kind_named(std::string_view name) {
  for (std::size_t kind = 0; kind < kKindNames.size(); ++kind) {
    if (kKindNames[kind] == name) {
      return static_cast<Kind>(kind);
    }
  }
  throw std::runtime_error("unknown distribution");
}

/// The exponential has only the second parameter.
struct Case {
  Kind kind = Kind::uniform;
  double first = 0;
  double second = 1;

  friend std::ostream& operator<<(std::ostream& out, const Case& what) {
    return out << kKindNames[static_cast<std::size_t>(what.kind)] << "(" << what.first << ", " << what.second << ")";
  }
};

struct Position {
  std::uint64_t seed = 1;
  std::uint64_t stream = 0;
  std::uint64_t offset = 0;
};

template <class Real, class Visitor>
WARPDICE_FUNCTION void with_kernel_distribution(Kind kind, Real first, Real second, const Visitor& visit) {
  switch (kind) {
    case Kind::uniform:
      visit(kernel::Uniform<Real>(first, second));
      break;
    case Kind::normal:
      visit(kernel::Normal<Real>(first, second));
      break;
    case Kind::exponential:
      visit(kernel::Exponential<Real>(second));
      break;
    case Kind::gamma:
      visit(kernel::Gamma<Real>(first, second));
      break;
    case Kind::log_gamma:
      visit(kernel::LogGamma<Real>(first, second));
      break;
  }
}

/// Draw position.offset + element.
template <class Real>
WARPDICE_FUNCTION Real draw_one(Kind kind, Real first, Real second, Position position, std::uint64_t element) {
  kernel::Generator generator(Seed{position.seed}, Stream{position.stream}, position.offset + element);
  Real value = 0;
  with_kernel_distribution(kind, first, second,
                           [&](const auto& distribution) { value = generator.draw(distribution); });
  return value;
}

}  // namespace warpdice::testing
