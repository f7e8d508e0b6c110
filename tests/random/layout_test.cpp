// The stateless fill on every back end: strides, broadcasting, shards, arrays of keys and half precision.
#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

class Layouts : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(Layouts);

using Index = std::vector<std::int64_t>;

/// Calls visit(index) for each element, in row-major order.
void for_each_index(const Extents& shape, const std::function<void(const Index&)>& visit) {
  const std::int64_t count = std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies{});
  Index index(shape.size());
  for (std::int64_t flat = 0; flat < count; ++flat) {
    std::int64_t rest = flat;
    for (std::size_t axis = shape.size(); axis-- > 0; rest /= shape[axis]) {
      index[axis] = rest % shape[axis];
    }
    visit(index);
  }
}

std::int64_t dot(const Index& index, const Extents& strides) {
  return std::inner_product(index.begin(), index.end(), strides.begin(), std::int64_t{0});
}

/// Where the elements of an array lie in a larger block of memory.
struct Placement {
  Extents strides;
  std::int64_t first = 0;
  std::size_t block = 1;

  [[nodiscard]] std::size_t at(const Index& index) const {
    return static_cast<std::size_t>(first + dot(index, strides));
  }
};

/// The axes come in any order, and some have gaps or run backwards.
Placement random_placement(const Extents& shape, std::mt19937_64& engine) {
  std::vector<std::size_t> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (engine() % 3 != 0) {
    std::ranges::shuffle(order, engine);
  }
  Placement placement{.strides = shape, .first = static_cast<std::int64_t>(engine() % 5)};
  std::int64_t step = engine() % 4 == 0 ? 2 : 1;
  for (const std::size_t axis : order) {
    const bool is_reversed = engine() % 5 == 0;
    placement.strides[axis] = is_reversed ? -step : step;
    placement.first += is_reversed ? step * (shape[axis] - 1) : 0;
    step *= shape[axis] + (engine() % 3 == 0 ? 1 : 0);
  }
  placement.block = static_cast<std::size_t>(step) + 8;
  return placement;
}

/// An array on a device, with a copy of its block of memory on the host.
template <class T>
struct TestArray {
  TestArray(const Device& device, const Extents& its_shape, Placement its_placement, std::vector<T> values)
      : shape(its_shape), placement(std::move(its_placement)), host(std::move(values)), buffer(device, host) {}

  ArrayView view() { return {buffer.device(), buffer.data() + placement.first, kDTypeOf<T>, shape, placement.strides}; }

  /// The element that an index of a larger array is broadcast from.
  [[nodiscard]] T broadcast_to(const Index& index) const {
    Index own(index.end() - static_cast<std::ptrdiff_t>(shape.size()), index.end());
    for (std::size_t axis = 0; axis < own.size(); ++axis) {
      own[axis] %= shape[axis];
    }
    return host[placement.at(own)];
  }

  Extents shape;
  Placement placement;
  std::vector<T> host;
  Buffer<T> buffer;
};

/// A random array that broadcasts to `shape`, whose values come from make().
template <class T>
TestArray<T> random_operand(const Device& device, const Extents& shape, std::mt19937_64& engine, const auto& make) {
  Extents own;
  for (std::size_t axis = engine() % 3 == 0 ? engine() % (shape.size() + 1) : 0; axis < shape.size(); ++axis) {
    own.push_back(engine() % 2 == 0 ? 1 : shape[axis]);
  }
  const Placement placement = random_placement(own, engine);
  std::vector<T> values(placement.block);
  std::ranges::generate(values, [&] { return static_cast<T>(make()); });
  return {device, own, placement, values};
}

template <class T>
TestArray<T> random_output(const Device& device, const Extents& shape, std::mt19937_64& engine) {
  const Placement placement = random_placement(shape, engine);
  return {device, shape, placement, std::vector<T>(placement.block, T{77})};
}

const std::vector<Extents> kShapes{{},       {1031},     {67, 132},     {131, 3},
                                   {2, 515}, {5, 9, 68}, {3, 1, 7, 33}, {2, 3, 2, 2, 3, 2, 2, 3, 2, 2}};

