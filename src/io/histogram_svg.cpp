#include "io/histogram_svg.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <string_view>

namespace warpdice::io {
namespace {

constexpr double kWidth = 800;
constexpr double kHeight = 480;
constexpr double kLeft = 84;
constexpr double kRight = kWidth - 36;
constexpr double kTop = 76;
constexpr double kBottom = kHeight - 56;
constexpr std::string_view kBarColour = "#8db6e2";
constexpr std::string_view kCurveColour = "#c2410c";

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char character : text) {
    if (character == '<' || character == '>' || character == '&') {
      safe += fmt::format("&#{};", static_cast<int>(character));
    } else {
      // XML cannot hold control characters at all.
      safe += static_cast<unsigned char>(character) < ' ' ? ' ' : character;
    }
  }
  return safe;
}

std::string text(double x, double y, std::string_view attributes, std::string_view content) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes, escaped(content));
}

std::string line(double x1, double y1, double x2, double y2, std::string_view colour, int width = 1) {
  return fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" stroke=\"{}\" stroke-width=\"{}\"/>\n", x1, y1, x2, y2,
                     colour, width);
}

struct Tick {
  /// From 0 at the low end of the axis to 1 at the high end.
  double share;
  std::string label;
};

/// Multiples of 1, 2 or 5 times a power of ten, with enough digits to tell them apart.
std::vector<Tick> ticks(long double low, long double high) {
  constexpr int kMostTicks = 8;
  const long double span = high - low;
  long double step = std::pow(10.0L, std::floor(std::log10(span / kMostTicks)));
  for (const long double factor : {2.0L, 2.5L, 2.0L}) {
    step *= span / step > kMostTicks ? factor : 1;
  }
  const long double largest = std::max(std::abs(low), std::abs(high));
  const int digits = std::max(4, static_cast<int>(std::log10(largest / step)) + 2);
  std::vector<Tick> found;
  for (int k = 0; k <= kMostTicks; ++k) {
    const long double value = (std::ceil(low / step) + k) * step;
    if (value <= high + step / 1000) {
      found.push_back(
          {.share = static_cast<double>((value - low) / span), .label = fmt::format("{:.{}g}", value, digits)});
    }
  }
  return found;
}

double x_at(double share) { return kLeft + share * (kRight - kLeft); }
double y_at(double share) { return kBottom - std::min(share, 1.0) * (kBottom - kTop); }

std::string axes(const HistogramPlot& plot, double ceiling) {
  std::string svg;
  for (const Tick& tick : ticks(0, ceiling / (static_cast<long double>(plot.high) - plot.low))) {
    svg += line(kLeft, y_at(tick.share), kRight, y_at(tick.share), "#e5e7eb");
    svg += text(kLeft - 8, y_at(tick.share) + 4, R"(text-anchor="end")", tick.label);
  }
  for (const Tick& tick : ticks(plot.low, plot.high)) {
    svg += line(x_at(tick.share), kBottom, x_at(tick.share), kBottom + 5, "#374151");
    svg += text(x_at(tick.share), kBottom + 20, R"(text-anchor="middle")", tick.label);
  }
  svg += text((kLeft + kRight) / 2, kHeight - 14, R"(text-anchor="middle")", "value");
  return svg + text(-(kTop + kBottom) / 2, 18, R"svg(text-anchor="middle" transform="rotate(-90)")svg", "density");
}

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

/// Room for every bar, and for the curve unless it has a pole.
double ceiling_of(const HistogramPlot& plot) {
  const double tallest = std::max(1.0, std::ranges::max(plot.bars));
  return 1.08 * std::clamp(std::ranges::max(plot.curve), tallest, 1.25 * tallest);
}

}  // namespace

std::string to_svg(const HistogramPlot& plot) {
  const double ceiling = ceiling_of(plot);
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                     R"(font-family="sans-serif" font-size="13" fill="#1f2937">)"
                     "\n<title>{2}</title>\n"
                     R"(<rect width="{0}" height="{1}" fill="white"/>)"
                     "\n",
                     kWidth, kHeight, escaped(plot.title)) +
         text(kLeft, 30, R"(font-size="18" font-weight="bold")", plot.title) + text(kLeft, 52, "", plot.subtitle) +
         legend() + axes(plot, ceiling) + bars(plot.bars, ceiling) + curve(plot.curve, ceiling) +
         line(kLeft, kBottom, kRight, kBottom, "#374151") + "</svg>\n";
}

}  // namespace warpdice::io
