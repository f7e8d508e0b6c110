// Builds an alias table by Vose's method (1991), in integers, so that nothing is left over and a weight of zero
// is never drawn.
//
// Each column holds the same capacity. Going from the last column to the first, the light ones are topped up from the
// heavy ones in turn. A heavy column that falls short by giving is topped up from the next heavy one.
#include "random/tables/categorical.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <utility>
#include <vector>

#include "random/tables/masses.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/tables.hpp"

namespace warpdice {
namespace {

using detail::AliasColumn;
using random::Mass;
using Formulas = detail::ScalarFormulas<double>;

double largest_of(std::span<const double> weights) {
  if (weights.empty() || weights.size() > std::numeric_limits<std::int32_t>::max()) {
    fail("categorical: there must be from 1 to 2^31 - 1 weights, got {}", weights.size());
  }
  // The bits of numbers that are not negative have their order, and compare faster.
  std::uint64_t top = 0;
  for (const double weight : weights) {
    top = std::max(top, std::bit_cast<std::uint64_t>(weight + 0.0));
  }
  if (top >= Formulas::kInfinityBits) {
    const auto bad = std::ranges::find_if(weights, [](double weight) { return !std::isfinite(weight) || weight < 0; });
    fail("categorical: p[{}] must be finite and not negative, got {}", bad - weights.begin(), *bad);
  }
  const auto largest = std::bit_cast<double>(top);
  if (!Formulas::is_scale(largest)) {
    fail("categorical: the largest weight must be at least {}, got {}", Formulas::kSmallestScale, largest);
  }
  return largest;
}

Mass sum_of_shares(std::span<const double> weights, double largest) {
  Mass sum = 0;
  for (std::size_t k = 0; k < weights.size(); ++k) {
    runtime::allow_interrupt_at(k);
    sum += random::share_of(weights[k], largest);
  }
  return sum;
}

/// The weights as masses.
class Masses : public random::MassScale {
 public:
  explicit Masses(std::span<const double> weights) : Masses(weights, largest_of(weights)) {}

  [[nodiscard]] std::uint64_t share(std::size_t k) const { return random::share_of(weights_[k], largest_); }

 private:
  Masses(std::span<const double> weights, double largest)
      : MassScale(weights.size(), sum_of_shares(weights, largest)), weights_(weights), largest_(largest) {}

  std::span<const double> weights_;
  double largest_;
};

Buffer<AliasColumn> alias_columns(const Masses& masses) {
  Buffer<AliasColumn> table(Device::cpu(), masses.size());
  AliasColumn* const columns = table.data();
  // The light columns fill this from the front, and the heavy ones from the back. Each holds its share until its turn.
  std::vector<std::uint32_t> turns(masses.size());
  std::size_t lights = 0;
  std::size_t heavy = masses.size() - 1;
  for (std::size_t k = masses.size(); k-- > 0;) {
    runtime::allow_interrupt_at(k);
    columns[k] = {.threshold = masses.share(k), .alias = k};
    const std::size_t is_light = masses.is_light(columns[k].threshold) ? 1 : 0;
    turns[lights] = turns[heavy] = static_cast<std::uint32_t>(k);
    lights += is_light;
    heavy -= 1 - is_light;
  }
  // The masses average the capacity exactly, so while one is short, another has more.
  heavy = masses.size() - 1;
  Mass left = masses.mass_of(columns[turns[heavy]].threshold);
  for (std::size_t light = 0; light < lights; ++light) {
    runtime::allow_interrupt_at(light);
    const Mass own = masses.mass_of(columns[turns[light]].threshold);
    columns[turns[light]] = {.threshold = masses.threshold_of(own), .alias = turns[heavy]};
    for (left -= masses.capacity() - own; left < masses.capacity(); --heavy) {
      const std::uint32_t next = turns[heavy - 1];
      columns[turns[heavy]] = {.threshold = masses.threshold_of(left), .alias = next};
      left = masses.mass_of(columns[next].threshold) - (masses.capacity() - left);
    }
  }
  for (std::size_t turn = lights; turn <= heavy; ++turn) {
    columns[turns[turn]].threshold = 0;
  }
  return table;
}

/// Works out single columns of that table from running totals, as Hübschle-Schneider and Sanders (2019) split it.
/// Turn t is that of column size - 1 - t.
class SingleColumns {
 public:
  explicit SingleColumns(const Masses& masses) : masses_(masses), starts_(1) {
    for (std::size_t first = 0; first < masses.size(); first += kBlock) {
      runtime::allow_interrupt_at(first);
      starts_.push_back(advanced(starts_.back(), first, std::min(first + kBlock, masses.size())));
    }
  }