template <class T>
using ReferenceType = std::conditional_t<std::is_integral_v<T>, std::int64_t, T>;

/// Fills a random layout, with an array for some of the parameters, and perhaps as a shard.
template <class T>
void expect_random_layout(const Device& device, const Case& what, const Extents& shape, std::mt19937_64& engine) {
  TestArray<T> out = random_output<T>(device, shape, engine);
  std::vector<Parameter> given(std::begin(what.given), std::end(what.given));
  std::vector<std::optional<TestArray<double>>> arrays(parameter_count(what.id));
  for (std::size_t k = 0; k < arrays.size() && what.id != kIntegers; ++k) {
    const double value = what.given[k];
    const bool is_integral = is_integer(what.id) && value > 1 && value == std::floor(value);
    if (engine() % 2 == 0) {
      // Each case stays valid when a parameter shrinks a little.
      given[k] = arrays[k]
                     .emplace(random_operand<double>(device, shape, engine,
                                                     [&] {
                                                       const auto step = static_cast<double>(engine() % 3);
                                                       return is_integral ? value - step : value * (1 - step / 64);
                                                     }))
                     .view();
    }
  }
  const Position position{engine(), engine(), engine() % 2 == 0 ? 0 : (1ULL << 34) - engine() % 900};
  Extents larger = shape;
  const bool is_shard = engine() % 2 == 0;
  for (std::size_t axis = 0; axis < shape.size() && is_shard; ++axis) {
    larger[axis] += static_cast<std::int64_t>(engine() % 5);
  }
  const Extents draw_strides = row_major_strides(larger);
  fill(out.view(), distribution_of(what.id, given),
       {Seed{position.seed}, Stream{position.stream}, position.offset, is_shard ? draw_strides : Extents{}});
  for_each_index(shape, [&](const Index& index) {
    Case own = what;
    for (std::size_t k = 0; k < arrays.size(); ++k) {
      if (const auto& array = arrays[k]) {
        own.given[k] = array->broadcast_to(index);
      }
    }
    const auto draw = static_cast<std::uint64_t>(dot(index, draw_strides));
    out.host[out.placement.at(index)] = static_cast<T>(reference_draw<ReferenceType<T>>(own, position, draw));
  });
  EXPECT_TRUE(same_bits(out.buffer.to_vector(), out.host)) << what << " in " << shape.size() << " axes";
}

TEST_P(Layouts, EveryDistributionMatchesTheReference) {
  std::mt19937_64 engine(1);
  for (const Extents& shape : kShapes) {
    for (const Case& what : real_cases()) {
      expect_random_layout<float>(device(), what, shape, engine);
      expect_random_layout<double>(device(), what, shape, engine);
    }
    for (const Case& what : integer_cases()) {
      expect_random_layout<std::int32_t>(device(), what, shape, engine);
    }
    expect_random_layout<std::int8_t>(device(), {kIntegers, -100, 100}, shape, engine);
    expect_random_layout<std::int64_t>(device(), {kIntegers, -0x1.8p62, 0x1.8p62}, shape, engine);
  }
}

TEST_P(Layouts, LargeMatricesMatchTheReference) {
  std::mt19937_64 engine(2);
  for (int round = 0; round < 12; ++round) {
    const Extents shape{256 + round % 2, 384 + round % 3};
    expect_random_layout<float>(device(), {Id::normal, 1, 2}, shape, engine);
    expect_random_layout<float>(device(), {Id::gamma, 1.01, 2}, shape, engine);
  }
}

TEST_P(Layouts, ArraysOfKeysGiveEachElementItsOwnGenerator) {
  std::mt19937_64 engine(3);
  for (const Extents& shape : kShapes) {
    for (const Case& what : {Case{Id::normal, 0, 1}, Case{Id::gamma, 0.5, 1}}) {
      TestArray<float> out = random_output<float>(device(), shape, engine);
      const auto keys = [&] {
        return random_operand<std::uint64_t>(device(), shape, engine, [&] { return engine(); });
      };
      TestArray<std::uint64_t> seeds = keys();
      TestArray<std::uint64_t> streams = keys();
      TestArray<std::uint64_t> offsets = keys();
      fill(out.view(), distribution_of(what),
           {.offset = 3, .seeds = seeds.view(), .streams = streams.view(), .offsets = offsets.view()});
      std::uint64_t draw = 3;
      for_each_index(shape, [&](const Index& index) {
        const Position position{seeds.broadcast_to(index), streams.broadcast_to(index), offsets.broadcast_to(index)};
        out.host[out.placement.at(index)] = reference_draw<float>(what, position, draw++);
      });
      EXPECT_TRUE(same_bits(out.buffer.to_vector(), out.host)) << what << " in " << shape.size() << " axes";
    }
  }
}

