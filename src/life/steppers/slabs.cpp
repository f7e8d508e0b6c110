#include "life/steppers/slabs.hpp"

#include <numeric>

#include "life/steppers/halos.hpp"

namespace warpdice::life {
namespace {

using runtime::Team;

constexpr std::size_t kInMessage = std::size_t{1} << 20;

template <class T>
void send_all(Team& team, unsigned to, const T* values, std::size_t count) {
  for (std::size_t done = 0; done < count; done += kInMessage) {
    team.send(to, Team::message_of(values + done, std::min(kInMessage, count - done)));
  }
}

template <class T>
void receive_all(Team& team, unsigned from, T* values, std::size_t count) {
  for (std::size_t done = 0; done < count; done += kInMessage) {
    const Team::Message message = team.receive(from);
    std::memcpy(values + done, message.data(), message.size());
  }
}

/// A contiguous range of a list of bricks.
struct Range {
  std::size_t first, count;
};

void send_bricks(Team& team, unsigned to, const Bricks& bricks, Range range) {
  const std::size_t each = std::size_t{bricks.planes} * kBrickWords;
  send_all(team, to, bricks.keys.data() + range.first, range.count);
  send_all(team, to, bricks.words.data() + range.first * each, range.count * each);
}

void receive_bricks(Team& team, unsigned from, Bricks& bricks, Range range) {
  const std::size_t each = std::size_t{bricks.planes} * kBrickWords;
  receive_all(team, from, bricks.keys.data() + range.first, range.count);
  receive_all(team, from, bricks.words.data() + range.first * each, range.count * each);
}

void copy_first(const Bricks& from, Bricks& to, std::size_t count) {
  std::copy_n(from.keys.data(), count, to.keys.data());
  std::copy_n(from.words.data(), count * from.planes * kBrickWords, to.words.data());
}

Range range_in(const Bricks& bricks, const Window& window) {
  const std::span keys(bricks.keys.data(), bricks.keys.size());
  const auto before = [&](std::int64_t z) {
    const Key first_key = key_of({0, 0, brick_with({0, 0, z + kBrickSide - 1}).z});
    return static_cast<std::size_t>(std::ranges::lower_bound(keys, first_key) - keys.begin());
  };
  const std::size_t first = before(window.corner.z);
  return {first, before(window.corner.z + window.size.z) - first};
}

Box around_both(const Box& a, const Box& b) {
  return {each_axis(a.low, b.low, std::ranges::min), each_axis(a.high, b.high, std::ranges::max)};
}

}  // namespace

unsigned max_slabs(const Space& space) { return static_cast<unsigned>((space.size.z + kBrickSide - 1) / kBrickSide); }

Window Slabs::window_of(unsigned rank) const {
  const auto start = [&](std::int64_t number) {
    return std::min(space_.size.z, max_slabs(space_) * number / team_->size() * kBrickSide);
  };
  return {.corner = {0, 0, start(rank)},
          .size = {space_.size.x, space_.size.y, start(rank + 1) - start(rank)},
          .wraps = space_.boundary == Boundary::torus};
}

std::unique_ptr<Stepper> Slabs::stepper(Processor& processor, const Rule& rule,
                                        std::optional<std::uint32_t> spare_layers) const {
  return halo_stepper(*team_, processor, rule, window(), spare_layers);
}

Pattern Slabs::scatter(const Pattern& pattern) const {
  const Bricks& all = bricks_of(pattern);
  std::vector<std::size_t> counts(team_->size());
  for (unsigned rank = 0; rank < team_->size(); ++rank) {
    counts[rank] = team_->of_root(range_in(all, window_of(rank)).count);
  }
  Bricks own(Device::cpu(), counts[team_->rank()], team_->of_root(all.planes));
  if (team_->is_root()) {
    copy_first(all, own, counts[0]);
    for (unsigned rank = 1; rank < team_->size(); ++rank) {
      send_bricks(*team_, rank, all, range_in(all, window_of(rank)));
    }
  } else {
    receive_bricks(*team_, 0, own, {0, own.keys.size()});
  }
  return Pattern(std::move(own));
}

Pattern Slabs::gather(const Pattern& own) const {
  const Bricks& part = bricks_of(own);
  const std::vector<std::size_t> counts = team_->of_each(part.keys.size());
  const std::size_t total = std::reduce(counts.begin(), counts.end());
  const bool is_for_all = total <= kMaxBricksForAll;
  Bricks all(Device::cpu(), team_->is_root() || is_for_all ? total : 0, part.planes);
  if (!team_->is_root()) {
    send_bricks(*team_, 0, part, {0, part.keys.size()});
    receive_bricks(*team_, 0, all, {0, all.keys.size()});
    return Pattern(std::move(all));
  }
  copy_first(part, all, counts[0]);
  std::size_t first = counts[0];
  for (unsigned rank = 1; rank < team_->size(); first += counts[rank++]) {
    receive_bricks(*team_, rank, all, {first, counts[rank]});
  }
  for (unsigned rank = 1; is_for_all && rank < team_->size(); ++rank) {
    send_bricks(*team_, rank, all, {0, total});
  }
  return Pattern(std::move(all));
}

Summary Slabs::total(const Summary& own) const {
  Summary sum;
  for (const Summary& part : team_->of_each(own)) {
    sum.population += part.population;
    sum.decaying += part.decaying;
    sum.hash = (sum.hash + part.hash) % hash::kPrime;
    if (part.bounds) {
      sum.bounds = around_both(sum.bounds.value_or(*part.bounds), *part.bounds);
    }
  }
  return sum;
}

}  // namespace warpdice::life
