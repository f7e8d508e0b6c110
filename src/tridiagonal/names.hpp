// A method, from its name in any letter case.
#pragma once

#include "runtime/choices.hpp"
#include "warpdice/tridiagonal.hpp"

namespace warpdice::tridiagonal {

/// `what` names the thing in the error.
inline Method method_named(std::string_view name, std::string_view what) {
  const std::string_view names[] = {to_string(Method::automatic), to_string(Method::thomas), to_string(Method::scan),
                                    to_string(Method::pivoting)};
  return runtime::choice_named<Method>(name, names, what);
}

}  // namespace warpdice::tridiagonal
