// Books, whose trades must get what they would get alone.
#include <stdexcept>

#include "runtime/interrupt.hpp"
#include "tests/pricing/cases.hpp"
#include "tests/pricing/one_asset_cases.hpp"

namespace warpdice::testing::books {
namespace {

using namespace pricing;

class PricingBook : public OnEveryDevice {};
WARPDICE_RUN_WHERE_PRICING_DOES(PricingBook);

const Trade kAsian{kOneAsset, even_dates(4), Option{.strike = 100, .average = Average::arithmetic}, {.paths = 4096}};
const Trade kAmerican{kOneAsset, {1}, Option{.right = Right::put, .strike = 100, .exercise = Exercise::american}};

/// Every number of an outcome.
std::vector<double> numbers_of(const Outcome& outcome) {
  const Valuation valuation = outcome.valuation.value_or(Valuation{});
  std::vector numbers{valuation.price.value, valuation.error, static_cast<double>(valuation.method)};
  for (const Sensitivity& sensitivity : valuation.sensitivities) {
    numbers.push_back(sensitivity.derivative.value);
  }
  return numbers;
}

void expect_as_alone_on_one_core(Pricer& pricer, const std::vector<Trade>& book) {
  const std::vector<Outcome> outcomes = pricer.price(book);
  ASSERT_EQ(outcomes.size(), book.size());
  Pricer alone(Device::cpu({.threads = 1}));
  for (std::size_t k = 0; k < book.size(); ++k) {
    Outcome expected;
    try {
      expected.valuation = alone.price(book[k].market, book[k].dates, book[k].contract, book[k].sampling);
    } catch (const Error& error) {
      expected.failure = error.what();
    }
    ASSERT_EQ(outcomes[k].failure, expected.failure) << k;
    ASSERT_EQ(numbers_of(outcomes[k]), numbers_of(expected)) << k;
  }
}

TEST_P(PricingBook, MixesMethodsAndBadTrades) {
  std::vector<Trade> book{
      kAsian, {kOneAsset, {1}, Option{.strike = 100}}, {kOneAsset, {}, Option{.strike = 100}}, kAsian, kAmerican};
  book[3].sampling.method = Method::pde;
  book[4].sampling.greeks = true;
  Pricer pricer(device());
  expect_as_alone_on_one_core(pricer, book);
  const std::vector<Outcome> outcomes = pricer.price(book);
  EXPECT_FALSE(outcomes[2].valuation || outcomes[3].valuation);
  EXPECT_TRUE(outcomes[0].valuation && outcomes[1].valuation && outcomes[4].valuation);
}

TEST_P(PricingBook, GivesThePdeTheSameBitsEverywhere) {
  // A GPU takes part only where there is enough to do.
  const bool is_gpu = device().backend() != Backend::cpu;
  std::vector<Trade> book;
  for (std::uint64_t seed = 0; seed < (is_gpu ? 600U : 30U); ++seed) {
    OptionMaker maker(seed);
    book.push_back(seed % 2 == 0 ? maker.american() : maker.mixed());
  }
  // These need grids that are too large for shared memory.
  book.resize(book.size() + (is_gpu ? 400 : 1),
              {kAmerican.market, kAmerican.dates, kAmerican.contract, {.tolerance = 5e-5}});
  Pricer pricer(device());
  expect_as_alone_on_one_core(pricer, book);
  EXPECT_EQ(pricer.last_plan().has_value(), is_gpu);
}

struct Throws {
  template <class Path>
  auto operator()(Path& path) const {
    if (path.next()) {
      throw std::domain_error("no payoff");
    }
    return path.spot(0);
  }
};

TEST(PricingBooks, KeepAPayoffsExceptionToItsTrade) {
  const std::vector<Trade> book{{kOneAsset, {1}, make_payoff(Throws{}), {.paths = 4096}}, kAsian};
  const std::vector<Outcome> outcomes = Pricer(Device::cpu()).price(book);
  EXPECT_EQ(outcomes.at(0).failure, "no payoff");
  EXPECT_TRUE(outcomes.at(1).valuation);
  EXPECT_TRUE(Pricer(Device::cpu()).price(std::span<const Trade>()).empty());
}

TEST(PricingBooks, CountFinishedTrades) {
  std::vector<Trade> book(600, kAmerican);
  book[7] = book[300] = kAsian;
  book[8].dates = {};
  Pricer pricer(Device::cpu({.threads = 1}));
  std::uint64_t done = 0;
  pricer.on_progress([&](std::uint64_t count) { done += count; });
  pricer.price(book);
  EXPECT_EQ(done, book.size());
  pricer.price(kAsian.market, kAsian.dates, kAsian.contract, kAsian.sampling);
  EXPECT_EQ(done, book.size() + 4096);
}

/// Each callback throws once, at each of its calls in turn, and what it throws looks like a trade's failure.
TEST(PricingBooks, EndWhenACallbackThrows) {
  static int calls_left = 0;
  const auto count_down = [] {
    if (calls_left-- == 0) {
      throw InvalidArgument("stop");
    }
  };
  const std::vector book{kAmerican, kAsian, kAsian};
  for (const bool is_interrupt : {false, true}) {
    Pricer pricer(Device::cpu({.threads = 1}));
    const runtime::InterruptCheck interrupts(is_interrupt ? +count_down : nullptr);
    if (!is_interrupt) {
      pricer.on_progress([&](std::uint64_t /*done*/) { count_down(); });
    }
    calls_left = -1;
    pricer.price(book);
    const int calls = -1 - calls_left;
    EXPECT_GE(calls, 5);
    for (int call = 0; call < calls; ++call) {
      calls_left = call;
      EXPECT_THROW(pricer.price(book), InvalidArgument) << call;
    }
  }
}

}  // namespace
}  // namespace warpdice::testing::books
