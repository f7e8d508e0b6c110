// Recursive descent, with a function for each level of precedence.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "io/input.hpp"
#include "io/numbers.hpp"
#include "pricing/market/validation.hpp"
#include "pricing/script/tokens.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing::script {
namespace {

using Spellings = std::initializer_list<std::pair<std::string_view, Operator>>;

constexpr auto kKeywords = std::to_array<std::string_view>(
    {"at", "every", "from", "to",  "if",  "then", "else", "end",  "pay", "stop", "exercise", "and",
     "or", "not",   "min",  "max", "abs", "exp",  "log",  "sqrt", "S",   "t",    "index"});

/// Counts one level of nesting while it lives.
class Level {
 public:
  Level(std::size_t& depth, Place place) : depth_(depth) {
    if (++depth_ > kMaxDepth) {
      refuse_at(place, fmt::format("brackets, signs and ifs may be nested at most {} deep", kMaxDepth));
    }
  }
  ~Level() { --depth_; }
  Level(const Level&) = delete;
  Level& operator=(const Level&) = delete;

 private:
  std::size_t& depth_;
};

// NOLINTBEGIN(misc-no-recursion): Level bounds it
class Parser {
 public:
  Parser(const Script& script, std::size_t assets)
      : script_(script), assets_(assets), tokens_(tokens_of(script.text)) {}

  Tree parse() {
    for (std::size_t times = 0; next().kind != Lexeme::end;) {
      const Place place = next().place;
      Schedule& event = tree_.events.emplace_back();
      event.times = take("at") ? std::vector{time()} : repeated_times();
      times += event.times.size();
      if (times > kMaxTimes) {
        refuse_at(place, fmt::format("the events may have at most {} times in all", kMaxTimes));
      }
      expect(":");
      exercises_ = 0;
      event.statements = statements();
      if (is_next("end") || is_next("else")) {
        refuse_at(next().place, fmt::format("this '{}' has no 'if'", next().text));
      }
    }
    return std::move(tree_);
  }

 private:
  [[nodiscard]] const Token& next() const { return tokens_[taken_]; }
  [[nodiscard]] bool is_next(std::string_view text) const { return next().text == text; }

  bool take(std::string_view text) {
    const bool is_there = is_next(text);
    taken_ += is_there ? 1 : 0;
    return is_there;
  }

  std::optional<Operator> take_any(Spellings spellings) {
    for (const auto& [text, kind] : spellings) {
      if (take(text)) {
        return kind;
      }
    }
    return std::nullopt;
  }

  [[noreturn]] void refuse_next(std::string_view expected, std::string_view hint = "") const {
    const std::string found =
        next().kind == Lexeme::end ? "the end of the script" : fmt::format("'{}'", io::excerpt(next().text));
    refuse_at(next().place, fmt::format("expected {}, got {}{}", expected, found, hint));
  }

  void expect(std::string_view text) {
    if (!take(text)) {
      refuse_next(fmt::format("'{}'", text), is_next("=") ? "; to compare, write ==" : "");
    }
  }

  /// Gives the place to the errors of read(text).
  template <class Read>
  double take_as(const Read& read) {
    const Token& token = tokens_[taken_++];
    try {
      return read(token.text);
    } catch (const InvalidArgument& error) {
      refuse_at(token.place, error.what());
    }
  }

  double number(std::string_view what) {
    if (next().kind != Lexeme::number) {
      refuse_next(what);
    }
    return take_as([](std::string_view text) { return io::parse_real(text, "this"); });
  }

  double years(std::string_view what) {
    const Place place = next().place;
    const double above = number(what);
    const double value = take("/") ? above / number("a number") : above;
    if (!std::isfinite(value)) {
      refuse_at(place, "a time must be finite");
    }
    return value;
  }

  double time() {
    const Token token = next();
    if (token.kind != Lexeme::date) {
      return years("a time in years, or a date");
    }
    const std::optional<Calendar>& calendar = script_.calendar;
    if (!calendar) {
      refuse_at(token.place, "a date needs the job's key \"today\"");
    }
    const double value = take_as([&](std::string_view text) { return calendar->time_of(text); });
    if (value < 0) {
      refuse_at(token.place, fmt::format("{} is before today; set what it fixed as a number, at 0", token.text));
    }
    return value;
  }