  AliasColumn operator[](std::size_t column) const {
    const std::size_t turn = masses_.size() - 1 - column;
    const std::uint64_t share = masses_.share(column);
    const Totals totals = advanced(starts_[turn / kBlock], turn / kBlock * kBlock, turn + 1);
    if (masses_.is_light(share)) {
      const Mass own = masses_.mass_of(share);
      const Mass taken_before = totals.deficit - (masses_.capacity() - own);
      return {masses_.threshold_of(own), giver_of(taken_before)};
    }
    if (starts_.back().deficit == totals.surplus) {
      return {0, column};
    }
    const Mass taken = first_where([&](const Totals& at) { return at.deficit > totals.surplus; }).deficit;
    return {masses_.threshold_of(masses_.capacity() - (taken - totals.surplus)),
            masses_.size() - first_where([&](const Totals& at) { return at.heavies > totals.heavies; }).turns};
  }

 private:
  static constexpr std::size_t kBlock = 64;

  /// Over the first so many turns: what the light columns lack, and what the heavy ones have to spare.
  struct Totals {
    Mass deficit, surplus;
    std::size_t turns, heavies;
  };

  [[nodiscard]] Totals advanced(Totals totals, std::size_t first, std::size_t end) const {
    Mass all = 0;
    Mass light = 0;
    std::size_t lights = 0;
    for (std::size_t turn = first; turn < end; ++turn) {
      const std::uint64_t share = masses_.share(masses_.size() - 1 - turn);
      const std::uint64_t is_light = masses_.is_light(share) ? 1 : 0;
      all += share;
      light += share & (0 - is_light);
      lights += is_light;
    }
    const std::size_t heavies = end - first - lights;
    return {.deficit = totals.deficit + masses_.capacity() * lights - masses_.mass_of(light),
            .surplus = totals.surplus + masses_.mass_of(all - light) - masses_.capacity() * heavies,
            .turns = end,
            .heavies = totals.heavies + heavies};
  }

  /// The condition is false before the first turn, and stays true once it is.
  template <class Condition>
  [[nodiscard]] Totals first_where(const Condition& holds) const {
    Totals totals = *(std::ranges::partition_point(starts_, std::not_fn(holds)) - 1);
    while (!holds(totals)) {
      totals = advanced(totals, totals.turns, totals.turns + 1);
    }
    return totals;
  }

  /// The heavy column that is giving once so much has been taken.
  [[nodiscard]] std::uint64_t giver_of(Mass taken) const {
    return masses_.size() - first_where([&](const Totals& at) { return at.heavies > 0 && at.surplus >= taken; }).turns;
  }

  const Masses& masses_;
  std::vector<Totals> starts_;
};

std::shared_ptr<const Buffer<AliasColumn>> on_device(const Device& device, Buffer<AliasColumn> columns) {
  if (device.backend() == Backend::cpu) {
    return std::make_shared<Buffer<AliasColumn>>(std::move(columns));
  }
  return std::make_shared<Buffer<AliasColumn>>(device, std::as_const(columns).span());
}

}  // namespace

Categorical::Categorical(const Device& device, std::span<const double> weights)
    : columns_(on_device(device, alias_columns(Masses(weights)))) {}

kernel::Categorical Categorical::view() const {
  return kernel::Categorical({columns_->data(), static_cast<std::uint32_t>(columns_->size())});
}

void random::fill_by_weights(Generator& generator, Span<std::int64_t> out, std::span<const double> weights) {
  constexpr std::size_t kColumnsForOneDraw = 128;
  if (out.device().backend() != Backend::cpu || out.size() > weights.size() / kColumnsForOneDraw) {
    generator.fill(out, Categorical(out.device(), weights));
    return;
  }
  using Sampler = detail::CategoricalSampler;
  const Masses masses(weights);
  const SingleColumns columns(masses);
  const auto keys = detail::attempt_keys<Sampler, double>(generator.seed().value, 0);
  const std::uint64_t first = generator.offset();
  generator.discard(out.size());
  for (std::size_t k = 0; k < out.size(); ++k) {
    runtime::allow_interrupt_at(k);
    const std::uint64_t word =
        detail::index_noise<Sampler, double>(keys, generator.stream().value, first + k, 0).word[0];
    const std::uint64_t own = detail::high_product(word, weights.size());
    const AliasColumn column = columns[own];
    out.data()[k] = static_cast<std::int64_t>(word * weights.size() < column.threshold ? own : column.alias);
  }
}

}  // namespace warpdice
