// What the charts share: a frame of one size, its axes, and text that stays text.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpdice::io::svg {

inline constexpr double kWidth = 800;
inline constexpr double kHeight = 480;
inline constexpr double kLeft = 84;
inline constexpr double kRight = kWidth - 36;
inline constexpr double kTop = 76;
inline constexpr double kBottom = kHeight - 56;

/// These map a share of an axis, from 0 at its low end to 1 at its high end, to the picture's coordinates.
double x_at(double share);
double y_at(double share);

std::string text(double x, double y, std::string_view attributes, std::string_view content);
std::string line(double x1, double y1, double x2, double y2, std::string_view colour, int width = 1);

/// `tip` shows under the pointer.
std::string box(double x, double y, double width, double height, std::string_view colour, std::string_view tip);

struct Tick {
  double share;
  std::string label;
};

/// Multiples of 1, 2 or 5 times a power of ten, with enough digits to tell them apart.
std::vector<Tick> ticks(long double low, long double high);

/// The titles, the ticks and the grid.
std::string frame(std::string_view title, std::string_view subtitle, std::string_view x_name,
                  const std::vector<Tick>& x_ticks, std::string_view y_name, const std::vector<Tick>& y_ticks);

std::string baseline();

/// An SVG document with a grid of `across` by `down` charts.
std::string document(std::string_view title, const std::string& body, std::size_t across = 1, std::size_t down = 1);

}  // namespace warpdice::io::svg
