// Every back end against the known answers and the scalar reference.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "tests/support/awkward.hpp"
#include "tests/support/known_answers.hpp"
#include "tests/support/support.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace warpdice::testing {
namespace {

class Fill : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(Fill);

void expect_known_answers(const Device& device) {
  for (const KnownDraws& row : known_draws()) {
    const auto digest_as = [&]<class T>(T) {
      return digest(filled<T>(device, distribution_of(row.what), row.position, row.count));
    };
    EXPECT_EQ(row.is_i64   ? digest_as(std::int64_t{})
              : row.is_f32 ? digest_as(float{})
                           : digest_as(double{}),
              row.digest)
        << row.line;
  }
}

/// A row for samplers_v1.txt.
template <class T>
std::string known_answer_for(const Case& what) {
  const std::vector<T> values = reference<T>(what, {}, 4001);
  return fmt::format("{} {} {} 1 0 0 {} {:016x} {}\n", name_of(what.id), to_string(kDTypeOf<T>),
                     fmt::join(std::span(what.given, parameter_count(what.id)), " "), values.size(), digest(values),
                     values[0]);
}

TEST(KnownAnswers, CoverEveryDistribution) {
  const std::vector<KnownDraws> rows = known_draws();
  std::string missing;
  for (const std::vector<Case>& cases : {real_cases(), integer_cases()}) {
    for (const Case& what : cases) {
      if (std::ranges::none_of(rows, [&](const KnownDraws& row) { return row.what.id == what.id; })) {
        missing += is_integer(what.id) ? known_answer_for<std::int64_t>(what)
                                       : known_answer_for<float>(what) + known_answer_for<double>(what);
      }
    }
  }
  EXPECT_TRUE(missing.empty()) << "Once the other tests pass, add these rows to tests/known_answers/samplers_v1.txt:\n"
                               << missing;
}

/// In one test, so that OpenCL builds its programs once.
TEST_P(Fill, GivesTheKnownAnswersEvenIfTheProcessorFlushesSubnormals) {
  expect_known_answers(device());
#if defined(__x86_64__)
  SCOPED_TRACE("with subnormals flushed");
  constexpr unsigned kFlushToZeroAndDenormalsAreZero = 0x8040;
  const unsigned mode = _mm_getcsr();
  _mm_setcsr(mode | kFlushToZeroAndDenormalsAreZero);
  expect_known_answers(device());
  _mm_setcsr(mode);
#endif
}

TEST_P(Fill, WordsAreThoseOfTheEngine) {
  for_awkward_ranges([&](Position position, std::size_t shift, std::size_t count) {
    std::vector<std::uint32_t> expected(count);
    std::ranges::generate(expected, Philox(Seed{position.seed}, Stream{position.stream}, position.offset));
    expect_fill_within(device(), Bits{}, position, shift, expected);
  });
}

TEST_P(Fill, MatchesTheReferenceAtOddOffsetsLengthsAndAddresses) {
  in_both_precisions([&]<class Real>(Real) {
    for (const Case& what : real_cases()) {
      SCOPED_TRACE(what);
      for_awkward_ranges([&](Position position, std::size_t shift, std::size_t count) {
        expect_fill_within(device(), distribution_of(what), position, shift, reference<Real>(what, position, count));
      });
    }
  });
}

TEST_P(Fill, DoesNotDependOnChunkingOrThreads) {
  constexpr std::size_t kCount = 300007;
  const Gamma gamma{.shape = 1.5};
  const Position start{.offset = (1ULL << 34) - 100001};
  in_both_precisions([&]<class Real>(Real) {
    const std::vector<Real> expected = reference<Real>({Id::gamma, 1.5, 1}, start, kCount);
    for (const int threads : {1, 2, 5}) {
      const Device where = device().backend() == Backend::cpu
                               ? Device::cpu({.threads = threads, .isa_limit = device().isa()})
                               : device();
      EXPECT_TRUE(same_bits(filled<Real>(where, gamma, start, kCount), expected)) << threads << " threads";
    }
    Buffer<Real> buffer(device(), kCount);
    Generator generator = generator_at(start);
    for (std::size_t done = 0, piece = 0; done < kCount; done += piece) {
      piece = std::min(kCount - done, 2 * piece + 1);
      generator.fill(buffer.span().subspan(done, piece), gamma);
    }
    EXPECT_TRUE(same_bits(buffer.to_vector(), expected));
  });
}

TEST_P(Fill, TakesAnArrayForEitherParameterOrBoth) {
  constexpr std::size_t kCount = 20011;
  const Position position{.seed = 9, .stream = 1, .offset = (1ULL << 34) - 5003};
  in_both_precisions([&]<class Real>(Real) {
    std::mt19937_64 engine(6);
    const auto spread = [&](double lowest_power, double highest_power) {
      std::vector<Real> values(kCount);
      std::ranges::generate(
          values, [&] { return std::pow(10, std::uniform_real_distribution(lowest_power, highest_power)(engine)); });
      return values;
    };
    const std::vector<Real> firsts = spread(-3, 3);
    const std::vector<Real> seconds = spread(3.1, 6);
    const Buffer<Real> first_array(device(), firsts);
    const Buffer<Real> second_array(device(), seconds);
    for (const Id id : {Id::uniform, Id::normal, Id::gamma, Id::log_gamma, Id::beta, Id::cauchy, Id::laplace}) {
      for (const int arrays : {1, 2, 3}) {
        const bool first_varies = arrays != 2;
        const bool second_varies = arrays != 1;
        std::vector<Real> expected(kCount);
        for (std::size_t k = 0; k < kCount; ++k) {
          expected[k] =
              reference_draw<Real>({id, firsts[first_varies ? k : 0], seconds[second_varies ? k : 0]}, position, k);
        }
        SCOPED_TRACE(::testing::Message() << name_of(id) << ", arrays " << arrays);
        expect_fill_within(device(),
                           distribution_of(id, {first_varies ? Parameter(first_array) : firsts[0],
                                                second_varies ? Parameter(second_array) : seconds[0]}),
                           position, 3, expected);
      }
    }
  });
}

TEST_P(Fill, TakesArraysThatMixTheBranchesOfASampler) {
  constexpr std::size_t kCount = 6007;
  in_both_precisions([&]<class Real>(Real) {
    const auto firsts = reference<Real>({Id::uniform, 0.3, 9}, {}, kCount);
    const Buffer<Real> array(device(), firsts);
    for (const Id id : {Id::exponential, Id::chisquare, Id::lognormal, Id::standard_t, Id::weibull}) {
      std::vector<Real> expected(kCount);
      for (std::size_t k = 0; k < kCount; ++k) {
        expected[k] = reference_draw<Real>({id, firsts[k], 2}, {}, k);
      }
      expect_fill_within(device(), distribution_of(id, {array, 2}), {}, 1, expected);
    }
    const auto lows = reference<Real>({Id::uniform, -4, 0.5}, {}, kCount);
    const auto highs = reference<Real>({Id::uniform, 1, 6}, {.seed = 2}, kCount);
    std::vector<Real> expected(kCount);
    for (std::size_t k = 0; k < kCount; ++k) {
      expected[k] = kernel::Generator(Seed{1}, {}, k)
                        .draw(kernel::TruncatedNormal<Real>(firsts[k] - 4, firsts[k], lows[k], highs[k]));
    }
    std::vector<Real> locs(kCount);
    std::ranges::transform(firsts, locs.begin(), [](Real x) { return x - 4; });
    const Buffer<Real> others[]{{device(), locs}, {device(), lows}, {device(), highs}};
    expect_fill_within(device(), TruncatedNormal{others[0], array, others[1], others[2]}, {}, 0, expected);
  });
}

TEST_P(Fill, ARateIsTheReciprocalOfAScale) {
  constexpr std::size_t kCount = 1001;
  in_both_precisions([&]<class Real>(Real) {
    const std::vector<Real> expected = reference<Real>({Id::gamma, 2, 1 / Real{3}}, {}, kCount);
    const Buffer<Real> rates(device(), std::vector<Real>(kCount, 3));
    const Buffer<Real> shapes(device(), std::vector<Real>(kCount, 2));
    for (const Gamma& gamma :
         {Gamma{.shape = 2, .rate = 3}, Gamma{.shape = 2, .rate = rates}, Gamma{.shape = shapes, .rate = 3}}) {
      EXPECT_TRUE(same_bits(filled<Real>(device(), gamma, {}, kCount), expected));
    }
    EXPECT_EQ(kernel::Generator(Seed{1}).draw(kernel::Gamma<Real>::by_rate(2, 3)), expected[0]);
    EXPECT_TRUE(same_bits(filled<Real>(device(), Exponential{.rate = 4}, {}, kCount),
                          reference<Real>({Id::exponential, 0.25}, {}, kCount)));
  });
}

TEST_P(Fill, ABadElementGivesNanThereAndAnErrorThatNamesIt) {
  constexpr std::size_t kCount = 5000;
  constexpr std::size_t kBad = 4321;
  in_both_precisions([&]<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    const std::vector<std::pair<Real, std::string>> bad_shapes{
        {Limits::quiet_NaN(), "nan"}, {Limits::infinity(), "inf"}, {-0.0, "-0"}, {-1.5, "-1.5"}};
    for (const auto& [bad, shown] : bad_shapes) {
      std::vector<Real> shapes(kCount, 2);
      shapes[kBad] = bad;
      const Buffer<Real> array(device(), shapes);
      Buffer<Real> out(device(), kCount);
      Generator generator = generator_at({});
      const auto fill = [&] {
        generator.fill(out, Gamma{.shape = array});
        device().synchronize();
      };
      EXPECT_TRUE(refuses(fill, "gamma: shape[4321] must be zero, or positive and finite, got " + shown));
      EXPECT_EQ(generator.offset(), kCount);
      std::vector<Real> expected = reference<Real>({Id::gamma, 2, 1}, {}, kCount);
      expected[kBad] = Limits::quiet_NaN();
      EXPECT_TRUE(same_bits(out.to_vector(), expected));
    }
  });
}

