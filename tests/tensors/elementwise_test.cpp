// Dropout and stochastic rounding, against their definitions in plain arithmetic.
#include "arrays.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace warpdice::testing {
namespace {

std::uint64_t nan_bits(DType dtype) { return ~std::uint64_t{0} >> (65 - 8 * size_of(dtype)); }

std::uint32_t word_for(std::uint32_t id, Position at) {
  return detail::word_of(documented_block(id, 32, {at.seed, at.stream, at.offset / 4}), at.offset % 4);
}

std::uint64_t reference_dropout(double x, DType dtype, double p, Position at) {
  if (word_for(101, at) < std::round(p * 0x1p32)) {
    return 0;
  }
  const double scale = 1 / (1 - p);
  const double scaled = dtype == DType::f64 ? x * scale : static_cast<float>(x) * static_cast<float>(scale);
  return std::isnan(x) ? nan_bits(dtype) : bits_of(scaled, dtype);
}

std::uint64_t reference_round(double x, DType dtype, Position at) {
  if (dtype == DType::f64 || !std::isfinite(x) || x == 0) {
    return std::isnan(x) ? nan_bits(dtype) : bits_of(x, dtype);
  }
  const int digits = dtype == DType::f32 ? 24 : dtype == DType::f16 ? 11 : 8;
  const int least_exponent = dtype == DType::f16 ? -14 : -126;
  const double unit = std::ldexp(1, std::max(std::ilogb(x), least_exponent) + 1 - digits);
  const double below = std::floor(std::abs(x) / unit);
  const bool goes_up = std::floor((std::abs(x) / unit - below) * 0x1p32) + word_for(102, at) >= 0x1p32;
  return bits_of(std::copysign((below + (goes_up ? 1 : 0)) * unit, x), dtype);
}

/// Any bits at all, numbers of every size that a narrower type has, and the edges of each type.
Bits64 awkward_values(DType dtype, std::size_t count) {
  const double edges[] = {0,          -0.0,         HUGE_VAL,       -HUGE_VAL, NAN,
                          65504,      65519,        -65535.9,       0x1p-24,   -0x1p-25,
                          0x1p-14,    0x1.ffffp-15, 0x1.fffffep127, 0x1p-149,  0x1p-150,
                          0x1.ffp127, 5e-324,       1e308,          1,         0x1.ffffffp127};
  Philox words(Seed{7});
  Bits64 values;
  for (std::size_t k = 0; k < count; ++k) {
    const std::uint64_t high = words();
    const std::uint64_t any = high << 32 | words();
    const double sized = std::ldexp(static_cast<double>(static_cast<std::int64_t>(any)),
                                    static_cast<int>(k % 2 == 0 ? high % 290 - 155 : high % 50 - 30) - 63);
    values.push_back(k % 5 == 0   ? bits_of(edges[k / 5 % std::size(edges)], dtype)
                     : k % 5 == 1 ? any >> (64 - 8 * size_of(dtype))
                                  : bits_of(sized, dtype));
  }
  return values;
}

struct Call {
  DType from, to;
  /// Without it, the call rounds.
  std::optional<double> p;

  void operator()(const ArrayView& out, const ConstArrayView& x, const DrawIndex& index) const {
    p ? dropout(out, x, *p, index) : stochastic_round(out, x, index);
  }

  /// `x` repeats, as it does when it is broadcast along leading axes.
  [[nodiscard]] Bits64 expected(const Bits64& x, const TestIndex& index, std::size_t count) const {
    Bits64 all;
    for (std::size_t k = 0; k < count; ++k) {
      const double value = value_of(x[k % x.size()], from);
      all.push_back(p ? reference_dropout(value, to, *p, index.of(k)) : reference_round(value, to, index.of(k)));
    }
    return all;
  }

