#include "pricing/formats/finpar.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "io/input.hpp"
#include "io/numbers.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

/// An extent that the file may choose.
constexpr std::size_t kAny = ~std::size_t{0};

struct Array {
  std::vector<std::size_t> shape;
  std::vector<double> values;
};

class Reader {
 public:
  explicit Reader(std::string_view text) : text_(text) {
    if (text.size() > kMaxFinparBytes) {
      fail("a FinPar file may have at most {} MiB, got {} bytes", kMaxFinparBytes >> 20, text.size());
    }
  }

  bool is_at(char letter) {
    skip_blanks();
    return at_ < text_.size() && text_[at_] == letter;
  }

  double real(std::string_view field) {
    field_ = field;
    return number();
  }

  std::uint32_t integer(std::string_view field) { return checked_integer(real(field)); }

  Array reals(std::string_view field, const std::vector<std::size_t>& wanted) {
    field_ = field;
    Array array{std::vector(wanted.size(), kAny), {}};
    read_list(array, 0);
    for (std::size_t axis = 0; axis < wanted.size(); ++axis) {
      if (wanted[axis] != kAny && wanted[axis] != array.shape[axis]) {
        refuse(fmt::format("it has the shape [{}], and needs {} in place of {}", fmt::join(array.shape, "]["),
                           wanted[axis], array.shape[axis]));
      }
    }
    return array;
  }

  /// For a value of the last field.
  [[nodiscard]] std::uint32_t checked_integer(double value) const {
    if (value < 0 || value >= 0x1p32 || value != std::floor(value)) {
      refuse(fmt::format("expected an integer from 0 to 2^32 - 1, got {}", value));
    }
    return static_cast<std::uint32_t>(value);
  }

  void finish() {
    skip_blanks();
    if (at_ < text_.size()) {
      refuse(fmt::format("expected the end of the file after it, got {}", next_for_message()));
    }
  }

 private:
  [[nodiscard]] bool starts_comment(std::size_t place) const {
    return text_.substr(place).starts_with("--") || text_.substr(place).starts_with("//");
  }

  void skip_blanks() {
    while ((at_ = std::min(text_.find_first_not_of(" \t\r\n\f\v", at_), text_.size())) < text_.size() &&
           starts_comment(at_)) {
      at_ = std::min(text_.find_first_of("\r\n", at_), text_.size());
    }
  }

  [[nodiscard]] std::string_view next_word() const {
    constexpr std::string_view kStops = " \t\r\n\f\v,[]";
    std::size_t end = at_;
    while (end < text_.size() && kStops.find(text_[end]) == std::string_view::npos && !starts_comment(end)) {
      ++end;
    }
    return text_.substr(at_, end - at_);
  }

  [[nodiscard]] std::string next_for_message() const {
    return at_ == text_.size()
               ? "the end of the file"
               : fmt::format("'{}'", excerpt(text_.substr(at_, std::max<std::size_t>(next_word().size(), 1))));
  }

  [[noreturn]] void refuse(std::string_view complaint) const {
    Lines lines(text_.substr(0, at_ + 1));
    while (lines.next()) {
    }
    fail("line {}, {}: {}", std::max<std::size_t>(lines.number(), 1), field_, complaint);
  }

  double number() {
    skip_blanks();
    const std::string_view word = next_word();
    const bool has_suffix =
        word.ends_with("i32") || word.ends_with("f32") || word.ends_with("i64") || word.ends_with("f64");
    double value = NAN;
    try {
      value = parse_real(word.substr(0, word.size() - (has_suffix ? 3 : 0)), "");
    } catch (const InvalidArgument&) {
      refuse(fmt::format("expected a number, got {}", next_for_message()));
    }
    if (!std::isfinite(value)) {
      refuse(fmt::format("expected a finite number, got {}", next_for_message()));
    }
    at_ += word.size();
    return value;
  }

  void take(char letter, std::string_view expected) {
    if (!is_at(letter)) {
      refuse(fmt::format("expected {}, got {}", expected, next_for_message()));
    }
    ++at_;
  }

