#include "io/charts/svg.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <cmath>

namespace warpdice::io::svg {
namespace {

constexpr std::string_view kInk = "#374151";

std::string escaped(std::string_view text) {
  std::string safe;
  for (const char32_t code : utf8::utf8to32(utf8::replace_invalid(text))) {
    if (code == '<' || code == '>' || code == '&') {
      safe += fmt::format("&#{};", static_cast<int>(code));
    } else {
      // XML cannot hold these at all.
      utf8::append(code < ' ' || code == 0xFFFE || code == 0xFFFF ? U' ' : code, safe);
    }
  }
  return safe;
}

}  // namespace

std::string text(double x, double y, std::string_view attributes, std::string_view content) {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" {}>{}</text>\n", x, y, attributes, escaped(content));
}

std::string line(double x1, double y1, double x2, double y2, std::string_view colour, int width) {
  return fmt::format("<path d=\"M{:.1f} {:.1f}L{:.1f} {:.1f}\" stroke=\"{}\" stroke-width=\"{}\"/>\n", x1, y1, x2, y2,
                     colour, width);
}

std::string box(double x, double y, double width, double height, std::string_view colour, std::string_view tip) {
  return fmt::format(
      R"(<rect x="{:.2f}" y="{:.2f}" width="{:.2f}" height="{:.2f}" fill="{}" stroke="{}" stroke-width="{:.2f}">)"
      "<title>{}</title></rect>\n",
      x, y, width, height, colour, kInk, std::min({0.5, width / 8, height / 8}), escaped(tip));
}

std::vector<Tick> ticks(long double low, long double high) {
  constexpr int kMaxTicks = 8;
  const long double span = high - low;
  long double step = std::pow(10.0L, std::floor(std::log10(span / kMaxTicks)));
  for (const long double factor : {2.0L, 2.5L, 2.0L}) {
    step *= span / step > kMaxTicks ? factor : 1;
  }
  const long double largest = std::max(std::abs(low), std::abs(high));
  const int digits = std::max(6, static_cast<int>(std::log10(largest / step)) + 2);
  std::vector<Tick> found;
  for (int k = 0; k <= kMaxTicks; ++k) {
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

std::string frame(std::string_view title, std::string_view subtitle, std::string_view x_name,
                  const std::vector<Tick>& x_ticks, std::string_view y_name, const std::vector<Tick>& y_ticks) {
  std::string body = text(kLeft, 30, R"(font-size="18" font-weight="bold")", title) + text(kLeft, 52, "", subtitle);
  for (const Tick& tick : y_ticks) {
    body += line(kLeft, y_at(tick.share), kRight, y_at(tick.share), "#e5e7eb");
    body += text(kLeft - 8, y_at(tick.share) + 4, R"(text-anchor="end")", tick.label);
  }
  for (const Tick& tick : x_ticks) {
    body += line(x_at(tick.share), kBottom, x_at(tick.share), kBottom + 5, kInk);
    body += text(x_at(tick.share), kBottom + 20, R"(text-anchor="middle")", tick.label);
  }
  body += text((kLeft + kRight) / 2, kHeight - 14, R"(text-anchor="middle")", x_name);
  return body + text(-(kTop + kBottom) / 2, 18, R"svg(text-anchor="middle" transform="rotate(-90)")svg", y_name);
}

std::string baseline() { return line(kLeft, kBottom, kRight, kBottom, kInk); }

std::string document(std::string_view title, const std::string& body, std::size_t across, std::size_t down) {
  return fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                     R"(font-family="sans-serif" font-size="13" fill="#1f2937">)"
                     "\n<title>{2}</title>\n"
                     R"(<rect width="{0}" height="{1}" fill="white"/>)"
                     "\n{3}</svg>\n",
                     kWidth * static_cast<double>(across), kHeight * static_cast<double>(down), escaped(title), body);
}

}  // namespace warpdice::io::svg