  [[nodiscard]] std::string name() const {
    return (p ? "dropout " : "round " + std::string(to_string(from)) + " ") + std::string(to_string(to));
  }
};

std::vector<Call> all_calls() {
  std::vector<Call> calls;
  for (const DType from : kFloats) {
    calls.push_back({from, from, 0.3});
    for (const DType to : kFloats) {
      calls.push_back({from, to, {}});
    }
  }
  return calls;
}

const Call kSomeCalls[] = {
    {DType::bf16, DType::bf16, 0.1}, {DType::f64, DType::f64, 0.5}, {DType::f32, DType::f16, {}}};

class Elementwise : public OnEveryDevice {
 protected:
  void check(const Call& call, const Extents& shape, const TestIndex& index, Order of_x = Order::contiguous,
             Order of_out = Order::contiguous) {
    const Bits64 values = awkward_values(call.from, count_of(shape));
    TestArray x(device(), call.from, shape, of_x, values);
    TestArray out(device(), call.to, shape, of_out);
    call(out.view(), x.view(), index.get());
    EXPECT_TRUE(same_bits(out.elements(), call.expected(values, index, values.size())))
        << call.name() << " of " << runtime::to_string(shape) << " in the orders " << +static_cast<std::uint8_t>(of_x)
        << " and " << +static_cast<std::uint8_t>(of_out) << " from " << index.of(0).offset;
  }
};
WARPDICE_RUN_ON_CPU_AND_CUDA(Elementwise);

TEST_P(Elementwise, GivesTheReferencesBitsInEveryType) {
  for (const Call& call : all_calls()) {
    check(call, {5003}, {device(), {5003}, {3, 4, 8}});
    check(call, {3, 401}, {device(), {3, 401}, {3, 4, 8}}, Order::backwards);
  }
}

TEST_P(Elementwise, GivesTheKnownAnswers) {
  for (const Call& call : all_calls()) {
    if (call.p || size_of(call.to) < size_of(call.from)) {
      TestArray x(device(), call.from, {2000}, Order::contiguous, awkward_values(call.from, 2000));
      TestArray out(device(), call.to, {2000});
      call(out.view(), x.view(), {Seed{42}, Stream{7}, 1001});
      expect_known(call.name(), out.elements());
    }
  }
}

TEST_P(Elementwise, StartsAtAnyDrawAndEndsAtAnyElement) {
  for (const Call& call : kSomeCalls) {
    for (const std::int64_t count : {0, 1, 7, 8, 9, 33, 255, 1024, 1031}) {
      for (const std::uint64_t offset : {1UL, 2UL, 3UL, (1UL << 34) - 17, ~0UL - 1030}) {
        check(call, {count}, {device(), {count}, {1, 2, offset}});
      }
    }
  }
  check(kSomeCalls[0], {200'001}, {device(), {200'001}, {}});
}

