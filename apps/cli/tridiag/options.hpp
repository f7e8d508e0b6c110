// The options of `warpdice tridiag`.
#pragma once

#include <string>

#include "cli/common/options.hpp"
#include "io/dtype.hpp"
#include "warpdice/tridiagonal.hpp"

namespace warpdice::cli {

struct TridiagOptions {
  std::string file;
  tridiagonal::Method method = tridiagonal::Method::automatic;
  DType dtype = DType::f64;
  /// A point or a comma, or 0 to tell the decimal mark from the table.
  char decimal = 0;
  bool periodic = false;
  RunOptions run;
};

void add_tridiag(Command& app);
void run_tridiag(const TridiagOptions& options);

}  // namespace warpdice::cli