  void read_list(Array& array, std::size_t axis) {
    take('[', "'['");
    const bool is_innermost = axis + 1 == array.shape.size();
    std::size_t count = 0;
    for (; !is_at(']') || (count == 0 && !is_innermost); ++count) {
      if (count > 0) {
        take(',', "',' or ']'");
      }
      is_innermost ? array.values.push_back(number()) : read_list(array, axis + 1);
    }
    if (array.shape[axis] != kAny && array.shape[axis] != count) {
      refuse(fmt::format("this row has {} values, and those before it {}", count, array.shape[axis]));
    }
    array.shape[axis] = count;
    ++at_;
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::string_view field_;
};

std::vector<pricing::BridgeStep> read_bridge(Reader& reader, std::size_t dates) {
  std::vector<pricing::BridgeStep> bridge(dates);
  const std::vector<double> indices = reader.reals("bridge indices", {3, dates}).values;
  for (std::size_t step = 0; step < dates; ++step) {
    bridge[step].target = reader.checked_integer(indices[step]);
    bridge[step].left = reader.checked_integer(indices[dates + step]);
    bridge[step].right = reader.checked_integer(indices[2 * dates + step]);
  }
  const std::vector<double> weights = reader.reals("bridge weights", {3, dates}).values;
  for (std::size_t step = 0; step < dates; ++step) {
    bridge[step].deviation = weights[step];
    bridge[step].left_weight = weights[dates + step];
    bridge[step].right_weight = weights[2 * dates + step];
  }
  return bridge;
}

}  // namespace

pricing::finpar::OptionPricing parse_option_pricing(std::string_view text) {
  Reader reader(text);
  pricing::finpar::OptionPricing input;
  input.contract = reader.integer("contract");
  input.paths = reader.integer("number of paths");
  const bool has_counts = !reader.is_at('[');
  input.dates = has_counts ? reader.integer("number of dates") : kAny;
  input.assets = has_counts ? reader.integer("number of assets") : kAny;
  input.models = has_counts ? reader.integer("number of models") : kAny;
  input.bits = has_counts ? reader.integer("number of bits") : kAny;

  const Array directions = reader.reals("direction integers", {kAny, input.bits});
  input.bits = directions.shape[1];
  std::ranges::transform(directions.values, std::back_inserter(input.directions),
                         [&](double value) { return reader.checked_integer(value); });
  Array factors = reader.reals("Cholesky factor", {input.models, input.assets, input.assets});
  input.models = factors.shape[0];
  input.assets = factors.shape[1];
  if (factors.shape[2] != input.assets) {
    fail("the Cholesky factor must be square, got {} rows of {}", input.assets, factors.shape[2]);
  }
  input.factors = std::move(factors.values);
  Array volatilities = reader.reals("volatilities", {input.models, input.dates, input.assets});
  input.dates = volatilities.shape[1];
  input.volatilities = std::move(volatilities.values);
  if (directions.shape[0] != input.dates * input.assets) {
    fail("the direction integers must have a row for each of {} dates times {} assets, got {}", input.dates,
         input.assets, directions.shape[0]);
  }
  input.drifts = reader.reals("drifts", {input.models, input.dates, input.assets}).values;
  input.spots = reader.reals("starting prices", {input.models, input.assets}).values;
  input.multipliers = reader.reals("deterministic values", {input.models, kAny}).values;
  input.discounts = reader.reals("discounts", {input.models, kAny}).values;
  input.bridge = read_bridge(reader, input.dates);
  reader.finish();
  return input;
}

pricing::finpar::LocVolCalib parse_locvol_calib(std::string_view text) {
  Reader reader(text);
  // Braces evaluate from left to right.
  const pricing::finpar::LocVolCalib input{
      reader.integer("number of strikes"),
      {reader.integer("points in x"), reader.integer("points in y"), reader.integer("points in time")},
      {reader.real("s0"), reader.real("maturity"), reader.real("alpha"), reader.real("nu"), reader.real("beta")}};
  reader.finish();
  return input;
}

}  // namespace warpdice::io
