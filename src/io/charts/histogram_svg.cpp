#include "io/charts/histogram_svg.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string_view>

#include "io/charts/svg.hpp"

namespace warpdice::io {
namespace {

using namespace svg;

constexpr std::string_view kBarColour = "#8db6e2";
constexpr std::string_view kCurveColour = "#c2410c";

std::string bars(const std::vector<double>& heights, double ceiling) {
  const double share = 1.0 / static_cast<double>(heights.size());
  std::string svg = fmt::format("<g fill=\"{}\">\n", kBarColour);
  for (std::size_t bar = 0; bar < heights.size(); ++bar) {
    const double top = y_at(heights[bar] / ceiling);
    svg += fmt::format("<rect x=\"{:.2f}\" y=\"{:.2f}\" width=\"{:.2f}\" height=\"{:.2f}\"/>\n",
                       x_at(static_cast<double>(bar) * share) + 0.4, top, x_at(share) - kLeft - 0.8, kBottom - top);
  }
  return svg + "</g>\n";
}

std::string curve(const std::vector<double>& heights, double ceiling) {
  std::string points;
  for (std::size_t point = 0; point < heights.size(); ++point) {
    const double share = (static_cast<double>(point) + 0.5) / static_cast<double>(heights.size());
    points += fmt::format("{:.2f},{:.2f} ", x_at(share), y_at(heights[point] / ceiling));
  }
  return fmt::format("<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"2\"/>\n", points,
                     kCurveColour);
}

std::string legend() {
  constexpr double kX = kRight - 210;
  constexpr double kY = 52;
  return line(kX, kY - 4, kX + 18, kY - 4, kBarColour, 10) + text(kX + 24, kY, "", "drawn") +
         line(kX + 90, kY - 4, kX + 108, kY - 4, kCurveColour, 2) + text(kX + 114, kY, "", "exact density");
}

/// The top of the y axis leaves room for every bar, and for the curve unless that has a pole.
double ceiling_of(const HistogramPlot& plot) {
  const double tallest = std::max(1.0, std::ranges::max(plot.bars));
  return 1.08 * std::clamp(std::ranges::max(plot.curve), tallest, 1.25 * tallest);
}

}  // namespace

std::string to_svg(const HistogramPlot& plot) {
  const double ceiling = ceiling_of(plot);
  const std::string axes = frame(plot.title, plot.subtitle, "value", ticks(plot.low, plot.high), "density",
                                 ticks(0, ceiling / (static_cast<long double>(plot.high) - plot.low)));
  return document(plot.title, axes + legend() + bars(plot.bars, ceiling) + curve(plot.curve, ceiling) + baseline());
}

}  // namespace warpdice::io
