#include "life/builder.hpp"

#include <algorithm>
#include <cstring>

#include "life/cells.hpp"
#include "life/geometry.hpp"
#include "runtime/fail.hpp"

namespace warpdice::life {
namespace {

void check_run(Point first, std::int64_t length) {
  if (!contains(kAllPlaces, first) || length > kReach - first.x) {
    fail("a coordinate must be from -2^24 to 2^24 - 1, got {}{}", point_text(first),
         length > 1 ? fmt::format(" and {} cells on", length - 1) : "");
  }
}

unsigned bit_of(std::int64_t x) { return static_cast<unsigned>(x + kReach) % kBrickWidth; }

}  // namespace

void PatternBuilder::add(Point first, std::int64_t length, std::uint8_t state) {
  check_run(first, length);
  for (const std::int64_t end = first.x + length; first.x < end && state != 0;) {
    const auto count = static_cast<unsigned>(std::min<std::int64_t>(kBrickWidth - bit_of(first.x), end - first.x));
    set(first, (~0U >> (kBrickWidth - count)) << bit_of(first.x), state);
    first.x += count;
  }
}

void PatternBuilder::add_row(Point first, std::span<const std::uint8_t> states) {
  check_run(first, static_cast<std::int64_t>(states.size()));
  while (!states.empty()) {
    const unsigned count = std::min<unsigned>(kBrickWidth - bit_of(first.x), static_cast<unsigned>(states.size()));
    std::uint32_t living = 0;
    for (unsigned k = 0; k < count; ++k) {
      living |= (states[k] == 1 ? 1U : 0U) << k;
      if (states[k] > 1) {
        set(first, 1U << (bit_of(first.x) + k), states[k]);
      }
    }
    if (living != 0) {
      set(first, living << bit_of(first.x), 1);
    }
    first.x += count;
    states = states.subspan(count);
  }
}

std::size_t PatternBuilder::number_of(Key key) {
  if (key != last_key_) {
    const auto [entry, is_new] = numbers_.try_emplace(key, numbers_.size());
    last_key_ = key;
    last_number_ = entry->second;
    // Memory is checked at each doubling. A growing vector and the finished pattern each hold a second copy.
    if (is_new && std::has_single_bit(numbers_.size())) {
      require_room(*cpu_processor(Device::cpu()),
                   4.0 * sizeof(std::uint32_t) * kBrickWords * static_cast<double>(numbers_.size() * planes_.size()),
                   "so large a pattern");
    }
  }
  return last_number_;
}

void PatternBuilder::set(Point cell, std::uint32_t bits, std::uint8_t state) {
  const std::size_t number = number_of(key_of(brick_with(cell)));
  const unsigned wanted = planes_of_state(state);
  planes_.resize(std::max<std::size_t>(planes_.size(), bits_for(wanted)));
  const std::size_t place =
      number * kBrickWords +
      static_cast<std::size_t>((cell.z + kReach) % kBrickSide * kBrickSide + (cell.y + kReach) % kBrickSide);
  std::uint32_t occupied = 0;
  std::uint32_t differing = 0;
  for (std::size_t plane = 0; plane < planes_.size(); ++plane) {
    planes_[plane].resize(numbers_.size() * kBrickWords);
    std::uint32_t& word = planes_[plane][place];
    const std::uint32_t own = ((wanted >> plane) & 1U) != 0 ? bits : 0;
    occupied |= word;
    differing |= word ^ own;
    word |= own;
  }
  if (const std::uint32_t clash = bits & occupied & differing; clash != 0) {
    fail("the cell {} is given twice, with different states",
         point_text({cell.x - bit_of(cell.x) + low_bit(clash), cell.y, cell.z}));
  }
}

Pattern PatternBuilder::finish() {
  std::vector<std::pair<Key, std::size_t>> order(numbers_.begin(), numbers_.end());
  std::ranges::sort(order);
  Bricks bricks(Device::cpu(), order.size(), static_cast<unsigned>(planes_.size()));
  std::uint32_t* to = bricks.words.data();
  for (Key* key = bricks.keys.data(); const auto& [own_key, number] : order) {
    *key++ = own_key;
    for (const std::vector<std::uint32_t>& plane : planes_) {
      to = std::copy_n(&plane[number * kBrickWords], kBrickWords, to);
    }
  }
  return Pattern(std::move(bricks));
}

Pattern pattern_of_grid(std::span<const std::uint8_t> states, const Box& box) {
  PatternBuilder builder;
  const auto width = static_cast<std::size_t>(size_of(box).x);
  for (std::int64_t z = box.low.z; z <= box.high.z; ++z) {
    for (std::int64_t y = box.low.y; y <= box.high.y; ++y, states = states.subspan(width)) {
      builder.add_row({box.low.x, y, z}, states.first(width));
    }
  }
  return builder.finish();
}

}  // namespace warpdice::life
