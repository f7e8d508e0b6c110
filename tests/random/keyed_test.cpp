// Keys in arrays: deriving them, and fills that read them. Also the gradients' known answers.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "random/catalogue.hpp"
#include "tests/support/known_answers.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

class Keyed : public OnEveryDevice {
 protected:
  void SetUp() override {
    OnEveryDevice::SetUp();
    if (device().backend() == Backend::opencl) {
      GTEST_SKIP() << "OpenCL has no keys or gradients";
    }
  }
};
WARPDICE_RUN_ON_EVERY_DEVICE(Keyed);

const std::vector<std::uint64_t> kThreeKeys{5, 1, ~std::uint64_t{0}, 1U << 31, 7, ~std::uint64_t{2}};

/// Three rows, as a column shard. The second crosses a change in the upper half of Philox's counter.
template <class T>
void expect_rows_of_keys(const Device& device, const Case& what, std::int64_t length, std::int64_t keys) {
  const Buffer<std::uint64_t> words(device, kThreeKeys);
  const auto part = [&](int k) { return ConstArrayView(device, words.data() + k, DType::u64, {keys, 1}, {2, 0}); };
  constexpr std::uint64_t kStride = 10001;
  constexpr std::uint64_t kOffset = (std::uint64_t{1} << 34) - kStride - 700;
  Buffer<T> out(device, static_cast<std::size_t>(3 * length));
  fill({device, out.data(), kDTypeOf<T>, {3, length}}, distribution_of(what),
       {.offset = kOffset, .strides = {kStride, 1}, .seeds = part(0), .streams = part(1)});
  std::vector<T> wanted;
  for (std::size_t row = 0; row < 3; ++row) {
    const std::size_t key = keys == 1 ? 0 : 2 * row;
    const auto own =
        filled<T>(Device::cpu(), distribution_of(what), {kThreeKeys[key], kThreeKeys[key + 1], kOffset + row * kStride},
                  static_cast<std::size_t>(length));
    wanted.insert(wanted.end(), own.begin(), own.end());
  }
  EXPECT_TRUE(same_bits(out.to_vector(), wanted)) << what << " with " << keys << " keys and rows of " << length;
}

TEST_P(Keyed, ShardsAndBatchesOfKeysGiveTheValuesOfPlainFills) {
  for (const std::int64_t length : {9, 100, 4096, 9001}) {
    for (const std::int64_t keys : {1, 3}) {
      for (const Case& what : real_cases()) {
        in_both_precisions([&]<class Real>(Real) { expect_rows_of_keys<Real>(device(), what, length, keys); });
      }
      for (const Case& what : integer_cases()) {
        expect_rows_of_keys<std::int64_t>(device(), what, length, keys);
      }
    }
  }
}

TEST_P(Keyed, ArraysOfKeysAreDerivedAsSingleOnesAre) {
  const Buffer<std::uint64_t> keys(device(), kThreeKeys);
  const Buffer<std::int32_t> numbers(device(), std::vector<std::int32_t>{4, -1});
  Buffer<std::uint64_t> folded(device(), 12);
  Buffer<std::uint64_t> children(device(), 12);
  fold_in({device(), folded.data(), DType::u64, {3, 2, 2}}, {device(), keys.data(), DType::u64, {3, 1, 2}}, numbers);
  split({device(), children.data(), DType::u64, {3, 2, 2}}, {device(), keys.data(), DType::u64, {3, 2}});
  std::vector<std::uint64_t> wanted[2];
  for (std::size_t k = 0; k < 6; ++k) {
    const Key key{Seed{kThreeKeys[k / 2 * 2]}, Stream{kThreeKeys[k / 2 * 2 + 1]}};
    const Key derived[] = {fold_in(key, k % 2 == 0 ? 4 : ~std::uint64_t{0}), split(key, k % 2)};
    for (int way = 0; way < 2; ++way) {
      wanted[way].insert(wanted[way].end(), {derived[way].seed.value, derived[way].stream.value});
    }
  }
  EXPECT_EQ(folded.to_vector(), wanted[0]);
  EXPECT_EQ(children.to_vector(), wanted[1]);
  EXPECT_TRUE(refuses([&] { fold_in(folded, keys, 1); }, "a seed and a stream"));
  EXPECT_TRUE(refuses([&] { fold_in(folded.span().subspan(0, 2), keys.span().subspan(0, 2), 0.5); }, "integers"));
}

template <class Real>
std::uint64_t digest_of_derivatives(const Device& device, const random::DistributionInfo& info) {
  std::vector<Real> all;
  for (const std::vector<double>& numbers : info.test_cases) {
    for (const random::ParameterInfo& parameter : info.parameters) {
      Buffer<Real> out(device, 100);
      derivative(out, Distribution(info.id, std::vector<Parameter>(numbers.begin(), numbers.end())), parameter.name,
                 {.seed = {1}});
      std::ranges::copy(out.to_vector(), std::back_inserter(all));
    }
  }
  return digest(all);
}

TEST_P(Keyed, DerivativesHaveTheirKnownBits) {
  const std::vector<std::string> lines = known_answer_lines("derivatives.txt");
  for (const std::string& line : lines) {
    const random::DistributionInfo& info = *random::find_distribution(line.substr(0, line.find(' ')));
    EXPECT_EQ(line, fmt::format("{} {:016x} {:016x}", info.name, digest_of_derivatives<float>(device(), info),
                                digest_of_derivatives<double>(device(), info)));
  }
}

TEST_P(Keyed, TheGradientByARateFollowsFromTheValues) {
  const std::vector<double> values = filled<double>(device(), Gamma{.shape = 3, .rate = 4}, {}, 5000);
  const Buffer<float> weights(device(), std::vector<float>(values.size(), 2));
  Buffer<double> out(device(), 1);
  gradient(out, Gamma{.shape = 3, .rate = 4}, "rate", weights, {.seed = {1}});
  EXPECT_NEAR(out.to_vector()[0], -std::accumulate(values.begin(), values.end(), 0.0) / 2, 1e-9);
  EXPECT_TRUE(refuses([&] { derivative(out, Gamma{.shape = 3, .rate = 4}, "scale", {}); }, "no parameter 'scale'"));
  EXPECT_TRUE(refuses([&] { derivative(out, Poisson{3}, "lam", {}); }, "continuous"));
}

TEST_P(Keyed, ABadCovarianceAmongArraysIsReported) {
  const Buffer<double> cov(device(), std::vector<double>{1, 0, 0, 1, 1, 2, 2, 1});
  Buffer<double> out(device(), 4);
  const auto draw = [&] {
    fill({device(), out.data(), DType::f64, {2, 2}},
         NormalVectors{0, ConstArrayView(device(), cov.data(), DType::f64, {2, 2, 2})}, {});
    device().synchronize();
  };
  EXPECT_TRUE(refuses(draw, "matrix 1 is not"));
}

}  // namespace
}  // namespace warpdice::testing
