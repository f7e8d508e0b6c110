// The page and the patterns of a census.
#include <fmt/format.h>

#include <boost/crc.hpp>
#include <filesystem>

#include "io/output.hpp"
#include "life/formats/picture.hpp"
#include "life/geometry.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/life/census.hpp"
#include "warpdice/life/files.hpp"

namespace warpdice::life {
namespace {

constexpr std::string_view kPageStyle =
    "body{background:#1b1e2e;color:#e4e6f0;font:15px sans-serif;margin:2em}"
    "section{display:flex;flex-wrap:wrap;gap:1em}figure{margin:0;width:180px;content-visibility:auto;"
    "contain-intrinsic-size:180px 270px}figcaption{font-size:13px;line-height:1.5}"
    "figcaption code{color:#ffd56b;display:block;max-height:3em;overflow:auto;overflow-wrap:anywhere}";

/// A code that is too long for the name of a file is cut, and ends with its checksum.
std::string file_name_of(const std::string& code) {
  constexpr std::size_t kMaxLetters = 120;
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693> crc;
  crc.process_bytes(code.data(), code.size());
  return code.size() <= kMaxLetters ? code + ".rle3"
                                    : fmt::format("{}~{:016x}.rle3", code.substr(0, kMaxLetters), crc.checksum());
}

std::string figure_of(const CountedObject& counted, const Rule& rule) {
  const auto& [object, sightings] = counted;
  return fmt::format(
      "<figure>{}<figcaption><code>{}</code>{} cells{}{}<br>count {}, first in stream {}</figcaption></figure>\n",
      io::pattern_svg(pattern_of(object.code), rule.states(), rule.is_planar(), 180), object.code, object.population,
      object.kind == ObjectKind::still ? "" : fmt::format(", period {}", object.period),
      object.kind == ObjectKind::spaceship ? "<br>moves by " + point_text(object.displacement) : "", sightings.count,
      sightings.first.value_or(Stream{}).value);
}

}  // namespace

void Census::save_page(const std::string& path) const {
  const CensusResult found = result();
  const Rule& rule = options().rule;
  const Soup& soup = options().soup;
  const Point size = soup.size.value_or(Point{});
  io::Output output(path);
  output.write(fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\"><meta charset=\"utf-8\"><title>A census of {0}</title><style>{1}</style>\n"
      "<h1>A census of {0}</h1>\n<p>Of {2} soups, {3} died out, {4} kept growing and {5} did not settle. To watch one:"
      "<br><code>warpdice view --rule {0} --boundary unbounded --soup {6} --soup-size {7}x{8}x{9} --symmetry {10} "
      "--seed {11} --stream STREAM</code></p>\n",
      rule.to_string(), kPageStyle, found.soups, found.extinct, found.growing.count, found.unsettled.count,
      soup.density, size.x, size.y, size.z, to_string(soup.symmetry), soup.seed.value));
  for (const auto& [kind, title] : {std::pair{ObjectKind::spaceship, "Spaceships"},
                                    {ObjectKind::oscillator, "Oscillators"},
                                    {ObjectKind::still, "Still lifes"}}) {
    const auto is_of_kind = [kind = kind](const CountedObject& counted) { return counted.object.kind == kind; };
    output.write(fmt::format("<h2>{}: {}</h2>\n<section>\n", title, std::ranges::count_if(found.objects, is_of_kind)));
    for (const CountedObject& counted : found.objects) {
      runtime::allow_interrupt();
      output.write(is_of_kind(counted) ? figure_of(counted, rule) : "");
    }
    output.write("</section>\n");
  }
  output.write("</html>\n");
  output.commit();
}

void Census::save_patterns(const std::string& folder) const {
  if (std::error_code error; std::filesystem::create_directories(folder, error), error) {
    fail("cannot make the folder '{}': {}", folder, error.message());
  }
  // Each lies in the middle of a torus that Golly opens too, if it fits in one, with room for its other phases.
  constexpr std::int64_t kMaxGollySide = 100;
  const Rule& rule = options().rule;
  for (const CountedObject& counted : result().objects) {
    runtime::allow_interrupt();
    std::vector<Cell> cells = pattern_of(counted.object.code).cells();
    const Point extent = size_of(Pattern(cells).summary().bounds.value_or(Box{}));
    const std::int64_t side = max_of(extent) <= 12 ? 40 : std::max(kMaxGollySide, 2 * max_of(extent));
    const Point size{side, side, rule.is_planar() ? extent.z : side};
    const Point corner = each_axis(size - extent, cube(2), std::divides{});
    std::ranges::for_each(cells, [&](Cell& cell) { cell.at = cell.at + corner; });
    life::save(std::filesystem::path(folder) / file_name_of(counted.object.code), {rule, {size}, Pattern(cells)});
  }
}

}  // namespace warpdice::life
