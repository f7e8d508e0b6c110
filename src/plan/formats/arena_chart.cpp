#include "plan/formats/arena_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <tuple>

#include "io/charts/svg.hpp"

namespace warpdice::io {
namespace {

using plan::Placement;

constexpr std::size_t kMaxBoxes = 20'000;

std::string_view colour_of(std::string_view name) {
  constexpr std::array<std::string_view, 11> kColours = {"#93c5fd", "#fca5a5", "#86efac", "#fde047",
                                                         "#c4b5fd", "#fdba74", "#5eead4", "#f9a8d4",
                                                         "#bef264", "#a5b4fc", "#d6d3d1"};
  std::size_t hash = 0;
  for (const char letter : name) {
    hash = hash * 31 + static_cast<unsigned char>(letter);
  }
  return kColours.at(hash % kColours.size());
}

/// Arrays of one block have one box.
std::vector<Placement> joined(std::vector<Placement> boxes) {
  constexpr std::size_t kLongestName = 200;
  const auto place = [](const Placement& box) { return std::tie(box.lower, box.upper, box.offset); };
  std::ranges::sort(boxes, {}, [&](const Placement& box) { return std::pair(place(box), std::string_view(box.name)); });
  std::vector<Placement> distinct;
  for (Placement& box : boxes) {
    if (distinct.empty() || place(distinct.back()) != place(box)) {
      distinct.push_back(std::move(box));
    } else {
      distinct.back().name += distinct.back().name.size() < kLongestName ? ", " + box.name : "";
      distinct.back().bytes = std::max(distinct.back().bytes, box.bytes);
    }
  }
  return distinct;
}

}  // namespace

std::string to_svg(ArenaChart chart) {
  constexpr double kLetterWidth = 6.5;
  constexpr double kLetterHeight = 11;
  std::erase_if(chart.boxes,
                [](const Placement& box) { return box.is_view || box.bytes == 0 || box.lower == box.upper; });
  std::vector<Placement> boxes = joined(std::move(chart.boxes));
  const long double start = boxes.empty() ? 0 : boxes.front().lower;
  const long double end = boxes.empty() ? 1 : std::ranges::max(boxes, {}, &Placement::upper).upper;
  const auto height = static_cast<double>(std::max<std::uint64_t>(chart.height, 1));
  const auto x_of = [&](std::int64_t time) { return svg::x_at(static_cast<double>((time - start) / (end - start))); };
  const auto y_of = [&](std::uint64_t address) { return svg::y_at(static_cast<double>(address) / height); };

  std::ranges::sort(boxes, std::greater(), [&](const Placement& box) {
    return (x_of(box.upper) - x_of(box.lower)) * static_cast<double>(box.bytes);
  });
  if (boxes.size() > kMaxBoxes) {
    chart.subtitle += fmt::format("; the largest {} of {} are drawn", kMaxBoxes, boxes.size());
    boxes.resize(kMaxBoxes);
  }
  std::vector<svg::Tick> times = svg::ticks(start, end);
  std::erase_if(times,
                [&](const svg::Tick& tick) { return end - start < 100 && tick.label.find('.') != std::string::npos; });
  const int power = std::max(0, (static_cast<int>(std::bit_width(chart.height)) - 3) / 10);
  constexpr std::array<std::string_view, 7> kUnits = {"bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  std::string body = svg::frame(chart.title, chart.subtitle, chart.time_name, times,
                                fmt::format("address, {}", kUnits.at(static_cast<std::size_t>(power))),
                                svg::ticks(0, std::ldexp(height, -10 * power)));
  for (const Placement& box : boxes) {
    const double left = x_of(box.lower);
    const double top = y_of(box.offset + box.bytes);
    const double across = x_of(box.upper) - left;
    const double down = y_of(box.offset) - top;
    body += svg::box(left, top, across, down, colour_of(box.name),
                     fmt::format("{}: {} bytes at {}", box.name, box.bytes, box.offset));
    if (down >= kLetterHeight && across >= kLetterWidth * static_cast<double>(box.name.size())) {
      body += svg::text(left + across / 2, top + down / 2 + 4, R"(text-anchor="middle" font-size="11")", box.name);
    }
  }
  if (chart.peak && !boxes.empty()) {
    const double x = (x_of(chart.peak->time) + x_of(chart.peak->time + 1)) / 2;
    const bool is_on_the_left = x < svg::x_at(0.5);
    body += svg::line(x, svg::kTop - 14, x, svg::kBottom, "#dc2626", 2);
    body +=
        svg::text(x + (is_on_the_left ? 5 : -5), svg::kTop - 5,
                  fmt::format(R"(text-anchor="{}" font-size="11" fill="#dc2626")", is_on_the_left ? "start" : "end"),
                  fmt::format("peak: {} bytes", chart.peak->bytes));
  }
  return svg::document(chart.title, body + svg::baseline());
}

}  // namespace warpdice::io
