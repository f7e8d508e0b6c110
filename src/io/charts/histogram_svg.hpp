// A histogram under a density curve, as an SVG picture.
#pragma once

#include <string>
#include <vector>

namespace warpdice::io {

struct HistogramPlot {
  /// The labels are escaped, so they may hold any text.
  std::string title;
  std::string subtitle;

  double low = 0;
  double high = 1;

  /// Heights as densities of (x - low) / (high - low), which stay near 1 at any scale.
  /// The bars are equally wide. The curve's points are the middles of as many equal parts.
  std::vector<double> bars;
  std::vector<double> curve;
};

std::string to_svg(const HistogramPlot& plot);

}  // namespace warpdice::io