  std::vector<double> repeated_times() {
    if (!take("every")) {
      refuse_next("an event, which starts with 'at' or 'every'");
    }
    const Place place = next().place;
    double step = years("a step in years");
    const bool has_start = take("from");
    bool has_date = next().kind == Lexeme::date;
    const double start = has_start ? time() : 0;
    expect("to");
    has_date = has_date || next().kind == Lexeme::date;
    const double end = time();
    const double steps = (end - start) / step;
    // A step such as 0.0833 is meant to arrive at the end, and so is a month between dates, whose length varies.
    const double slack = has_date ? 0.25 : 0.01;
    const double count = std::floor(steps + slack);
    if (step == 0 || end < start || (count < 1 && !has_start)) {
      refuse_at(place, step == 0 ? "the step must be positive" : "this event ends before its first time");
    }
    if (count > kMaxDates) {
      refuse_at(place, fmt::format("an event may have at most {} times, got {:.6g}", kMaxDates, count));
    }
    const bool arrives = count > 0 && steps - count <= slack;
    step = arrives ? (end - start) / count : step;
    std::vector<double> times;
    for (std::uint32_t k = has_start ? 0 : 1; k <= count; ++k) {
      times.push_back(arrives && k == count ? end : start + k * step);
    }
    if (!arrives && end > start) {
      tree_.warnings.push_back(
          fmt::format("the steps in line {} of the script end at {:g}, before {:g}", place.line, times.back(), end));
    }
    return times;
  }

  std::vector<Statement> statements() {
    std::vector<Statement> all;
    for (bool is_apart = true;; is_apart = false) {
      while (take(";")) {
        is_apart = true;
      }
      if (next().kind == Lexeme::end || is_next("at") || is_next("every") || is_next("end") || is_next("else")) {
        return all;
      }
      if (!is_apart && !next().starts_line) {
        refuse_next("an operator, ';' or a new line");
      }
      all.push_back(statement());
    }
  }

  Statement statement() {
    const Place place = next().place;
    if (take("stop")) {
      return {Action::stop, place};
    }
    if (const bool is_pay = take("pay"); is_pay || take("exercise")) {
      if (!is_pay && ++exercises_ > kMaxExercises) {
        refuse_at(place, fmt::format("an event may have 'exercise' at most {} times", kMaxExercises));
      }
      return {is_pay ? Action::pay : Action::exercise, place, expression()};
    }
    if (take("if")) {
      const Level level(depth_, place);
      Statement branch{Action::branch, place, expression()};
      expect("then");
      branch.if_true = statements();
      branch.if_false = take("else") ? statements() : std::vector<Statement>();
      if (!take("end")) {
        refuse_next(fmt::format("the 'end' of the 'if' in line {}", place.line),
                    branch.if_false.size() == 1 && branch.if_false[0].action == Action::branch
                        ? "; each 'else if' needs an 'end' of its own"
                        : "");
      }
      return branch;
    }
    if (!is_variable()) {
      refuse_next("a statement", tokens_[taken_ + 1].text == "=" ? ", which is not a name that can be set" : "");
    }
    const std::string_view name = next().text;
    const std::uint32_t assigned = variable();
    if (!take("=")) {
      refuse_at(place, fmt::format("'{}' is not a statement: those are NAME = ..., if, pay, stop and exercise",
                                   io::excerpt(name)));
    }
    return {Action::assign, place, expression(), assigned};
  }

  [[nodiscard]] bool is_variable() const {
    return next().kind == Lexeme::word && std::ranges::count(kKeywords, next().text) == 0;
  }

  std::uint32_t variable() {
    std::vector<std::string>& names = tree_.names;
    const auto number = static_cast<std::uint32_t>(std::ranges::find(names, next().text) - names.begin());
    if (number == kMaxVariables) {
      refuse_at(next().place, fmt::format("a script may have at most {} variables", kMaxVariables));
    }
    names.resize(std::max<std::size_t>(names.size(), number + 1), std::string(next().text));
    ++taken_;
    return number;
  }

  /// Operands with any of the signs between them.
  Expression chain_of(Operator kind, Spellings joints, Expression (Parser::*operand)()) {
    Expression chain{kind, next().place};
    chain.operands.push_back((this->*operand)());
    while (const std::optional<Operator> joint = take_any(joints)) {
      chain.operands.emplace_back((this->*operand)()).joint = *joint;
    }
    return chain.operands.size() == 1 ? std::move(chain.operands.front()) : std::move(chain);
  }

