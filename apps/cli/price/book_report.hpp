// The results of a book, with a row for each trade.
#pragma once

#include <string>
#include <vector>

#include "cli/common/report.hpp"
#include "pricing/formats/book.hpp"

namespace warpdice::cli {

/// NaN for a trade without one.
std::vector<double> prices_of(const io::PricedBook& book);

std::string book_csv(const io::PricedBook& book);

/// The summary's keys come first.
std::string book_json(const io::PricedBook& book, const Record& summary);

}  // namespace warpdice::cli
