// The distribution of the variance that a lognormal volatility accumulates until maturity.
#pragma once

#include <vector>

namespace warpdice::pricing {

struct VarianceNode {
  /// In units of alpha^2 maturity, which is the variance for nu = 0.
  double ratio;
  double probability;
};

/// A quadrature rule with rising nodes, for `spread` = nu sqrt(maturity). Its error is a series in even powers of
/// 1 / refinement, and its first and last node do not depend on the refinement.
std::vector<VarianceNode> variance_distribution(double spread, unsigned refinement);

}  // namespace warpdice::pricing
