// The loop of `choice` that NumPy's operations cannot do quickly.
#include <algorithm>
#include <bit>
#include <unordered_map>
#include <vector>

#include "calls.hpp"
#include "memory.hpp"

namespace warpdice::python {
namespace {

/// Tells most values that occur only once from the others.
class RepeatFilter {
 public:
  explicit RepeatFilter(std::span<const std::int64_t> values)
      : shift_(std::countl_zero(16 * values.size() + 64)), cells_((~std::uint64_t{0} >> shift_) / 32 + 1) {
    for (const std::int64_t value : values) {
      const std::uint64_t hash = hash_of(value);
      std::uint64_t& cell = cells_[hash / 32];
      const std::uint64_t seen = std::uint64_t{1} << (hash % 32);
      cell |= seen | ((cell & seen) << 32);
    }
  }

  [[nodiscard]] bool may_repeat(std::int64_t value) const {
    const std::uint64_t hash = hash_of(value);
    return ((cells_[hash / 32] >> (32 + hash % 32)) & 1U) != 0;
  }

 private:
  [[nodiscard]] std::uint64_t hash_of(std::int64_t value) const {
    return static_cast<std::uint64_t>(value) * 0x9E3779B97F4A7C15U >> shift_;
  }

  int shift_;
  /// The low half has a bit for each hash that was seen, and the high half for each that was seen again.
  std::vector<std::uint64_t> cells_;
};

/// The start of Fisher and Yates's shuffle of 0, 1, 2 and so on: place k swaps with partners[k], which is at least k.
/// Replaces each partner by what its swap brings. Only the swaps that a later one may meet are remembered.
void follow_swaps(std::span<std::int64_t> partners) {
  const RepeatFilter filter(partners);
  const auto count = std::ssize(partners);
  std::unordered_map<std::int64_t, std::int64_t> moved;
  moved.reserve(partners.size() / 8);
  std::vector<bool> was_partner(partners.size());
  std::int64_t place = 0;
  for (std::int64_t& partner : partners) {
    runtime::allow_interrupt_at(static_cast<std::uint64_t>(place));
    if (partner < count || filter.may_repeat(partner)) {
      const std::int64_t leaving = was_partner[static_cast<std::size_t>(place)] ? moved.at(place) : place;
      if (partner < count) {
        was_partner[static_cast<std::size_t>(partner)] = true;
      }
      partner = std::exchange(moved.try_emplace(partner, partner).first->second, leaving);
    }
    ++place;
  }
}

}  // namespace

void bind_selection(nb::module_& module) {
  module.def("follow_swaps", [](nb::handle array) {
    const Elements partners(array, Device::cpu());
    without_gil([&] { follow_swaps(partners.on_host<std::int64_t>()); });
  });
}

}  // namespace warpdice::python
