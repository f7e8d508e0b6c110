// Scripts: what is refused, and their programs against a plain evaluation of the tree.
#include <random>

#include "pricing/monte_carlo/problem.hpp"
#include "pricing/monte_carlo/program_kernel.hpp"
#include "pricing/monte_carlo/tables.hpp"
#include "pricing/script/syntax.hpp"
#include "tests/pricing/cases.hpp"

namespace warpdice::testing {
namespace {

using namespace pricing;
using script::Operator;

class PricingScripts : public OnEveryDevice {};
WARPDICE_RUN_WHERE_PRICING_DOES(PricingScripts);

const char* const kNoteScript = R"(# A note on the worst of three assets
at 0: a = S[0]; b = S[1]; c = S[2]; hit = 0
every 0.05 to 2: if min(S[0] / a, S[1] / b, S[2] / c) <= 0.7 then hit = 1 end
every 0.5 to 2: if min(S[0] / a, S[1] / b, S[2] / c) >= 1 then pay 100 + 4 * index; stop end
at 2: pay 100 * (1 - hit * max(1 - min(S[0] / a, S[1] / b, S[2] / c), 0)))";

// NOLINTBEGIN(misc-no-recursion): the trees are shallow

/// Walks a tree along one path, with branches and the platform's maths.
struct PlainWalk {
  std::vector<double> variables;
  const double* prices = nullptr;
  double time = 0, index = 0, total = 0;
  bool has_stopped = false;

  double value_of(const script::Expression& node) {
    const auto place = static_cast<std::size_t>(node.number);
    if (node.operands.empty()) {
      const double of_event = node.kind == Operator::time ? time : index;
      const double of_path = node.kind == Operator::spot ? prices[place] : of_event;
      return node.kind == Operator::number ? node.number
                                           : (node.kind == Operator::variable ? variables[place] : of_path);
    }
    double a = value_of(node.operands.front());
    for (const script::Expression& operand : std::span(node.operands).subspan(1)) {
      const double b = value_of(operand);
      a = std::map<Operator, double>{{Operator::plus, a + b},           {Operator::minus, a - b},
                                     {Operator::times, a * b},          {Operator::over, a / b},
                                     {Operator::min, std::min(a, b)},   {Operator::max, std::max(a, b)},
                                     {Operator::less, a < b},           {Operator::at_most, a <= b},
                                     {Operator::greater, a > b},        {Operator::at_least, a >= b},
                                     {Operator::equal, a == b},         {Operator::unequal, a != b},
                                     {Operator::all, a != 0 && b != 0}, {Operator::any, a != 0 || b != 0}}
              .at(node.kind == Operator::chain ? operand.joint : node.kind);
    }
    const std::map<Operator, double> unary{{Operator::negate, -a},         {Operator::abs, std::abs(a)},
                                           {Operator::exp, std::exp(a)},   {Operator::log, std::log(a)},
                                           {Operator::sqrt, std::sqrt(a)}, {Operator::negation, a == 0}};
    return node.operands.size() == 1 ? unary.at(node.kind) : a;
  }

  void run(const std::vector<script::Statement>& statements) {
    for (const script::Statement& statement : statements) {
      const double value = value_of(statement.value);
      has_stopped = has_stopped || statement.action == script::Action::stop;
      total +=
          statement.action == script::Action::pay && !has_stopped ? value * std::exp(-kThreeAssets.rate * time) : 0;
      if (statement.action == script::Action::assign) {
        variables[statement.variable] = value;
      }
      run(value != 0 ? statement.if_true : statement.if_false);
    }
  }
};

/// Scripts on kThreeAssets whose values stay moderate, on the dates 0.25 to 1.
class RandomScripts {
 public:
  std::string next() {
    return "at 0: x = 1; y = S[1] / 90; n = 0; pay 40\nevery 0.25 to 1: " + statements(2) +
           "\nevery 0.5 from 0 to 1: " + statements(2) + "\nat 1: pay x - y + n";
  }

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  std::string number() { return std::to_string(0.5 + static_cast<double>(below(1000)) / 997); }
  std::string price() { return std::array{"S[0] / 100", "S[1] / 91", "S[2] / 113"}.at(below(3)); }

  /// Each part is drawn in a statement of its own, since the order within an expression is the compiler's choice.
  std::string filled(std::string_view pattern, int depth) {
    std::string text;
    for (const char letter : pattern) {
      text += letter == 'E'   ? value(depth - 1)
              : letter == 'C' ? condition(depth - 1)
              : letter == 'B' ? statements(depth - 1)
              : letter == 'N' ? number()
              : letter == 'P' ? price()
                              : std::string(1, letter);
    }
    return text;
  }

  std::string any_of(std::initializer_list<std::string_view> patterns, std::size_t leaves, int depth) {
    return filled(patterns.begin()[below(depth > 0 ? patterns.size() : leaves)], depth);
  }