TEST_P(Layouts, ParametersMayHaveAnyType) {
  const std::vector<double> expected = reference<double>({Id::gamma, 1, 3}, {}, 100);
  const auto expect = [&]<class Shape, class Scale>(Shape shape, Scale scale) {
    const Buffer<Shape> shapes(device(), std::vector<Shape>(100, shape));
    const Buffer<Scale> scales(device(), std::vector<Scale>(1, scale));
    EXPECT_TRUE(same_bits(filled<double>(device(), Gamma{.shape = shapes, .scale = scales}, {}, 100), expected));
  };
  expect(1.0F, std::int8_t{3});
  expect(Float16{0x3c00}, BFloat16{0x4040});
  expect(std::uint64_t{1}, std::int16_t{3});
}

TEST_P(Layouts, RowsFollowTheStridesAndTheIndex) {
  std::mt19937_64 engine(4);
  const Buffer<float> alpha(device(), std::vector<float>{1, 0.2F, 3, 4, 5});
  const std::vector<double> mean(5, 1);
  std::vector<double> cov(25, 0.25);
  for (std::size_t k = 0; k < 5; ++k) {
    cov[6 * k] = 1;
  }
  const auto expect = [&]<class T>(T, const Distribution& distribution) {
    const std::vector<T> all = filled<T>(device(), distribution, {}, 5 * 2000);
    for (int round = 0; round < 6; ++round) {
      TestArray<T> out = random_output<T>(device(), {7, 33, 5}, engine);
      fill(out.view(), distribution, {.seed = Seed{1}, .offset = 11, .strides = {40, 1}});
      for_each_index(out.shape, [&](const Index& index) {
        out.host[out.placement.at(index)] = all[static_cast<std::size_t>(55 + dot(index, {200, 5, 1}))];
      });
      EXPECT_TRUE(same_bits(out.buffer.to_vector(), out.host)) << distribution.value().index();
    }
  };
  expect(float{}, Dirichlet{alpha});
  expect(double{}, MultivariateNormal(device(), mean, cov));
  expect(std::int16_t{}, Permutation{5});
}

TEST_P(Layouts, ABadElementIsNamedByItsPlaceInTheOutput) {
  const Buffer<float> scales(device(), std::vector<float>{1, 1, -2});
  Buffer<float> out(device(), 3);
  const auto work = [&] {
    fill(ArrayView(device(), out.data() + 2, DType::f32, {3, 1}, {-1, 1}),
         Normal{.scale = ConstArrayView(device(), scales.data(), DType::f32, {3, 1})}, {});
    device().synchronize();
  };
  EXPECT_TRUE(refuses(work, "scale[2] must be zero, or positive and finite, got -2"));
  EXPECT_TRUE(std::isnan(out.to_vector()[0]));
}

TEST(BadLayouts, AreRefused) {
  std::vector<float> memory(12);
  const auto view = [&](const Extents& shape, const Extents& strides) {
    return ArrayView(Device::cpu(), memory.data(), DType::f32, shape, strides);
  };
  EXPECT_TRUE(refuses([&] { fill(view({3, 4}, {0, 1}), Normal{}, {}); }, "share an address"));
  EXPECT_TRUE(refuses([&] { fill(view({3, 4}, {2, 1}), Normal{}, {}); }, "share an address"));
  EXPECT_TRUE(refuses([&] { fill(view({3, 4}, {4, 1}), Normal{}, {.strides = {1}}); }, "a stride for each"));
  EXPECT_TRUE(refuses([&] { fill(view({3, 4}, {4, 1}), Normal{}, {.strides = {-4, 1}}); }, "must not be negative"));
  EXPECT_TRUE(refuses([&] { fill(view({3, 4}, {4, 1}), Normal{}, {.offset = ~0ULL - 5}); }, "below 2^64"));
  EXPECT_TRUE(refuses([&] { fill(memory, Poisson{}, {}); }, "i32 or i64, got f32"));
}

