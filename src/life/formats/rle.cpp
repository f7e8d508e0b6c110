// Reads and writes the RLE of 2D automata, with Golly's additions for the position, the generation and bounded grids.
#include "io/input.hpp"
#include "io/numbers.hpp"
#include "life/formats/rle_syntax.hpp"
#include "life/geometry.hpp"
#include "life/notations.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

using life::Point;

/// Golly puts its origin in the middle of a bounded grid.
Point origin_in(const life::Space& space) {
  return space.boundary == life::Boundary::unbounded ? Point{} : Point{space.size.x / 2, space.size.y / 2, 0};
}

/// Reads what follows the colon of a rule, such as T64,48.
life::Space grid_in(std::string_view text) {
  const std::string_view kind = text.substr(0, 1);
  const std::vector<std::string_view> sides = split_list(text.substr(kind.size()));
  if ((same_letters(kind, "T") || same_letters(kind, "P")) && sides.size() <= 2 &&
      text.find_first_of("+-*") == std::string_view::npos) {
    const Point size{coordinate_in(trimmed(sides.front()), "a side"), coordinate_in(trimmed(sides.back()), "a side"),
                     1};
    if (life::min_of(size) > 0) {
      return {size, same_letters(kind, "T") ? life::Boundary::torus : life::Boundary::dead};
    }
  }
  fail("a bounded grid must be a torus such as :T64,48 or a plane such as :P64,48, got ':{}'", excerpt(text));
}

class PlanarReader {
 public:
  explicit PlanarReader(const std::optional<life::Rule>& rule) : given_rule_(rule) {}

  void read_line(std::string_view line) {
    if (line.starts_with('#')) {
      read_comment(line);
    } else if (!runs_) {
      read_box(line);
    } else if (!runs_->has_ended()) {
      runs_->read_line(line);
    } else if (is_box_line(line) ||
               (line != "!" && line.find_first_not_of("0123456789bo$! ") == std::string_view::npos)) {
      // Other text after the end is a comment, by the format's custom.
      fail("the pattern ended at its '!', and '{}' follows; remove that, or start its line with #", excerpt(line));
    }
  }

  life::World finish() {
    world_.pattern = runs_.value().finish();  // NOLINT(bugprone-unchecked-optional-access): is_rle() saw the box line
    return world_;
  }

 private:
  void read_comment(std::string_view line) {
    if (runs_) {
      return;
    }
    if (line.starts_with("#r ")) {
      rule_text_ = trimmed(line.substr(2));
    } else if (same_letters(line.substr(0, 6), "#CXRLE")) {
      for (const auto& [key, value] : pairs_in(line.substr(6))) {
        const std::vector<std::string_view> numbers = split_list(value);
        if (key == "pos" && numbers.size() == 2) {
          position_ = Point{coordinate_in(trimmed(numbers[0]), "Pos"), coordinate_in(trimmed(numbers[1]), "Pos"), 0};
        } else if (key == "gen") {
          world_.generation = parse_unsigned(excerpt(value), "Gen");
        } else {
          fail("the line must be like '#CXRLE Pos=-1,-1 Gen=30', got '{}'", excerpt(line));
        }
      }
    }
  }

  void read_box(std::string_view line) {
    Point box{0, 0, 1};
    for (const auto& [key, value] : pairs_in(line)) {
      if (key == "rule") {
        rule_text_ = value;
      } else if (key == "x" || key == "y") {
        (key == "x" ? box.x : box.y) = coordinate_in(value, key);
      } else {
        fail("the header must be like 'x = 3, y = 3, rule = B3/S23', got the key '{}'", excerpt(key));
      }
    }
    const std::size_t colon = rule_text_.find(':');
    world_.rule = given_rule_ ? *given_rule_ : life::parse_planar_rule(rule_text_.substr(0, colon));
    if (colon != std::string_view::npos) {
      world_.space = grid_in(trimmed(rule_text_.substr(colon + 1)));
      // As in Golly, a pattern without a position lies in the middle.
      position_ = position_.value_or(Point{-(box.x / 2), -(box.y / 2), 0});
    }
    runs_.emplace(world_.rule, origin_in(world_.space) + position_.value_or(Point{}), box, false);
  }

  const std::optional<life::Rule>& given_rule_;
  /// The format's default is Conway's rule.
  std::string_view rule_text_ = "B3/S23";
  life::World world_{.space = {{kDefaultSide, kDefaultSide, 1}, life::Boundary::unbounded}};
  std::optional<Point> position_;
  std::optional<RunReader> runs_;
};

}  // namespace

bool is_rle(std::string_view text) {
  for (Lines lines(text); lines.next();) {
    if (const std::string_view line = trimmed(lines.line()); !is_blank_or_comment(line)) {
      return is_box_line(line) &&
             line.substr(0, line.find_first_of("rR")).find_first_of("zZ") == std::string_view::npos;
    }
  }
  return false;
}

life::World read_rle(std::string_view text, const std::optional<life::Rule>& rule) {
  PlanarReader reader(rule);
  Lines lines(text);
  try {
    while (lines.next()) {
      if (const std::string_view line = trimmed(lines.line()); !line.empty()) {
        reader.read_line(line);
      }
    }
    return reader.finish();
  } catch (const InvalidArgument& error) {
    fail("line {}: {}", lines.number(), error.what());
  }
}

void check_fits_rle(const life::Rule& rule, const life::Space& space, const std::optional<life::Box>& bounds) {
  if (!rule.is_planar()) {
    fail("2D RLE needs a planar rule such as B3/S23P, got {}; save it as .rle3", rule.to_string());
  }
  if ((space.boundary != life::Boundary::unbounded && space.size.z > 1) || (bounds && life::size_of(*bounds).z > 1)) {
    fail("2D RLE holds one layer, and this pattern or its grid has more; save it as .rle3");
  }
}

void write_rle(Output& output, const life::World& world) {
  const std::optional<life::Box> bounds = world.pattern.summary().bounds;
  const auto [size, boundary] = world.space;
  check_fits_rle(world.rule, world.space, bounds);
  const bool is_bounded = boundary != life::Boundary::unbounded;
  const Point position = bounds ? bounds->low - origin_in(world.space) : Point{};
  const Point extent = bounds ? life::size_of(*bounds) : Point{};
  std::string heading;
  if (is_bounded || position.x != 0 || position.y != 0 || world.generation != 0) {
    heading = fmt::format("#CXRLE Pos={},{}{}\n", position.x, position.y,
                          world.generation == 0 ? "" : fmt::format(" Gen={}", world.generation));
  }
  heading += fmt::format("x = {}, y = {}, rule = {}", extent.x, extent.y, life::planar_notation(world.rule));
  heading += is_bounded ? fmt::format(":{}{},{}", boundary == life::Boundary::torus ? 'T' : 'P', size.x, size.y) : "";
  write_runs(output, heading + "\n", world);
}

}  // namespace warpdice::io