  Expression expression() { return chain_of(Operator::any, {{"or", Operator::any}}, &Parser::conjunction); }
  Expression conjunction() { return chain_of(Operator::all, {{"and", Operator::all}}, &Parser::comparison); }

  Expression comparison() {
    const Place place = next().place;
    if (take("not")) {
      const Level level(depth_, place);
      return with_operand({Operator::negation, place}, comparison());
    }
    const Spellings signs{{"<", Operator::less},      {"<=", Operator::at_most}, {">", Operator::greater},
                          {">=", Operator::at_least}, {"==", Operator::equal},   {"!=", Operator::unequal}};
    Expression left = sum();
    const std::optional<Operator> kind = take_any(signs);
    if (!kind) {
      return left;
    }
    Expression both = with_operand(with_operand({*kind, place}, std::move(left)), sum());
    if (take_any(signs)) {
      refuse_at(place, "comparisons cannot be chained; write a < b and b < c");
    }
    return both;
  }

  Expression sum() {
    return chain_of(Operator::chain, {{"+", Operator::plus}, {"-", Operator::minus}}, &Parser::product);
  }
  Expression product() {
    return chain_of(Operator::chain, {{"*", Operator::times}, {"/", Operator::over}}, &Parser::factor);
  }

  static Expression with_operand(Expression parent, Expression operand) {
    parent.operands.push_back(std::move(operand));
    return parent;
  }

  Expression factor() {
    const Place place = next().place;
    if (next().kind == Lexeme::number) {
      return {Operator::number, place, number("a number")};
    }
    if (next().kind == Lexeme::date) {
      return {Operator::number, place, time()};
    }
    if (is_variable()) {
      if (const std::string_view after = tokens_[taken_ + 1].text; after == "(" || after == "[") {
        refuse_next(after == "(" ? "min, max, abs, exp, log or sqrt" : "S");
      }
      return {Operator::variable, place, static_cast<double>(variable())};
    }
    if (const std::optional<Operator> kind = take_any({{"t", Operator::time}, {"index", Operator::index}})) {
      return {*kind, place};
    }
    return take("S") ? spot(place) : nested(place);
  }

  Expression spot(Place place) {
    if (!take("[")) {
      if (assets_ > 1) {
        refuse_at(place, fmt::format("there are {} spots, so write one of S[0] to S[{}]", assets_, assets_ - 1));
      }
      return {Operator::spot, place};
    }
    const Place inside = next().place;
    const double asset = number("the number of an asset");
    if (asset != std::floor(asset) || asset >= static_cast<double>(assets_)) {
      refuse_at(inside, fmt::format("the asset must be from 0 to {}, got {}", assets_ - 1, asset));
    }
    expect("]");
    return {Operator::spot, place, asset};
  }

  Expression nested(Place place) {
    const Level level(depth_, place);
    if (const bool is_minus = take("-"); is_minus || take("+")) {
      return is_minus ? with_operand({Operator::negate, place}, factor()) : factor();
    }
    const std::string_view name = next().text;
    const std::optional<Operator> function = take_any({{"abs", Operator::abs},
                                                       {"exp", Operator::exp},
                                                       {"log", Operator::log},
                                                       {"sqrt", Operator::sqrt},
                                                       {"min", Operator::min},
                                                       {"max", Operator::max}});
    if (!function && !is_next("(")) {
      refuse_next("a number, a name or '('");
    }
    expect("(");
    Expression call = with_operand({function.value_or(Operator::chain), place}, expression());
    while (function && take(",")) {
      call.operands.push_back(expression());
    }
    expect(")");
    if (!function) {
      return std::move(call.operands.front());
    }
    if (const bool takes_many = call.kind >= Operator::min; takes_many != (call.operands.size() > 1)) {
      refuse_at(place, fmt::format("{} takes {}, got {}", name, takes_many ? "two or more arguments" : "one argument",
                                   call.operands.size()));
    }
    return call;
  }

  const Script& script_;
  std::size_t assets_;
  std::vector<Token> tokens_;
  std::size_t taken_ = 0, depth_ = 0, exercises_ = 0;
  Tree tree_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Tree parse(const Script& script, std::size_t assets) { return Parser(script, assets).parse(); }

}  // namespace warpdice::pricing::script
