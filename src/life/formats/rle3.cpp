// Reads and writes Golly's RLE3 (Andrew Trevorrow), with the additions of docs/reference/life-formats.md.
#include "io/input.hpp"
#include "io/numbers.hpp"
#include "life/formats/rle_syntax.hpp"
#include "life/geometry.hpp"
#include "life/names.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

using life::Point;

Point point_in(std::string_view text, std::string_view what) {
  const std::vector<std::string_view> parts = split_list(text);
  if (parts.size() != 3) {
    fail("{} must be three numbers, such as 1,2,3, got '{}'", what, excerpt(text));
  }
  return {coordinate_in(parts[0], what), coordinate_in(parts[1], what), coordinate_in(parts[2], what)};
}

class Reader {
 public:
  explicit Reader(const std::optional<life::Rule>& rule) : rule_(rule) { world_.space.size = life::cube(kDefaultSide); }

  MissingParts missing{.rule = true, .size = true};

  void read_line(std::string_view line) {
    if (!has_header_) {
      read_header(line);
    } else if (runs_ && runs_->has_ended() && line != "!") {
      fail("the pattern ended at its '!', and '{}' follows; remove that, or start its line with #", excerpt(line));
    } else if (is_box_line(line)) {
      read_box(line);
    } else {
      runs().read_line(line);
    }
  }

  life::World finish() {
    world_.pattern = runs().finish();
    return world_;
  }

 private:
  void read_header(std::string_view line) {
    if (!same_letters(line.substr(0, 2), "3D")) {
      fail("RLE3 must start with a line such as '3D version=1 size=30', got '{}'", excerpt(line));
    }
    has_header_ = true;
    const auto pairs = pairs_in(line.substr(2));
    missing.size = !pairs.contains("size") && !pairs.contains("dims");
    for (const auto& [key, value] : pairs) {
      if (key == "version" && value != "1") {
        fail("the version must be 1, got '{}'", excerpt(value));
      } else if (key == "size" && !pairs.contains("dims")) {
        world_.space.size = life::cube(coordinate_in(value, "size"));
      } else if (key == "dims") {
        world_.space.size = point_in(value, "dims");
      } else if (key == "pos") {
        corner_ = point_in(value, "pos");
      } else if (key == "gen") {
        world_.generation = parse_integer(excerpt(value), "gen") < 0 ? 0 : parse_unsigned(value, "gen");
      } else if (key == "boundary") {
        world_.space.boundary = life::boundary_named(value);
      } else if (key != "version" && key != "size") {
        fail("the key '{}' is not known; the first line's keys are version, size, dims, pos, gen and boundary",
             excerpt(key));
      }
    }
    life::check_space(world_.rule, world_.space);
  }

  void read_box(std::string_view line) {
    if (box_ || runs_) {
      fail("there may be one line like 'x=2 y=2 z=2 rule=3D4,5/5', before the cells, got '{}'", excerpt(line));
    }
    Point& box = box_.emplace();
    for (const auto& [key, value] : pairs_in(line)) {
      if (key == "rule" && value.find('=') != std::string_view::npos) {
        fail("the rule must end its line, got '{}'", excerpt(value));
      } else if (key == "rule" && !rule_) {
        world_.rule = life::Rule::parse(value);
        missing.rule = false;
      } else if (key == "x" || key == "y" || key == "z") {
        (key == "x" ? box.x : key == "y" ? box.y : box.z) = coordinate_in(value, key);
      } else if (key != "rule") {
        fail("the box line must be like 'x=2 y=2 z=2 rule=3D4,5/5', got the key '{}'", excerpt(key));
      }
    }
  }

  RunReader& runs() { return runs_ ? *runs_ : runs_.emplace(rule_.value_or(world_.rule), corner_, box_, true); }

  const std::optional<life::Rule>& rule_;
  life::World world_;
  Point corner_;
  /// The size that the box line declares.
  std::optional<Point> box_;
  std::optional<RunReader> runs_;
  bool has_header_ = false;
};

/// A cubic torus with two states is just as Golly has it.
std::string rle3_heading(const life::World& world) {
  const std::optional<life::Box> bounds = world.pattern.summary().bounds;
  const Point size = world.space.size;
  const Point corner = bounds ? bounds->low : Point{};
  const Point extent = bounds ? life::size_of(*bounds) : Point{};
  std::string text = fmt::format("3D version=1 size={}", life::max_of(size));
  text += corner == Point{} ? "" : fmt::format(" pos={},{},{}", corner.x, corner.y, corner.z);
  text += world.generation == 0 ? "" : fmt::format(" gen={}", world.generation);
  text += size == life::cube(size.x) ? "" : fmt::format(" dims={},{},{}", size.x, size.y, size.z);
  text +=
      world.space.boundary == life::Boundary::torus ? "" : fmt::format(" boundary={}", to_string(world.space.boundary));
  return text + fmt::format("\nx={} y={} z={} rule={}\n", extent.x, extent.y, extent.z, world.rule.to_string());
}

}  // namespace

bool is_rle3(std::string_view text) {
  for (Lines lines(text); lines.next();) {
    if (const std::string_view line = trimmed(lines.line()); !is_blank_or_comment(line)) {
      // A table's title may start with 3D too.
      const bool has_pairs = line.find('=') != std::string_view::npos;
      return is_box_line(line) || same_letters(line, "3D") || (has_pairs && same_letters(line.substr(0, 2), "3D"));
    }
  }
  return false;
}

life::World read_rle3(std::string_view text, const std::optional<life::Rule>& rule, MissingParts& missing) {
  Reader reader(rule);
  Lines lines(text);
  try {
    while (lines.next()) {
      if (const std::string_view line = trimmed(lines.line()); !is_blank_or_comment(line)) {
        reader.read_line(line);
      }
    }
    missing = reader.missing;
    return reader.finish();
  } catch (const InvalidArgument& error) {
    fail("line {}: {}", lines.number(), error.what());
  }
}

void write_rle3(Output& output, const life::World& world) { write_runs(output, rle3_heading(world), world); }

}  // namespace warpdice::io
