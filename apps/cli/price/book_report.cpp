#include "cli/price/book_report.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/input.hpp"
#include "io/tables/csv.hpp"
#include "io/tables/decimals.hpp"

namespace warpdice::cli {
namespace book_report {
namespace {

using pricing::Estimate;
using pricing::Valuation;

struct AssetGreek {
  std::string_view name;
  std::vector<Estimate> Valuation::* estimates;
};

struct ScalarGreek {
  std::string_view name;
  std::optional<Estimate> Valuation::* estimate;
};

constexpr std::array kAssetGreeks{AssetGreek{"delta", &Valuation::deltas}, AssetGreek{"gamma", &Valuation::gammas},
                                  AssetGreek{"vega", &Valuation::vegas}};
constexpr std::array kScalarGreeks{ScalarGreek{"theta", &Valuation::theta}, ScalarGreek{"rho", &Valuation::rho}};
constexpr Estimate kMissing{NAN, NAN};

const Valuation& valuation_of(const io::BookRow& row) {
  static const Valuation kNone{.price = kMissing, .error = NAN};
  return row.outcome.valuation ? *row.outcome.valuation : kNone;
}

void add_number(std::string& text, double value, std::string_view if_missing) {
  std::array<char, 32> digits{};
  text += std::isfinite(value)
              ? std::string_view(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value))
              : if_missing;
}

void add_cells(std::string& text, std::initializer_list<double> values) {
  for (const double value : values) {
    add_number(text += ',', value, "");
  }
}

/// An apostrophe keeps a spreadsheet from running the text as a formula.
std::string text_cell(std::string_view text) {
  const bool is_formula = io::trimmed(text).find_first_of("=+-@") == 0 && !io::number_in(text);
  return io::csv_field(is_formula ? "'" + std::string(text) : text);
}

/// Calls visit(name, asset or none, estimate) for each Greek that the table has a column for.
template <class Visit>
void for_each_greek(const io::PricedBook& book, const Valuation& valuation, const Visit& visit) {
  const auto is_wanted = [&](std::string_view name) {
    return book.assets_with_greeks > 0 && (book.has_gamma_and_theta || (name != "gamma" && name != "theta"));
  };
  for (const auto& [name, member] : kAssetGreeks) {
    const std::vector<Estimate>& estimates = valuation.*member;
    for (std::size_t asset = 0; is_wanted(name) && asset < book.assets_with_greeks; ++asset) {
      visit(name, book.assets_with_greeks > 1 ? std::optional(asset) : std::nullopt,
            asset < estimates.size() ? estimates[asset] : kMissing);
    }
  }
  for (const auto& [name, member] : kScalarGreeks) {
    if (is_wanted(name)) {
      visit(name, std::nullopt, (valuation.*member).value_or(kMissing));
    }
  }
}

template <class Items, class Add>
void add_list(std::string& text, const Items& items, const Add& add, std::string_view separator = ", ") {
  text += '[';
  std::string_view before;
  for (const auto& item : items) {
    text += std::exchange(before, separator);
    add(item);
  }
  text += ']';
}

void add_greeks(std::string& text, const Valuation& valuation) {
  for (const auto& [name, member] : kAssetGreeks) {
    if (const std::vector<Estimate>& estimates = valuation.*member; !estimates.empty()) {
      text.append(", \"").append(name).append("s\": ");
      add_list(text, estimates, [&](const Estimate& one) { add_number(text, one.value, "null"); });
      text.append(", \"").append(name).append("_standard_errors\": ");
      add_list(text, estimates, [&](const Estimate& one) { add_number(text, one.standard_error, "null"); });
    }
  }
  for (const auto& [name, member] : kScalarGreeks) {
    if (const std::optional<Estimate>& estimate = valuation.*member; estimate) {
      add_number(text.append(", \"").append(name).append("\": "), estimate->value, "null");
      add_number(text.append(", \"").append(name).append("_standard_error\": "), estimate->standard_error, "null");
    }
  }
}

void add_trade(std::string& text, const io::BookRow& row) {
  const Valuation& valuation = valuation_of(row);
  text.append("\n    {\"id\": ").append(io::json_string(row.id));
  add_number(text += ", \"price\": ", valuation.price.value, "null");
  add_number(text += ", \"error\": ", valuation.error, "null");
  if (!row.outcome.valuation) {
    text.append(R"(, "method": null, "warnings": [], "failure": )").append(io::json_string(row.outcome.failure)) += '}';
    return;
  }
  add_number(text += ", \"standard_error\": ", valuation.price.standard_error, "null");
  text += fmt::format(R"(, "method": "{}", "is_lower_bound": {}, "paths": {}, "steps": {})",
                      io::name_of(valuation.method, io::kMethods), valuation.is_lower_bound, valuation.paths,
                      valuation.steps);
  add_greeks(text, valuation);
  add_list(text += ", \"warnings\": ", valuation.warnings,
           [&](const std::string& one) { text += io::json_string(one); });
  text += ", \"failure\": null}";
}

}  // namespace
}  // namespace book_report

std::vector<double> prices_of(const io::PricedBook& book) {
  std::vector<double> prices(book.rows.size());
  std::ranges::transform(book.rows, prices.begin(),
                         [](const io::BookRow& row) { return book_report::valuation_of(row).price.value; });
  return prices;
}

std::string book_csv(const io::PricedBook& book) {
  using namespace book_report;
  std::string text = "id,price,error,method,is_lower_bound";
  for_each_greek(book, {}, [&](std::string_view name, std::optional<std::size_t> asset, Estimate /*estimate*/) {
    text += fmt::format(",{0}{1},{0}_error{1}", name, asset ? fmt::format("[{}]", *asset) : "");
  });
  text += ",warnings,failure\n";
  for (const io::BookRow& row : book.rows) {
    const Valuation& valuation = valuation_of(row);
    add_cells(text += text_cell(row.id), {valuation.price.value, valuation.error});
    if (row.outcome.valuation) {
      text.append(",").append(io::name_of(valuation.method, io::kMethods)) +=
          valuation.is_lower_bound ? ",true" : ",false";
    } else {
      text += ",,";
    }
    for_each_greek(book, valuation,
                   [&](std::string_view /*name*/, std::optional<std::size_t> /*asset*/, Estimate greek) {
                     add_cells(text, {greek.value, greek.standard_error});
                   });
    text.append(",").append(text_cell(fmt::to_string(fmt::join(valuation.warnings, ". "))));
    text.append(",").append(text_cell(row.outcome.failure)) += '\n';
  }
  return text;
}

std::string book_json(const io::PricedBook& book, const Record& summary) {
  using namespace book_report;
  // A Record for each of a million trades would take gigabytes, so their text is written directly.
  std::string text = to_json(summary);
  text.erase(text.rfind('\n'));
  add_list(text += ",\n  \"prices\": ", prices_of(book), [&](double price) { add_number(text, price, "null"); });
  add_list(text += ",\n  \"errors\": ", book.rows,
           [&](const io::BookRow& row) { add_number(text, valuation_of(row).error, "null"); });
  add_list(text += ",\n  \"trades\": ", book.rows, [&](const io::BookRow& row) { add_trade(text, row); }, ",");
  text += "\n}\n";
  return text;
}

}  // namespace warpdice::cli