TEST_P(Fill, AWholeArrayOfBadElementsEnds) {
  const Buffer<float> rates(device(), std::vector<float>(1 << 20, 0));
  EXPECT_TRUE(refuses([&] { filled<float>(device(), LogGamma{.shape = 1, .rate = rates}, {}, rates.size()); },
                      "log_gamma: rate["));
}

TEST_P(Fill, NothingIsNoError) {
  Buffer<float> empty(device(), 0);
  Generator generator(Seed{1}, {}, 5);
  generator.fill(empty, Gamma{.shape = Buffer<float>(device(), 0)});
  EXPECT_EQ(generator.offset(), 5U);
  EXPECT_TRUE(refuses([&] { generator.fill(empty, Gamma{.shape = -1}); }, "shape"));
}

TEST_P(Fill, ADeviceGeneratorCarriesOnLikeAPlainOne) {
  Generator plain(Seed{4}, Stream{2}, 4095);
  DeviceGenerator resident(device(), plain);
  const auto expect_same = [&]<class T>(T, const auto& distribution) {
    std::vector<T> expected(5005);
    Buffer<T> actual(device(), expected.size());
    plain.fill(expected, distribution);
    resident.fill(actual, distribution);
    EXPECT_TRUE(same_bits(actual.to_vector(), expected));
  };
  expect_same(float{}, Gamma{.shape = 2});
  expect_same(std::uint32_t{}, Bits{});
  expect_same(double{}, Normal{});
  expect_same(std::int32_t{}, Poisson{10});
  expect_same(std::int64_t{}, NegativeBinomial{2, 0.5});
  expect_same(std::int16_t{}, Permutation{7});
  EXPECT_EQ(resident.to_generator(), plain);
}

TEST_P(Fill, TruncatedNormalsFarBelowLocStayAtTheNearerEnd) {
  // In f32, both ends are the same number of deviations away.
  for (const double low : {-0.5, -50.0}) {
    const std::vector<float> values = filled<float>(device(), TruncatedNormal{1e12, 1, low, 0}, {}, 4000);
    EXPECT_NEAR(std::accumulate(values.begin(), values.end(), 0.0) / 4000, -1e-12, 1e-13);
  }
}

}  // namespace
}  // namespace warpdice::testing
