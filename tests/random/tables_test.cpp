// The tables of categorical and multivariate_normal: against plain references, and for covariances that are a little
// off.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "random/tables/categorical.hpp"
#include "random/tables/cholesky.hpp"
#include "tests/support/awkward.hpp"

namespace warpdice::testing {
namespace {

using Matrix = std::vector<std::vector<double>>;

/// Vose's method, with two stacks.
std::vector<std::uint64_t> plain_alias_table(const std::vector<double>& weights) {
  const double largest = std::ranges::max(weights);
  std::vector<__uint128_t> masses;
  __uint128_t capacity = 0;
  for (const double weight : weights) {
    const auto share = static_cast<std::uint64_t>(weight / largest * 0x1p62);
    capacity += share;
    masses.push_back(__uint128_t{share} * weights.size());
  }
  std::vector<std::uint64_t> table;
  std::vector<std::size_t> light;
  std::vector<std::size_t> heavy;
  for (std::size_t k = 0; k < masses.size(); ++k) {
    table.insert(table.end(), {0, k});
    (masses[k] < capacity ? light : heavy).push_back(k);
  }
  while (!light.empty()) {
    const std::size_t taker = light.back();
    const std::size_t giver = heavy.back();
    light.pop_back();
    const double share = std::min(static_cast<double>(masses[taker]) / static_cast<double>(capacity), 1 - 0x1p-53);
    table[2 * taker] = static_cast<std::uint64_t>(share * 0x1p64);
    table[2 * taker + 1] = giver;
    masses[giver] -= capacity - masses[taker];
    if (masses[giver] < capacity) {
      heavy.pop_back();
      light.push_back(giver);
    }
  }
  return table;
}

TEST(AliasTable, IsVosesAndFewDrawsNeedNone) {
  for (const std::size_t size : {1, 2, 3, 130, 1000, 4097}) {
    std::vector<double> ties = reference<double>({Id::uniform, 0, 3}, {}, size);
    std::ranges::transform(ties, ties.begin(), [](double x) { return std::floor(x); });
    ties[0] = 1;
    for (const std::vector<double>& weights :
         {std::vector<double>(size, 0.1), ties, reference<double>({Id::uniform, 0, 1}, {}, size),
          reference<double>({Id::lognormal, 0, 9}, {}, size)}) {
      const Categorical table(Device::cpu(), weights);
      std::vector<std::uint64_t> words(2 * size);
      std::memcpy(words.data(), setup_of(table.view()).columns, size * sizeof(detail::AliasColumn));
      ASSERT_EQ(words, plain_alias_table(weights)) << size;

      Generator generator = generator_at({});
      std::vector<std::int64_t> drawn(1200);
      for (std::int64_t& value : drawn) {
        random::fill_by_weights(generator, {Device::cpu(), &value, 1}, weights);
      }
      ASSERT_EQ(drawn, filled<std::int64_t>(Device::cpu(), table, {}, drawn.size())) << size;
    }
  }
}

/// One pivot at a time. Row k of the result is that of the factor for part k.
Matrix plain_cholesky(Matrix rest, std::vector<std::uint32_t>& order) {
  const std::size_t dims = rest.size();
  order.resize(dims);
  std::iota(order.begin(), order.end(), 0U);
  Matrix factor(dims, std::vector<double>(dims));
  for (std::size_t step = 0; step < dims; ++step) {
    const auto left = std::span(order).subspan(step);
    std::swap(left.front(), *std::ranges::max_element(left, {}, [&](std::uint32_t k) { return rest[k][k]; }));
    const std::uint32_t pivot = left.front();
    if (rest[pivot][pivot] <= static_cast<double>(dims) * 0x1p-50) {
      break;
    }
    for (const std::uint32_t k : left) {
      factor[k][step] = rest[pivot][k] / std::sqrt(rest[pivot][pivot]);
    }
    for (const std::uint32_t row : left) {
      for (const std::uint32_t column : left) {
        rest[row][column] = detail::sub(rest[row][column], detail::mul(factor[row][step], factor[column][step]));
      }
    }
  }
  return factor;
}

/// With the power 2, its rank is far below its size.
Matrix kernel_matrix(std::size_t dims, double power, double width) {
  const std::vector<double> points = reference<double>({Id::uniform, 0, width}, {}, dims);
  Matrix matrix(dims, std::vector<double>(dims));
  for (std::size_t k = 0; k < dims * dims; ++k) {
    matrix[k / dims][k % dims] = std::exp(-std::pow(std::abs(points[k / dims] - points[k % dims]), power));
  }
  return matrix;
}

TEST(Cholesky, HasTheBitsOfThePlainMethod) {
  for (const std::size_t dims : {1, 7, 32, 33, 100, 171}) {
    for (const Matrix& matrix : {kernel_matrix(dims, 1, 9), kernel_matrix(dims, 2, 3), kernel_matrix(dims, 2, 20)}) {
      random::Cholesky cholesky(dims);
      for (std::size_t row = 0; row < dims; ++row) {
        std::copy(&matrix[row][row], matrix[row].data() + dims, &cholesky.at(row, row));
      }
      ASSERT_FALSE(cholesky.factor());
      std::vector<std::uint32_t> order;
      const Matrix expected = plain_cholesky(matrix, order);
      // Parts past the rank may stand in any order, which changes no value.
      for (std::size_t row = 0; row < dims; ++row) {
        std::vector<double> lower(cholesky.lower(row).begin(), cholesky.lower(row).end());
        lower.resize(dims);
        ASSERT_TRUE(same_bits(lower, expected[cholesky.order()[row]])) << dims << ", row " << row;
      }
    }
  }
}

/// The largest difference between `cov` and the covariance of the values that it would give.
double error_of(const std::vector<double>& cov, double tolerance = MultivariateNormal::kDefaultTolerance) {
  const auto dims = static_cast<std::size_t>(std::sqrt(cov.size()));
  const MultivariateNormal distribution(Device::cpu(), std::vector<double>(dims), cov, tolerance);
  const auto [mean, factor, order, size] = distribution.view<double>();
  double error = 0;
  for (std::size_t row = 0; row < dims; ++row) {
    for (std::size_t column = 0; column <= row; ++column) {
      const double* const shorter = factor + column * (column + 1) / 2;
      const double product = std::inner_product(shorter, shorter + column + 1, factor + row * (row + 1) / 2, 0.0);
      error = std::max(error, std::abs(product - cov[order[row] * dims + order[column]]));
    }
  }
  return error;
}

TEST(Covariance, RoundingIsMendedWithAsLittleAsWillDo) {
  EXPECT_EQ(error_of({4, 0, 0, -1e-17}), 1e-17);
  EXPECT_EQ(error_of({-1e-17}), 1e-17);
  EXPECT_LT(error_of({1e-20, 1e-17, 0, 1}), 2e-16);

  constexpr std::size_t kDims = 150;
  const Matrix smooth = kernel_matrix(kDims, 2, 5);
  const std::vector<double> noise = reference<double>({Id::uniform, -1e-11, 1e-11}, {}, kDims * kDims);
  for (const double scale : {1.0, 0x1p-40, 0x1p40}) {
    std::vector<double> in_f32;
    std::vector<double> promoted;
    std::vector<double> noisy;
    for (std::size_t k = 0; k < kDims * kDims; ++k) {
      const double element = smooth[k / kDims][k % kDims];
      in_f32.push_back(static_cast<float>(element) * scale);
      promoted.push_back(in_f32.back() * 0.7);
      noisy.push_back(((k / kDims == 3 || k % kDims == 3 ? 0 : element) + noise[k]) * scale);
    }
    EXPECT_LT(error_of(in_f32), 2e-6 * scale);
    EXPECT_LT(error_of(promoted), 2e-6 * scale);
    EXPECT_LT(error_of(noisy), 2e-6 * scale);
  }
}

TEST(Covariance, ASmallDifferenceOfLargeOnesHasTheirRounding) {
  constexpr std::size_t kDims = 60;
  const Matrix smooth = kernel_matrix(kDims, 2, 3);
  std::vector<double> posterior;
  std::vector<double> scaled;
  for (std::size_t k = 0; k < kDims * kDims; ++k) {
    const std::size_t row = k / kDims;
    const double variance = 1e-9 * (1 + static_cast<double>(row) / 64) * (1 + static_cast<double>(k % kDims) / 64);
    posterior.push_back(detail::sub(detail::add(5.0, variance * smooth[k / kDims][k % kDims]), 5.0));
    scaled.push_back(posterior.back() * (k == 1 || k == kDims ? 1.01 : 1));
  }
  EXPECT_LT(error_of(posterior), 2e-14);
  EXPECT_TRUE(refuses([&] { error_of(scaled); }, "semidefinite"));
}

TEST(Covariance, TheToleranceIsAShareOfTheLargestVariance) {
  for (const double scale : {1.0, 1e-12, 1e12}) {
    const std::vector<double> negative{scale, 0, 0, -1e-7 * scale};
    EXPECT_TRUE(refuses([&] { error_of(negative); }, "must not be negative"));
    EXPECT_LT(error_of(negative, 2e-7), 1.1e-7 * scale);

    const std::vector<double> indefinite{scale, 1.001 * scale, 1.001 * scale, scale};
    EXPECT_TRUE(refuses([&] { error_of(indefinite, 0.9e-3); }, "semidefinite"));
    EXPECT_LT(error_of(indefinite, 1.1e-3), 1.2e-3 * scale);
    EXPECT_LT(error_of(indefinite, INFINITY), 1.5e-3 * scale);
  }
  EXPECT_TRUE(refuses([] { error_of({-1e-9}); }, "must not be negative"));
  EXPECT_TRUE(refuses([] { error_of({1}, NAN); }, "tolerance"));
  EXPECT_LT(error_of({0, 3, 3, -1}, INFINITY), 6);
}

}  // namespace
}  // namespace warpdice::testing
