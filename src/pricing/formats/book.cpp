#include "pricing/formats/book.hpp"

#include <algorithm>

#include "runtime/interrupt.hpp"

namespace warpdice::io {
namespace book_batches {
namespace {

/// Enough trades to fill a GPU. Each has its own copy of the market, so a batch also ends at a count of numbers.
constexpr std::size_t kMaxTrades = 1 << 14, kMaxNumbers = 1 << 22;

std::size_t numbers_in(const pricing::Trade& trade) {
  const pricing::Market& market = trade.market;
  std::size_t count = trade.dates.size() + market.correlations.size() + 8 * market.spots.size();
  count += market.rate_curve ? 2 * market.rate_curve->times.size() : 0;
  for (const pricing::Curve& curve : market.dividend_curves) {
    count += 2 * curve.times.size();
  }
  for (const pricing::CashDividends& cash : market.cash_dividends) {
    count += 2 * cash.times.size();
  }
  for (const pricing::Surface& surface : market.surfaces) {
    count += surface.times.size() + surface.levels.size() + surface.volatilities.size();
  }
  if (const auto* const script = std::get_if<pricing::Script>(&trade.contract)) {
    count += script->text.size() / sizeof(double);
  } else if (const auto* const note = std::get_if<pricing::Autocallable>(&trade.contract)) {
    count += 3 * note->calls.size();
  }
  // Each number may come back as a sensitivity with its name.
  return trade.sampling.greeks ? 8 * count : count;
}

class Batch {
 public:
  Batch(PricedBook& book, const PriceBatch& price) : book_(book), price_(price) {}

  /// The trade is that of the book's last row.
  void add(pricing::Trade trade, bool has_own_seed) {
    numbers_ += numbers_in(trade);
    trades_.push_back(std::move(trade));
    entries_.push_back({&book_.rows.back(), has_own_seed});
  }

  [[nodiscard]] bool is_full() const { return trades_.size() >= kMaxTrades || numbers_ >= kMaxNumbers; }

  void price() {
    std::vector<pricing::Outcome> outcomes = trades_.empty() ? std::vector<pricing::Outcome>() : price_(trades_);
    for (std::size_t k = 0; k < outcomes.size(); ++k) {
      std::optional<pricing::Valuation>& valuation = outcomes[k].valuation;
      if (valuation) {
        valuation->sensitivities = std::vector<pricing::Sensitivity>();
        book_.assets_with_greeks = std::max(book_.assets_with_greeks, valuation->deltas.size());
        book_.has_gamma_and_theta |= trades_[k].sampling.greeks && trades_[k].sampling.gamma_and_theta;
        book_.uses_drawn_seed |= valuation->method == pricing::Method::monte_carlo && !entries_[k].has_own_seed;
      } else {
        ++book_.failures;
      }
      entries_[k].row->outcome = std::move(outcomes[k]);
    }
    trades_.clear();
    entries_.clear();
    numbers_ = 0;
  }

 private:
  struct Entry {
    BookRow* row;
    bool has_own_seed;
  };

  PricedBook& book_;
  const PriceBatch& price_;
  std::vector<pricing::Trade> trades_;
  std::vector<Entry> entries_;
  std::size_t numbers_ = 0;
};

}  // namespace
}  // namespace book_batches

PricedBook price_in_batches(BookReader& reader, const JobKeys& shared, const SamplingKeys& changes, Seed drawn,
                            const PriceBatch& price) {
  PricedBook book;
  book_batches::Batch batch(book, price);
  JobKeys keys;
  while (reader.next()) {
    runtime::allow_interrupt_at(book.rows.size());
    BookRow& row = book.rows.emplace_back();
    row.id = reader.id();
    if (row.id.empty()) {
      row.id = std::to_string(book.rows.size());
    }
    try {
      keys = shared;
      reader.read_into(keys);
      keys.sampling.change(changes);
      batch.add(keys.trade(drawn), keys.sampling.seed.has_value());
    } catch (const InvalidArgument& error) {
      row.outcome.failure = error.what();
      ++book.failures;
    }
    if (batch.is_full()) {
      batch.price();
    }
  }
  batch.price();
  return book;
}

}  // namespace warpdice::io