/// Every finite value of a half-precision type, in rising order.
template <class Half>
std::vector<float> finite_values() {
  std::vector<float> values;
  for (std::uint32_t bits = 0; bits < 0x10000; ++bits) {
    if (const auto value = static_cast<float>(Half{static_cast<std::uint16_t>(bits)}); std::isfinite(value)) {
      values.push_back(value);
    }
  }
  std::ranges::sort(values);
  return values;
}

template <class Half>
std::vector<float> widened(const Device& device, const Distribution& distribution, std::size_t count) {
  const std::vector<Half> halves = filled<Half>(device, distribution, {.offset = 3}, count);
  return {halves.begin(), halves.end()};
}

template <class Half>
void expect_nearest(const Device& device) {
  const std::vector<float> grid = finite_values<Half>();
  for (const Case& what : {Case{Id::normal, 1, 3}, Case{Id::normal, 0, 1e-4}, Case{Id::log_gamma, 0.5, 1}}) {
    const std::vector<float> exact = reference<float>(what, {.offset = 3}, 50001);
    const std::vector<float> rounded = widened<Half>(device, distribution_of(what), exact.size());
    for (std::size_t k = 0; k < exact.size(); ++k) {
      const auto above = std::ranges::lower_bound(grid, exact[k]);
      ASSERT_EQ(std::abs(rounded[k] - exact[k]), std::min(*above - exact[k], exact[k] - above[-1])) << what << k;
    }
  }
}

TEST_P(Layouts, AHalfIsTheNearestToTheF32Draw) {
  expect_nearest<Float16>(device());
  expect_nearest<BFloat16>(device());
}

template <class Half>
void expect_inside_support(const Device& device) {
  const auto units = widened<Half>(device, Uniform{}, 200001);
  EXPECT_LT(std::ranges::max(units), 1);
  EXPECT_GT(std::ranges::max(units), 0.99);
  const Buffer<float> lows(device, std::vector<float>(20001, 1.001F));
  for (const Parameter& low : {Parameter(1.001), Parameter(lows)}) {
    const auto values = widened<Half>(device, TruncatedNormal{.low = low, .high = 1.1}, lows.size());
    EXPECT_GE(std::ranges::min(values), 1.001F);
    EXPECT_LE(std::ranges::max(values), 1.1F);
  }
  EXPECT_GT(std::ranges::min(widened<Half>(device, Exponential{.scale = 1e-7}, 20001)), 0);
  EXPECT_TRUE(refuses([&] { widened<Half>(device, Uniform{1.0001, 1.0002}, 4); }, "have a value between them"));
}

TEST_P(Layouts, AHalfStaysInsideTheSupport) {
  expect_inside_support<Float16>(device());
  expect_inside_support<BFloat16>(device());
}

TEST_P(Layouts, EveryDistributionGivesTheSameHalvesInAnyLayout) {
  constexpr std::int64_t kRows = 37;
  constexpr std::int64_t kColumns = 264;
  for (const Case& what : real_cases()) {
    const auto expected = filled<BFloat16>(Device::cpu(), distribution_of(what), {}, kRows * kColumns);
    for (const Extents& strides : {Extents{kColumns, 1}, Extents{1, kRows}}) {
      Buffer<std::uint16_t> out(device(), expected.size());
      fill(ArrayView(device(), out.data(), DType::bf16, {kRows, kColumns}, strides), distribution_of(what), {Seed{1}});
      std::vector<std::uint16_t> bits(expected.size());
      std::size_t draw = 0;
      for_each_index({kRows, kColumns}, [&](const Index& index) {
        bits[static_cast<std::size_t>(dot(index, strides))] = expected[draw++].bits;
      });
      EXPECT_TRUE(same_bits(out.to_vector(), bits)) << what;
    }
  }
}

}  // namespace
}  // namespace warpdice::testing