TEST_P(Elementwise, TakesAnyStrides) {
  for (const Call& call : kSomeCalls) {
    for (const Order of_x : kOrders) {
      for (const Order of_out : kOrders) {
        check(call, {3, 2, 77}, {device(), {3, 2, 77}, {}}, of_x, of_out);
      }
    }
    check(call, {2, 1300}, {device(), {2, 1300}, {1, 2, 5}, {100'003, 1}}, Order::padded, Order::padded);
    check(call, {9, 40}, {device(), {9, 40}, {}, {1, 30}});
    const Extents many_axes{2, 2, 2, 2, 2, 2, 2, 3};
    check(call, many_axes, {device(), many_axes, {}}, Order::padded, Order::transposed);
  }
}

TEST_P(Elementwise, TakesKeysFromArrays) {
  for (const Call& call : kSomeCalls) {
    for (const std::int64_t length : {1, 13, 1104}) {
      const Extents shape{5, length};
      check(call, shape, TestIndex(device(), shape, {}).with_keys(2));
      check(call, shape, TestIndex(device(), shape, {}, {0, 1}).with_keys(0));
      check(call, shape, TestIndex(device(), shape, {}, {0, 1}).with_keys(0), Order::transposed, Order::transposed);
      check(call, shape, TestIndex(device(), shape, {}).with_keys(1));
    }
  }
}

TEST_P(Elementwise, WorksInPlaceAndBroadcasts) {
  const Extents shape{4, 520};
  const TestIndex index(device(), shape, {});
  for (const Call& call : {kSomeCalls[0], Call{DType::f32, DType::f32, 0.0}, Call{DType::f16, DType::f16, 1.0}}) {
    const Bits64 values = awkward_values(call.from, count_of(shape));
    for (const Order order : kOrders) {
      TestArray x(device(), call.from, shape, order, values);
      call(x.view(), x.view(), index.get());
      EXPECT_TRUE(same_bits(x.elements(), call.expected(values, index, values.size())));
    }
    const Bits64 row(values.begin(), values.begin() + 520);
    TestArray x(device(), call.from, {520}, Order::contiguous, row);
    TestArray out(device(), call.to, shape);
    call(out.view(), x.view(), index.get());
    EXPECT_TRUE(same_bits(out.elements(), call.expected(row, index, values.size())));
  }
}

TEST(ElementwiseOnTheCpu, HasTheMeanOfItsInput) {
  constexpr std::int64_t kDraws = 1 << 16;
  for (const Call& call : all_calls()) {
    for (const double wanted : {1.0 / 3, -3.3e-8, 1.1e-41, 60001.0}) {
      const std::uint64_t bits = bits_of(wanted, call.from);
      const double x = value_of(bits, call.from);
      if (call.p && wanted != 1.0 / 3) {
        continue;
      }
      TestArray out(Device::cpu(), call.to, {kDraws});
      call(out.view(), {Device::cpu(), &bits, call.from, {}}, {Seed{5}});
      double sum = 0;
      double spread = 0;
      for (const std::uint64_t element : out.elements()) {
        sum += value_of(element, call.to) - x;
        spread = std::max(spread, std::abs(value_of(element, call.to) - x));
      }
      // Rounding to the nearest would be off by the whole spread.
      EXPECT_LE(std::abs(sum / kDraws), 5 * spread / std::sqrt(kDraws) + (spread == std::abs(x) ? 1e-40 : 0))
          << call.name() << " of " << x;
    }
  }
}

#if defined(__x86_64__)
TEST(ElementwiseOnTheCpu, KeepsSubnormalsWhereTheProcessorFlushesThem) {
  const Call call{DType::f32, DType::f32, 0.25};
  const Bits64 values(100, 12345);
  const TestIndex index(Device::cpu(), {100}, {});
  TestArray x(Device::cpu(), DType::f32, {100}, Order::contiguous, values);
  const unsigned control = _mm_getcsr();
  constexpr unsigned kFlushes = 0x8040;
  _mm_setcsr(control | kFlushes);
  call(x.view(), x.view(), index.get());
  EXPECT_EQ(_mm_getcsr() & kFlushes, kFlushes);
  _mm_setcsr(control);
  EXPECT_TRUE(same_bits(x.elements(), call.expected(values, index, 100)));
}
#endif

TEST(ElementwiseOnTheCpu, RefusesBadArguments) {
  std::vector<float> x(8);
  std::vector<float> out(8);
  std::vector<double> wide(8);
  std::vector<int> integers(8);
  const Device cpu = Device::cpu();
  for (const double p : {-0.1, 1.1, double{NAN}}) {
    EXPECT_TRUE(refuses([&] { dropout(out, x, p, {}); }, "dropout: p must be from 0 to 1"));
  }
  EXPECT_TRUE(refuses([&] { dropout(wide, x, 0.5, {}); }, "must be f32 like x"));
  EXPECT_TRUE(refuses([&] { dropout(integers, integers, 0.5, {}); }, "x must be f16, bf16, f32 or f64"));
  EXPECT_TRUE(refuses([&] { stochastic_round(integers, x, {}); }, "the output must be f16"));
  EXPECT_TRUE(refuses([&] { stochastic_round({cpu, out.data(), DType::f32, {7}}, x, {}); }, "must broadcast"));
  EXPECT_TRUE(refuses([&] { stochastic_round({cpu, x.data(), DType::bf16, {8}}, x, {}); }, "overlap"));
  EXPECT_TRUE(refuses([&] { dropout({cpu, &x[7], DType::f32, {8}, {-1}}, x, 0.5, {}); }, "overlap"));
  EXPECT_TRUE(refuses([&] { dropout({cpu, out.data(), DType::f32, {8}, {0}}, x, 0.5, {}); }, "share an address"));
  EXPECT_TRUE(refuses([&] { dropout(out, x, 0.5, {.offset = ~0UL - 3}); }, "below 2^64"));
}

TEST(ElementwiseOnTheCpu, RefusesOpencl) {
  if (const std::string why = why_no_gpu("opencl"); !why.empty()) {
    GTEST_SKIP() << why;
  }
  Buffer<float> x(Device::opencl(), 8);
  EXPECT_TRUE(refuses([&] { dropout(x, x, 0.5, {}); }, "must be on the CPU or a CUDA GPU, got opencl:0"));
}

}  // namespace
}  // namespace warpdice::testing
