// Categorical draws by row, against their definition in plain loops and against their probabilities.
#include <set>

#include "arrays.hpp"
#include "statistics/fit.hpp"

namespace warpdice::testing {
namespace {

using Wide = __uint128_t;
constexpr std::uint64_t kNone = ~std::uint64_t{0};

void draw(bool is_logits, const ArrayView& out, const ConstArrayView& input, const DrawIndex& index) {
  (is_logits ? categorical_from_logits : categorical_from_probs)(out, input, index);
}

std::uint64_t first_past(const Bits64& weights, std::uint64_t word) {
  auto target = static_cast<std::uint64_t>(std::accumulate(weights.begin(), weights.end(), Wide{0}) * word >> 64);
  std::uint64_t place = 0;
  for (; target >= weights.at(place); ++place) {
    target -= weights[place];
  }
  return place;
}

/// A valid row, as docs/reference/bits.md weighs it.
class ReferenceRow {
 public:
  ReferenceRow(std::span<const std::uint64_t> bits, DType dtype, bool is_logits) {
    const auto weight = [&](double x, double largest) -> std::uint64_t {
      const auto in = [&]<class Real>(Real a, Real b) { return is_logits ? kernel::exp(a - b) : a / b; };
      const double ratio =
          dtype == DType::f64 ? in(x, largest) : in(static_cast<float>(x), static_cast<float>(largest));
      return std::isnan(ratio) ? 0 : static_cast<std::uint64_t>(std::nearbyint(ratio * 0x1p52));
    };
    std::vector<double> largest((bits.size() + 511) / 512, -HUGE_VAL);
    for (std::size_t k = 0; k < bits.size(); ++k) {
      largest[k / 512] = std::max(largest[k / 512], value_of(bits[k], dtype));
    }
    categories_.resize(largest.size());
    for (std::size_t k = 0; k < bits.size(); ++k) {
      categories_[k / 512].push_back(weight(value_of(bits[k], dtype), largest[k / 512]));
    }
    const double largest_in_row = std::ranges::max(largest);
    for (std::size_t k = 0; k < largest.size(); ++k) {
      const Wide total = std::accumulate(categories_[k].begin(), categories_[k].end(), Wide{0});
      segments_.push_back(static_cast<std::uint64_t>(total * weight(largest[k], largest_in_row) >> 51) /
                          std::bit_ceil(largest.size()));
    }
  }

  [[nodiscard]] std::uint64_t draw(Position at) const {
    const auto [c0, c1, c2, c3] = documented_block(100, 64, at);
    const std::uint64_t segment = first_past(segments_, detail::joined_halves(c1, c0));
    return 512 * segment + first_past(categories_[segment], detail::joined_halves(c3, c2));
  }

