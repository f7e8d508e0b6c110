// The CUDA paths that only long runs take, against the CPU.
#include <cmath>

#include "tests/support/awkward.hpp"
#include "tests/support/cuda_fixture.hpp"

namespace warpdice::testing {
namespace {

class LongRuns : public WithGpu {
 protected:
  template <class T>
  void expect_as_on_cpu(const Case& what, std::size_t count, std::uint64_t offset, std::size_t shift) {
    SCOPED_TRACE(what);
    const Position at{.seed = 7, .stream = 3, .offset = offset};
    expect_fill_within(gpu(), distribution_of(what), at, shift,
                       filled<T>(Device::cpu(), distribution_of(what), at, count));
  }

  /// Fills rows with gaps between them, each with a seed of its own. The first parameter is an array unless it is
  /// single.
  template <class T>
  static std::vector<T> rows_on(const Device& device, const Case& what, const std::vector<double>& firsts,
                                std::int64_t length) {
    const std::int64_t rows = 300000 / length;
    const Buffer<std::uint64_t> seeds(
        device, filled<std::uint64_t>(Device::cpu(), Integers{0, 1e9}, {}, static_cast<std::size_t>(rows)));
    const Buffer<double> array(device, firsts);
    Buffer<T> out(device, std::vector<T>(static_cast<std::size_t>(rows * (length + 3)), T{77}));
    const Parameter first = firsts.size() == 1 ? Parameter(firsts[0]) : Parameter(array);
    fill({device, out.data(), kDTypeOf<T>, {rows, length}, {length + 3, 1}},
         distribution_of(what.id, {first, what.given[1]}),
         {.offset = 5, .seeds = ConstArrayView{device, seeds.data(), DType::u64, {rows, 1}, {1, 1}}});
    return out.to_vector();
  }

  template <class T>
  void expect_rows_as_on_cpu(const Case& what, const std::vector<double>& firsts, std::int64_t length) {
    EXPECT_TRUE(same_bits(rows_on<T>(gpu(), what, firsts, length), rows_on<T>(Device::cpu(), what, firsts, length)))
        << what << ", rows of " << length;
  }

  /// One bad element gets no value and is named, and the others keep theirs.
  template <class T>
  void expect_refused(Id id, std::vector<double> firsts, double bad, double second) {
    constexpr std::size_t kBad = 123457;
    std::vector<T> expected = filled<T>(Device::cpu(), distribution_of(id, {firsts, second}), {}, firsts.size());
    expected[kBad] = detail::no_value<T>();
    firsts[kBad] = bad;
    const Buffer<double> array(gpu(), firsts);
    Buffer<T> out(gpu(), firsts.size());
    generator_at({}).fill(out, distribution_of(id, {array, second}));
    EXPECT_TRUE(refuses([&] { gpu().synchronize(); }, "[123457]")) << bad;
    EXPECT_TRUE(same_bits(out.to_vector(), expected)) << bad;
  }
};

TEST_F(LongRuns, EveryMisalignmentGivesTheCpusValues) {
  for (const Case& what : {Case{Id::normal, 1, 3}, Case{Id::uniform, 0, 1}, Case{Id::lognormal, 0, 1}}) {
    for (std::size_t shift = 0; shift < 4; ++shift) {
      expect_as_on_cpu<float>(what, 300001, (1ULL << 34) - 30001, shift);
      expect_as_on_cpu<double>(what, 300001, (1ULL << 33) - 30001, shift);
    }
  }
  expect_rows_as_on_cpu<float>({Id::normal, 0, 1}, {2}, 9001);
}

TEST_F(LongRuns, EstimatedAttemptsGiveTheCpusValues) {
  constexpr std::size_t kCount = (1U << 19) + 77;
  // Only the longest tiles queue enough values for every round.
  expect_as_on_cpu<std::int32_t>({Id::poisson, 1000}, 1U << 24, 0, 0);
  expect_as_on_cpu<float>({Id::gamma, 1, 1}, 1U << 24, 0, 0);
  for (const Case& what : {Case{Id::gamma, 1, 1}, {Id::gamma, 3.3, 1e20}, {Id::gamma, 128, 0.01}, {Id::chisquare, 5}}) {
    expect_as_on_cpu<float>(what, kCount, 4, 0);
    expect_as_on_cpu<double>(what, kCount, 5, 0);
  }
  for (const Case& what :
       {Case{Id::poisson, 32}, {Id::poisson, 0x1p24}, {Id::binomial, 64, 0.5}, {Id::binomial, 1e15, 1 - 1e-12}}) {
    expect_as_on_cpu<std::int64_t>(what, kCount, (1ULL << 34) - 30001, 1);
  }
  expect_rows_as_on_cpu<float>({Id::gamma, 0, 1}, {2}, 9001);
  expect_rows_as_on_cpu<std::int32_t>({Id::poisson, 0}, {1000}, 9001);
}

TEST_F(LongRuns, CompoundDrawsGiveTheCpusValues) {
  for (const Case& what : {Case{Id::negative_binomial, 5, 0.3},
                           {Id::negative_binomial, 0.2, 0.01},
                           {Id::negative_binomial, 32, 0.5},
                           {Id::negative_binomial, 500, 0.1},
                           {Id::negative_binomial, 3, 1}}) {
    expect_as_on_cpu<std::int32_t>(what, (1U << 17) + 1023, (1ULL << 34) - 30001, 1);
  }
  expect_as_on_cpu<std::int64_t>({Id::negative_binomial, 5, 0.3}, 1U << 21, 0, 0);
  for (const std::int64_t length : {256, 1021, 5000}) {
    expect_rows_as_on_cpu<std::int64_t>({Id::negative_binomial, 0, 0.4}, {5}, length);
    expect_rows_as_on_cpu<std::int32_t>(
        {Id::negative_binomial, 0, 0.4},
        filled<double>(Device::cpu(), Uniform{0.1, 30}, {}, static_cast<std::size_t>(length)), length);
  }
}

TEST_F(LongRuns, ABadElementAmongOrdinaryOnesIsRefused) {
  const auto firsts = filled<double>(Device::cpu(), Uniform{1, 20}, {}, 140001);
  for (const double bad : {-1.0, -0.0, double{NAN}, double{INFINITY}}) {
    expect_refused<float>(Id::gamma, firsts, bad, 1);
    expect_refused<double>(Id::chisquare, firsts, bad, 0);
    expect_refused<std::int32_t>(Id::negative_binomial, firsts, bad, 0.3);
  }
}

}  // namespace
}  // namespace warpdice::testing