  std::string value(int depth) {
    return any_of({"N", "P", "x", "y", "t", "index", "(E + E - E)", "E * E", "E / (N + abs(E))", "-E", "min(E, E)",
                   "max(E, E, E)", "exp(min(E, 1))", "log(N + abs(E))", "sqrt(abs(E))", "(C)", "log(P)"},
                  6, depth);
  }

  std::string condition(int depth) {
    return any_of(
        {"E < N", "P >= N", "min(P, P) * N > P", "N <= P * P", "n == 1", "n != 2", "n", "C and C", "(C or C)", "not C"},
        7, depth);
  }

  std::string statements(int depth) {
    return any_of({"x = max(min(E, 3), -3); y = x", "y = min(abs(E), 3)", "n = n + 1", "pay min(abs(E), 3)",
                   "if C then B end; B", "if C then B else B end\nB", "if P > 1.1 then B; stop end"},
                  4, depth);
  }

  std::mt19937 random_{11};
};

// NOLINTEND(misc-no-recursion)

TEST_P(PricingScripts, PayWhatAPlainWalkOfTheirTreeDoes) {
  constexpr std::size_t kPaths = 77;
  std::vector<double> prices(kPaths * 5 * 3);
  Pricer(Device::cpu()).simulate(kThreeAssets, even_dates(4), prices);
  Pricer pricer(device());
  RandomScripts scripts;
  for (int round = 0; round < 150; ++round) {
    const Script given{scripts.next()};
    const script::Tree tree = script::parse(given, 3);
    double sum = 0;
    for (std::size_t path = 0; path < kPaths; ++path) {
      PlainWalk walk{std::vector<double>(tree.names.size())};
      for (std::size_t date = 0; date <= 4; ++date) {
        walk.prices = &prices[(path * 5 + date) * 3];
        walk.time = static_cast<double>(date) / 4;
        for (const auto& [times, statements] : tree.events) {
          if (const auto found = std::ranges::find(times, walk.time); found != times.end()) {
            walk.index = static_cast<double>(found - times.begin() + 1);
            walk.run(statements);
          }
        }
      }
      sum += walk.total;
    }
    ASSERT_NEAR(pricer.price(kThreeAssets, given, {.paths = kPaths, .replicas = 1}).price.value, sum / kPaths, 1e-11)
        << given.text;
  }
}

/// The larger job is compiled on a GPU.
TEST_P(PricingScripts, HaveThePriceOfTheBuiltInNoteAndTheSameBitsEverywhere) {
  Autocallable note{.notional = 100, .barrier = 0.7, .watch = Watch::on_every_date};
  for (int call = 1; call <= 4; ++call) {
    note.calls.push_back({0.5 * call, 1, 0.04 * call});
  }
  Pricer pricer(device());
  for (const std::uint64_t paths : {700U, 9000U}) {
    const Sampling sampling{
        .paths = paths, .replicas = 3, .greeks = paths < 1000 || device().backend() == Backend::cuda};
    const Valuation scripted = pricer.price(kThreeAssets, Script{kNoteScript}, sampling);
    EXPECT_NEAR(scripted.price.value, pricer.price(kThreeAssets, even_dates(40, 2), note, sampling).price.value, 1e-11);
    EXPECT_TRUE(
        same_bits(numbers_in(scripted),
                  numbers_in(Pricer(Device::cpu({.threads = 3})).price(kThreeAssets, Script{kNoteScript}, sampling))));
  }
}

double certain_price(const std::string& text, std::optional<Calendar> calendar = {}) {
  return Pricer(Device::cpu())
      .price({.spots = {100}, .volatilities = {0}}, Script{text, std::move(calendar)}, {.paths = 32})
      .price.value;
}

TEST(ScriptLanguage, HasItsPrecedenceAndItsTimes) {
  EXPECT_EQ(certain_price("at 1: pay 2 + 3 * 4 - 10 / 5 / 2 - -1"), 14);
  EXPECT_EQ(certain_price("at 1: pay not 1 < 2 or 1 and 0 or S == 100"), 1);
  EXPECT_EQ(certain_price("\xEF\xBB\xBF# note\r\nat 0: x = 1 +\r\n\xC2\xA0 2\rat 0: pay x"), 3);
  EXPECT_EQ(certain_price("every 0.0833 to 1: pay index\nat 1: stop"), 78);
  EXPECT_EQ(certain_price("every 0.5 from 0 to 1.2: pay 1 + t"), 4.5);
  EXPECT_EQ(certain_price("at 2: pay x\nevery 1/3 to 1: x = index\nat 1: x = 10 * x"), 30);
  EXPECT_EQ(certain_price("every 1 to 3: if index > 1 then pay last end; last = index"), 3);
  EXPECT_EQ(certain_price("at 1: x = 1 - S; pay 1 + (x > 0 and log(x) > 1); if x > 0 then pay sqrt(x) end"), 1);
  EXPECT_EQ(certain_price("at 2027-07-01: pay t + (t == 2027-07-01)", Calendar{"2027-01-01", DayCount::thirty_360}),
            1.5);
  EXPECT_EQ(certain_price("every 0.1 to 1: pay (t <= 0.3) + 10 * (t == 0.7) + 100 * (t > 0.3)"), 713);
  EXPECT_EQ(certain_price("every 1/12 from 2027-02-04 to 2028-01-04: pay 1 + 100 * (t == 2028-01-04)",
                          Calendar{"2027-01-04"}),
            112);
  std::string long_sum = "at 1: pay 0";
  for (int term = 0; term < 20'000; ++term) {
    long_sum += "+1";
  }
  EXPECT_EQ(certain_price(long_sum), 20'000);
}

TEST(ScriptLanguage, NamesThePlaceOfEachError) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"pay 1", "line 1, column 1: expected an event"},
      {"at 1 pay 1", "column 6: expected ':'"},
      {"at 1:\n  pay (S - 1", "line 2, column 13: expected ')', got the end"},
      {"at 1: if S = 1 then pay 1 end", "column 12: expected 'then', got '='; to compare, write =="},
      {"at 1: if S > 1 then pay 1\nat 2: pay 1", "line 2, column 1: expected the 'end' of the 'if' in line 1"},
      {"at 1: pay 1 end", "this 'end' has no 'if'"},
      {"at 1: pay 2 S", "column 13: expected an operator"},
      {"at 1: pay S ^ 2", "column 13: '^' is not part of the language"},
      {"at 1y: pay 1", "column 4"},
      {"at 1: pay S[1]", "column 13: the asset must be from 0 to 0"},
      {"at 1: pay pow(S, 2)", "column 11: expected min, max"},
      {"at 1: pay max(S)", "max takes two or more arguments"},
      {"at 1: pay 1 < S < 3", "cannot be chained"},
      {"at 1: t = 2; pay t", "column 7: expected a statement, got 't'"},
      {"at 0: hit = 0\nat 1: pay hti + hit", "line 2, column 11: 'hti' is never set"},
      {"every 1 to 2: sum = sum + S; pay sum", "column 21: 'sum' is read before it is set"},
      {"at 1: x = S", "no 'pay'"},
      {"", "no 'pay'"},
      {"at 2027-01-01: pay 1", "needs the job's key \"today\""},
      {"every 2 to 1: pay 1", "ends before its first time"},
      {"every 0 to 1: pay 1", "the step must be positive"},
      {"every 1e-9 to 1: pay 1", "at most 65536 times"},
      {"at 365: pay 1", "for 365 days write 1"},
      {"at 1: pay max(0, log(1 - S))", "the logarithm or the root of a negative number"},
      {"at 1: pay " + std::string(5000, '(') + "1", "column 75: brackets, signs and ifs may be nested at most 64 deep"},
      {std::string(70'000, ' '), "at most 65536 bytes"}};
  for (const auto& [text, complaint] : cases) {
    EXPECT_TRUE(refuses([&given = text] { certain_price(given); }, complaint)) << text.substr(0, 60);
  }
  const Valuation misspelt =
      Pricer(Device::cpu()).price(kOneAsset, Script{"at 0: hit = 0\nat 1: hti = 1; pay S + hit"}, {.paths = 512});
  EXPECT_EQ(misspelt.warnings, std::vector<std::string>{"line 2 of the script sets 'hti', which is never read"});
}

TEST(ScriptLanguage, CompilesForAGpuWithoutItsText) {
  const Market heston{.spots = {100}, .heston = {{0.04, 2, 0.04, 0.3, -0.7}}};
  const Sampling sampling;
  const Job job =
      checked_job(heston, {}, Script{"every 1 to 2: secret = S; if secret > 123.5 then exercise secret end"}, sampling);
  const Problem problem(job);
  for (const auto& [form, capability] : {std::pair{program::Form::value, 75}, {program::Form::smoothed, 90}}) {
    Staging staging;
    paths::Launch<double> launch{};
    stage_model(problem.timeline().model, 0, staging, launch);
    const std::string defines = defines_for(problem.compiler().compile(form).code, launch);
    EXPECT_EQ(defines.find("secret"), std::string::npos);
    EXPECT_EQ(defines.find('.'), std::string::npos);
    const auto code = runtime::cuda::compile_for(capability, kProgramKernelFile, defines);
    if (!code) {
      GTEST_SKIP() << "NVRTC is not installed";
    }
    EXPECT_TRUE(code->starts_with("\177ELF"));
  }
}

}  // namespace
}  // namespace warpdice::testing
