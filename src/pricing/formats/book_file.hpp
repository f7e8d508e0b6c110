// Books as tables, as JSON, and as columns in memory.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "pricing/formats/book.hpp"
#include "pricing/formats/trade_row.hpp"

namespace warpdice::io {

/// The text must outlive the reader. Throws if the header is bad.
std::unique_ptr<BookReader> table_book(std::string_view text, NamedFiles files);

/// `trades` is a list in the document.
std::unique_ptr<BookReader> json_book(std::unique_ptr<JsonDocument> document, const Json& trades, NamedFiles files);

struct BookColumn {
  TradeColumn column;
  std::variant<std::span<const double>, std::vector<Cell>> cells;
};

/// Each column has so many rows, whose numbers and text must outlive the reader.
std::unique_ptr<BookReader> column_book(std::vector<BookColumn> columns, std::size_t rows);

}  // namespace warpdice::io
