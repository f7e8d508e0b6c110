#include "io/charts/line_chart.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/charts/svg.hpp"

namespace warpdice::io {
namespace {

/// The palette is Okabe and Ito's, whose colours the colour-blind can tell apart.
constexpr std::string_view kColours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};

class Scale {
 public:
  Scale(const LineChart& chart, double std::pair<double, double>::* axis, bool from_zero)
      : is_logarithmic_(chart.is_logarithmic) {
    for (const Series& series : chart.series) {
      for (const auto& point : series.points) {
        low_ = std::min(low_, placed(point.*axis));
        high_ = std::max(high_, placed(point.*axis));
      }
    }
    low_ = low_ > high_ || (from_zero && !is_logarithmic_) ? 0 : std::floor(low_);
    high_ = std::max(std::ceil(high_), low_ + std::max(1.0, low_ * 1e-12));
  }

  [[nodiscard]] double share(double value) const { return (placed(value) - low_) / (high_ - low_); }

  [[nodiscard]] std::vector<svg::Tick> ticks() const {
    if (!is_logarithmic_) {
      return svg::ticks(low_, high_);
    }
    std::vector<svg::Tick> found;
    for (auto power = static_cast<int>(low_); power <= high_; ++power) {
      found.push_back({share(std::pow(10.0, power)), fmt::format("{:g}", std::pow(10.0, power))});
    }
    return found;
  }

 private:
  [[nodiscard]] double placed(double value) const { return is_logarithmic_ ? std::log10(value) : value; }

  bool is_logarithmic_;
  double low_ = HUGE_VAL;
  double high_ = -HUGE_VAL;
};

std::string drawn(const LineChart& chart) {
  constexpr std::size_t kMaxDots = 12;
  const Scale x(chart, &std::pair<double, double>::first, false);
  const Scale y(chart, &std::pair<double, double>::second, true);
  std::string body = svg::frame(chart.title, chart.subtitle, chart.x_name, x.ticks(), chart.y_name, y.ticks());
  double legend_x = svg::kLeft;
  for (std::size_t number = 0; const Series& series : chart.series) {
    const std::string_view colour = kColours[number++ % std::size(kColours)];
    std::string points;
    for (const auto& [across, up] : series.points) {
      const std::pair at(svg::x_at(x.share(across)), svg::y_at(y.share(up)));
      points += fmt::format("{:.1f},{:.1f} ", at.first, at.second);
      if (series.points.size() <= kMaxDots || !series.has_line) {
        body +=
            fmt::format("<circle cx=\"{:.1f}\" cy=\"{:.1f}\" r=\"3.5\" fill=\"{}\"/>\n", at.first, at.second, colour);
      }
    }
    if (series.has_line) {
      body += fmt::format("<polyline points=\"{}\" fill=\"none\" stroke=\"{}\" stroke-width=\"2\"/>\n", points, colour);
    }
    body += svg::line(legend_x, 65, legend_x + 14, 65, colour, 3) +
            svg::text(legend_x + 18, 69, R"(font-size="12")", series.name);
    legend_x += 28 + 6.6 * static_cast<double>(series.name.size());
  }
  return body + svg::baseline();
}

}  // namespace

std::string to_svg(const std::vector<LineChart>& charts) {
  std::string body;
  for (std::size_t k = 0; k < charts.size(); ++k) {
    const std::size_t row = k / 2;
    body += fmt::format("<g transform=\"translate({} {})\">\n{}</g>\n", svg::kWidth * static_cast<double>(k % 2),
                        svg::kHeight * static_cast<double>(row), drawn(charts[k]));
  }
  return svg::document(charts.at(0).title, body, std::min<std::size_t>(charts.size(), 2), (charts.size() + 1) / 2);
}

}  // namespace warpdice::io
