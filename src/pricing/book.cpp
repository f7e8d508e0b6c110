#include "pricing/methods.hpp"

namespace warpdice::pricing {

std::vector<Outcome> price_book(Workspace& workspace, std::span<const Trade> book) {
  std::vector<Outcome> outcomes;
  outcomes.reserve(book.size());
  for (const Trade& trade : book) {
    try {
      outcomes.push_back(
          {price_job(workspace, checked_job(trade.market, trade.dates, trade.contract, trade.sampling))});
    } catch (const DeviceError&) {
      throw;
    } catch (const Error& error) {
      outcomes.push_back({.failure = error.what()});
    }
  }
  return outcomes;
}

}  // namespace warpdice::pricing
