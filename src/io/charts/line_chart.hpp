// Line charts, as an SVG picture.
#pragma once

#include <string>
#include <utility>
#include <vector>

namespace warpdice::io {

struct Series {
  std::string name;
  std::vector<std::pair<double, double>> points;
  /// Without it, the points are dots alone.
  bool has_line = true;
};

struct LineChart {
  /// The labels are escaped, so they may hold any text.
  std::string title;
  std::string subtitle;
  std::string x_name;
  std::string y_name;
  /// It applies to both axes. All values must then be positive.
  bool is_logarithmic = false;
  std::vector<Series> series;
};

/// The charts are laid out two to a row.
std::string to_svg(const std::vector<LineChart>& charts);

}  // namespace warpdice::io
