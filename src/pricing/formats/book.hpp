// A book of trades, which is read and priced a batch at a time.
#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "pricing/formats/job_keys.hpp"

namespace warpdice::io {

/// Goes through a book's trades once.
class BookReader {
 public:
  BookReader() = default;
  virtual ~BookReader() = default;
  BookReader(const BookReader&) = delete;
  BookReader& operator=(const BookReader&) = delete;

  [[nodiscard]] virtual std::size_t rough_size() const = 0;

  /// Goes to the next trade, even if that cannot be read. Returns false at the end.
  virtual bool next() = 0;

  /// Empty if the trade has none.
  [[nodiscard]] virtual std::string id() const = 0;

  /// Lays the trade's keys over the shared ones. Throws if it cannot be read.
  virtual void read_into(JobKeys& keys) = 0;
};

struct BookRow {
  /// For a trade without one, its number from 1.
  std::string id;
  /// Without sensitivities, of which a surface has thousands for each trade.
  pricing::Outcome outcome;
};

struct PricedBook {
  std::deque<BookRow> rows;
  std::size_t failures = 0;
  /// The most assets of a trade that has Greeks.
  std::size_t assets_with_greeks = 0;
  bool has_gamma_and_theta = false;
  /// Whether any price depends on the seed that was drawn.
  bool uses_drawn_seed = false;
};

using PriceBatch = std::function<std::vector<pricing::Outcome>(std::span<const pricing::Trade>)>;

/// `changes` overrule each trade's keys, and `drawn` is the seed of those that then have none.
PricedBook price_in_batches(BookReader& reader, const JobKeys& shared, const SamplingKeys& changes, Seed drawn,
                            const PriceBatch& price);

}  // namespace warpdice::io
