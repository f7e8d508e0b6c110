// A distribution as plain data, and the plain reference for it: one scalar draw after another.
#pragma once

#include <cmath>
#include <cstdint>
#include <ostream>
#include <stdexcept>
#include <string_view>

#include "../generated/kernel_cases.hpp"
#include "warpdice/distributions.hpp"

namespace warpdice::testing {

using Id = DistributionId;

/// Integers is not in the catalogue, so the tests give it the next number.
inline constexpr Id kIntegers = static_cast<Id>(std::size(kDistributionNames));

inline std::string_view name_of(Id id) {
  return id == kIntegers ? "integers" : kDistributionNames[static_cast<int>(id)];
}

inline Id id_named(std::string_view name) {
  for (int number = 0; number <= static_cast<int>(kIntegers); ++number) {
    if (name_of(static_cast<Id>(number)) == name) {
      return static_cast<Id>(number);
    }
  }
  throw std::runtime_error("unknown distribution");
}

struct Case {
  Id id = Id::uniform;
  /// In the order of the members of the distribution's struct.
  double given[4] = {};

  friend std::ostream& operator<<(std::ostream& out, const Case& what) {
    const auto [first, second, third, fourth] = what.given;
    return out << name_of(what.id) << "(" << first << ", " << second << ", " << third << ", " << fourth << ")";
  }
};

struct Position {
  std::uint64_t seed = 1;
  std::uint64_t stream = 0;
  std::uint64_t offset = 0;
};

/// The type of the parameters for values of type T.
template <class T>
using ParameterOf = std::conditional_t<std::is_integral_v<T>, double, T>;

/// A case as a kernel takes it.
template <class T>
struct KernelCase {
  explicit KernelCase(const Case& what) : id(what.id) {
    for (int k = 0; k < 4; ++k) {
      // A cast would flush a subnormal float in a program linked with -ffast-math.
      const double x = what.given[k];
      const bool is_subnormal = std::is_same_v<T, float> && x > 0 && x < 0x1p-126;
      given[k] = is_subnormal ? detail::as_real(static_cast<detail::WordOf<ParameterOf<T>>>(std::lround(x * 0x1p149)))
                              : static_cast<ParameterOf<T>>(x);
    }
  }

  /// Calls visitor(distribution).
  template <class Visitor>
  WARPDICE_FUNCTION void visit(const Visitor& visitor) const {
    if constexpr (std::is_integral_v<T>) {
      if (id == kIntegers) {
        return visitor(kernel::Integers<T>(static_cast<T>(given[0]), static_cast<T>(given[1])));
      }
    }
    with_generated_distribution<T>(static_cast<int>(id), given, visitor);
  }

  Id id;
  ParameterOf<T> given[4];
};

}  // namespace warpdice::testing