 private:
  Bits64 segments_;
  std::vector<Bits64> categories_;
};

/// A third of the categories, and the whole second segment, are never drawn.
Bits64 random_rows(std::size_t rows, std::size_t length, DType dtype, bool is_logits) {
  std::vector<double> values = filled<double>(Device::cpu(), Normal{0, 2}, {}, rows * length);
  for (std::size_t k = 0; k < values.size(); ++k) {
    const bool is_never = k % length % 3 == 1 || k % length / 512 == 1;
    const double logit = is_never ? -HUGE_VAL : values[k];
    values[k] = is_logits ? logit : kernel::exp(logit);
  }
  return bits_of(values, dtype);
}

class RowCategorical : public OnEveryDevice {
 protected:
  /// The output has the shape (draws, rows).
  Bits64 check(DType dtype, bool is_logits, const Extents& shape, std::int64_t length, const TestIndex& index,
               Order order = Order::contiguous, Bits64 values = {}) {
    const auto rows = static_cast<std::size_t>(shape[1]);
    values = values.empty() ? random_rows(rows, length, dtype, is_logits) : values;
    TestArray input(device(), dtype, {shape[1], length}, order, values);
    TestArray out(device(), length % 2 == 0 ? DType::i32 : DType::i64, shape, order);
    draw(is_logits, out.view(), input.view(), index.get());
    Bits64 expected(count_of(shape));
    for (std::size_t row = 0; row < rows; ++row) {
      const ReferenceRow reference({&values[row * length], static_cast<std::size_t>(length)}, dtype, is_logits);
      for (std::size_t k = row; k < expected.size(); k += rows) {
        expected[k] = reference.draw(index.of(k));
      }
    }
    Bits64 drawn = out.elements();
    EXPECT_TRUE(same_bits(drawn, expected))
        << to_string(dtype) << (is_logits ? " logits, " : " probs, ") << runtime::to_string(shape) << " of " << length;
    return drawn;
  }
};
WARPDICE_RUN_ON_CPU_AND_CUDA(RowCategorical);

TEST_P(RowCategorical, GivesTheReferencesDrawsForFewAndForMany) {
  for (const bool is_logits : {true, false}) {
    for (const DType dtype : kFloats) {
      for (const std::int64_t length : {1, 2, 17, 64, 100, 511, 512, 513, 2100}) {
        for (const Extents& shape : {Extents{1, length < 500 ? 37 : 5}, Extents{3, 2}, Extents{70, 3}}) {
          check(dtype, is_logits, shape, length, {device(), shape, {5, 6, 7}});
        }
      }
    }
  }
}

TEST_P(RowCategorical, TakesLongRows) {
  for (const std::int64_t length : {512 * 512, 512 * 1100 + 1}) {
    const Bits64 values = random_rows(1, length, DType::f32, true);
    for (const Extents& shape : {Extents{20, 1}, Extents{5000, 1}}) {
      check(DType::f32, true, shape, length, {device(), shape, {}}, Order::contiguous, values);
    }
  }
}

TEST_P(RowCategorical, TellsApartMoreCategoriesThanAFloatCan) {
  constexpr std::int64_t kLength = (1 << 24) + 7;
  std::vector<BFloat16> probs(kLength);
  probs[kLength - 2] = probs[kLength - 4] = {0x3f80};
  const Buffer<BFloat16> input(device(), probs);
  TestArray out(device(), DType::i32, {40});
  categorical_from_probs(out.view(), input, {});
  const Bits64 drawn = out.elements();
  EXPECT_EQ(std::set(drawn.begin(), drawn.end()), (std::set<std::uint64_t>{kLength - 4, kLength - 2}));
}

TEST_P(RowCategorical, GivesTheKnownAnswers) {
  for (const bool is_logits : {true, false}) {
    for (const DType dtype : {DType::bf16, DType::f32, DType::f64}) {
      for (const std::int64_t length : {10, 3000}) {
        expect_known((is_logits ? "logits " : "probs ") + std::string(to_string(dtype)) + " " + std::to_string(length),
                     check(dtype, is_logits, {500, 2}, length, {device(), {500, 2}, {42, 7, 1001}}));
      }
    }
  }
}

TEST_P(RowCategorical, TakesAnyStridesAndKeys) {
  for (const std::int64_t length : {40, 1100}) {
    for (const Extents& shape : {Extents{2, 5}, Extents{30, 3}}) {
      for (const Order order : kOrders) {
        check(DType::bf16, true, shape, length, {device(), shape, {}, {1000, 3}}, order);
      }
      check(DType::f32, true, shape, length, TestIndex(device(), shape, {}).with_keys(2));
      check(DType::f32, false, shape, length, TestIndex(device(), shape, {}, {0, 1}).with_keys(0));
      check(DType::f64, true, shape, length, TestIndex(device(), shape, {}, {1, 0}).with_keys(1));
    }
  }
}

TEST_P(RowCategorical, TakesMoreAxesThanOneLayoutHas) {
  const Extents shape{2, 2, 2, 2, 2, 2, 2};
  const Bits64 values = random_rows(128, 600, DType::f32, true);
  TestArray input(device(), DType::f32, {2, 2, 2, 2, 2, 2, 2, 600}, Order::padded, values);
  TestArray out(device(), DType::i64, shape, Order::transposed);
  categorical_from_logits(out.view(), input.view(), {Seed{1}});
  EXPECT_TRUE(same_bits(out.elements(), check(DType::f32, true, {1, 128}, 600, {device(), {1, 128}, {}})));
}

TEST_P(RowCategorical, TakesNumbersOfAnySize) {
  const TestIndex index(device(), {200, 1}, {});
  const auto seen = [&](DType dtype, bool is_logits, const std::vector<double>& row) {
    const Bits64 drawn =
        check(dtype, is_logits, {200, 1}, std::ssize(row), index, Order::contiguous, bits_of(row, dtype));
    return std::set(drawn.begin(), drawn.end());
  };
  const std::set<std::uint64_t> ends{0, 2};
  EXPECT_EQ(seen(DType::f32, true, {3e38, -3e38, 3e38}), ends);
  EXPECT_EQ(seen(DType::f32, true, {-3e38, -HUGE_VAL, -3e38}), ends);
  EXPECT_EQ(seen(DType::f64, true, {1e300, 1e299, 1e300}), ends);
  EXPECT_EQ(seen(DType::f32, false, {3e38, -0.0, 3e38}), ends);
  EXPECT_EQ(seen(DType::f32, false, {0x1p-149, 0, 0x1p-148}), ends);
  EXPECT_EQ(seen(DType::f64, false, {5e-324, 0, 5e-324}), ends);
}

TEST_P(RowCategorical, GivesMinusOneForABadRowAndReportsIt) {
  for (const bool is_logits : {true, false}) {
    const double never = is_logits ? -HUGE_VAL : 0;
    for (const double bad : {double{NAN}, HUGE_VAL, is_logits ? -double{NAN} : -1e-30, never}) {
      for (const std::int64_t length : {3, 1100}) {
        for (const std::int64_t draws : {1, 40}) {
          std::vector<double> values(3 * length, never);
          values[0] = values[2 * length] = 1;
          values[length] = bad == never ? never : 1;
          values[2 * length - 1] = bad;
          TestArray input(device(), DType::f32, {3, length}, Order::contiguous, bits_of(values, DType::f32));
          TestArray out(device(), DType::i64, {draws, 3});
          EXPECT_TRUE(reports(
              device(), [&] { draw(is_logits, out.view(), input.view(), {}); },
              draws == 1 ? "element 1 of the output" : "categorical: the"));
          const Bits64 drawn = out.elements();
          for (std::size_t k = 0; k < drawn.size(); ++k) {
            ASSERT_EQ(drawn[k], k % 3 == 1 ? kNone : 0) << bad << " in " << length;
          }
        }
      }
    }
  }
}

TEST(RowCategoricalOnTheCpu, DrawsWithTheSoftmaxsProbabilities) {
  for (const bool is_logits : {true, false}) {
    for (const std::size_t length : {7, 2500}) {
      std::vector<float> row(length);
      std::vector<double> weights(length);
      for (std::size_t k = 0; k < length; ++k) {
        const auto logit = static_cast<float>(std::sin(k) + static_cast<double>(k) / 1000);
        weights[k] = k % 5 == 0 ? 0 : std::exp(logit);
        row[k] = static_cast<float>(is_logits ? std::log(weights[k]) + 50 : weights[k]);
      }
      std::vector<std::int32_t> drawn(1 << 20);
      draw(is_logits, drawn, row, {Seed{9}});
      std::vector<double> counts(length);
      for (const std::int32_t category : drawn) {
        ++counts.at(category);
      }
      const double scale = static_cast<double>(drawn.size()) / std::accumulate(weights.begin(), weights.end(), 0.0);
      double statistic = 0;
      int cells = 0;
      for (std::size_t k = 0; k < length; ++k) {
        ASSERT_EQ(counts[k] == 0, weights[k] == 0);
        statistic += weights[k] == 0 ? 0 : std::pow(counts[k] - scale * weights[k], 2) / (scale * weights[k]);
        cells += weights[k] == 0 ? 0 : 1;
      }
      EXPECT_GT(statistics::chi_square_p_value(statistic, cells - 1), 1e-4);
    }
  }
}

TEST(RowCategoricalOnTheCpu, RefusesBadArguments) {
  std::vector<float> row(8, 1);
  std::vector<std::int32_t> out(3);
  const Device cpu = Device::cpu();
  const auto from = [&](DType dtype, const Extents& shape, const Extents& strides) {
    return [=, &out, &row] { categorical_from_probs(out, {cpu, row.data(), dtype, shape, strides}, {}); };
  };
  EXPECT_TRUE(refuses(from(DType::f32, {}, {}), "at least 1 category"));
  EXPECT_TRUE(refuses(from(DType::f32, {3, 0}, {0, 1}), "at least 1 category"));
  EXPECT_TRUE(refuses(from(DType::f32, {2, 4}, {4, 1}), "must broadcast to the output's shape (3,)"));
  EXPECT_TRUE(refuses(from(DType::i32, {8}, {1}), "probs must be f16"));
  EXPECT_TRUE(refuses(from(DType::f32, {(1L << 31) + 1}, {0}), "must hold 2147483648"));
  EXPECT_TRUE(refuses([&] { categorical_from_logits(row, row, {}); }, "must be i32 or i64"));
  EXPECT_TRUE(refuses([&] { categorical_from_logits({cpu, row.data(), DType::i32, {}}, row, {}); }, "overlap"));
}

}  // namespace
}  // namespace warpdice::testing
