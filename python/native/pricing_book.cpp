// Books of trades. Their results cross to Python a column at a time.
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#include <cmath>
#include <deque>

#include "memory.hpp"
#include "pricer.hpp"
#include "pricing/formats/book_file.hpp"
#include "warpdice/random.hpp"

namespace warpdice::python {
namespace books {
namespace {

using pricing::Estimate;
using pricing::Valuation;

/// A file may hold any bytes, and a message may cut a letter in two.
nb::object str_of(std::string_view text) {
  return nb::steal(PyUnicode_DecodeUTF8(text.data(), static_cast<Py_ssize_t>(text.size()), "replace"));
}

template <class Item>
nb::list list_of(const io::PricedBook& book, const Item& item_of) {
  nb::list all;
  for (const io::BookRow& row : book.rows) {
    all.append(item_of(row));
  }
  return all;
}

/// Row after row, as doubles. add(valuation, numbers) appends a row's.
template <class Add>
nb::bytes table_of(const io::PricedBook& book, const Add& add) {
  const Valuation none{.price = {NAN, NAN}, .error = NAN};
  std::vector<double> numbers;
  for (const io::BookRow& row : book.rows) {
    add(row.outcome.valuation ? *row.outcome.valuation : none, numbers);
  }
  return nb::bytes(numbers.data(), numbers.size() * sizeof(double));
}

nb::bytes numbers_of(const io::PricedBook& book) {
  return table_of(book, [](const Valuation& found, std::vector<double>& numbers) {
    numbers.insert(numbers.end(),
                   {found.price.value, found.error, found.price.standard_error, found.is_lower_bound ? 1.0 : 0.0,
                    static_cast<double>(found.paths), static_cast<double>(found.steps)});
  });
}

/// The deltas, gammas and vegas, then theta and rho, each as its value and its standard error.
nb::bytes greeks_of(const io::PricedBook& book) {
  return table_of(book, [&](const Valuation& found, std::vector<double>& numbers) {
    const auto add = [&](const std::optional<Estimate>& greek) {
      numbers.insert(numbers.end(), {greek ? greek->value : NAN, greek ? greek->standard_error : NAN});
    };
    for (const std::vector<Estimate>* greeks : {&found.deltas, &found.gammas, &found.vegas}) {
      for (std::size_t asset = 0; asset < book.assets_with_greeks; ++asset) {
        add(asset < greeks->size() ? std::optional((*greeks)[asset]) : std::nullopt);
      }
    }
    add(found.theta);
    add(found.rho);
  });
}

/// By row, for the rows that have any.
nb::dict warnings_of(const io::PricedBook& book) {
  nb::dict all;
  for (std::size_t row = 0; row < book.rows.size(); ++row) {
    if (const auto& found = book.rows[row].outcome.valuation; found && !found->warnings.empty()) {
      nb::list messages;
      for (const std::string& message : found->warnings) {
        messages.append(str_of(message));
      }
      all[nb::int_(row)] = messages;
    }
  }
  return all;
}

nb::list methods_of(const io::PricedBook& book) {
  std::vector<nb::object> names;
  for (std::size_t place = 0; place <= static_cast<std::size_t>(pricing::Method::monte_carlo); ++place) {
    names.push_back(str_of(io::first_name(io::kMethods, place)));
  }
  return list_of(book, [&](const io::BookRow& row) {
    return row.outcome.valuation ? names[static_cast<std::size_t>(row.outcome.valuation->method)] : nb::none();
  });
}

/// The list holds floats and strings, and must outlive the cells.
std::vector<io::Cell> cells_of(const nb::list& given) {
  std::vector<io::Cell> cells;
  cells.reserve(given.size());
  for (const nb::handle cell : given) {
    cells.push_back(nb::isinstance<nb::str>(cell) ? io::Cell(nb::cast<std::string_view>(cell))
                                                  : io::Cell(nb::cast<double>(cell)));
  }
  return cells;
}

/// Each column is a name with an array of doubles or a list, of so many rows.
nb::tuple price_columns(const nb::list& given, std::size_t rows, nb::handle market, const Device& device, bool in_f32,
                        const nb::dict& sampling) {
  std::deque<Elements> arrays;
  std::vector<io::BookColumn> columns;
  for (const nb::handle pair : given) {
    const nb::object cells = pair[1];
    const std::optional<io::TradeColumn> column = io::trade_column_named(nb::cast<std::string>(pair[0]));
    if (column && nb::isinstance<nb::list>(cells)) {
      columns.push_back({*column, cells_of(nb::borrow<nb::list>(cells))});
    } else if (column) {
      columns.push_back({*column, arrays.emplace_back(cells, Device::cpu()).on_host<const double>()});
    }
  }
  const io::Book book{job_keys_from(market).value_or(io::JobKeys()), io::column_book(std::move(columns), rows)};
  return priced_book(book, device, in_f32 ? pricing::Precision::f32 : pricing::Precision::f64, sampling);
}

}  // namespace
}  // namespace books

nb::tuple priced_book(const io::Book& book, const Device& device, pricing::Precision precision, const nb::dict& given) {
  const io::SamplingKeys changes = sampling_from(given);
  const Seed drawn = random_seed();
  io::PricedBook priced;
  with_kept_pricer(device, precision, [&](pricing::Pricer& pricer) {
    priced = price_in_batches(*book.trades, book.shared, changes, drawn,
                              [&](std::span<const pricing::Trade> batch) { return pricer.price(batch); });
  });
  return nb::make_tuple(std::move(priced), changes.seed.value_or(book.shared.sampling.seed.value_or(drawn.value)));
}

void bind_book(nb::module_& module) {
  using io::BookRow;
  using io::PricedBook;
  nb::class_<PricedBook>(module, "PricedBook")
      .def_prop_ro("ids",
                   [](const PricedBook& book) {
                     return books::list_of(book, [](const BookRow& row) { return books::str_of(row.id); });
                   })
      .def_prop_ro("failures",
                   [](const PricedBook& book) {
                     return books::list_of(book, [](const BookRow& row) {
                       return row.outcome.valuation ? nb::none() : books::str_of(row.outcome.failure);
                     });
                   })
      .def_prop_ro("methods", books::methods_of)
      .def_prop_ro("warnings", books::warnings_of)
      .def_ro("assets_with_greeks", &PricedBook::assets_with_greeks)
      .def_ro("has_gamma_and_theta", &PricedBook::has_gamma_and_theta)
      .def("numbers", books::numbers_of)
      .def("greeks", books::greeks_of);
  module.def("price_columns", books::price_columns, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg());
}

}  // namespace warpdice::python
