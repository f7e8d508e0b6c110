// Reads Golly's RLE3 (Andrew Trevorrow), with the additions of docs/life-files.md.
#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <utility>

#include "io/input.hpp"
#include "io/numbers.hpp"
#include "life/builder.hpp"
#include "life/formats/formats.hpp"
#include "life/geometry.hpp"
#include "life/names.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

using life::Point;

bool is_blank_or_comment(std::string_view line) { return line.empty() || line.starts_with('#'); }

bool is_box_line(std::string_view line) {
  return (line.starts_with('x') || line.starts_with('X')) && trimmed(line.substr(1)).starts_with('=');
}

/// Golly skips words that have no '='. This refuses those that look like a setting, such as "dead" or "size:32".
void check_stray_words(std::string_view words) {
  std::string text(words);
  std::ranges::transform(text, text.begin(), [](unsigned char letter) { return std::tolower(letter); });
  const auto is_there = [&](std::string_view word) { return text.find(word) != std::string::npos; };
  if (text.find_first_of("0123456789") != std::string::npos ||
      std::ranges::any_of(std::array{"bound", "dead", "torus", "rule"}, is_there)) {
    fail("'{}' is not of the form key=value; write it so, or move it to a comment", excerpt(trimmed(words)));
  }
}

/// Returns the key=value pairs of a line, with the keys in lower case. A rule takes all the rest of the line.
std::map<std::string, std::string_view> pairs_in(std::string_view line) {
  std::map<std::string, std::string_view> pairs;
  for (std::size_t equals = line.find('='); equals != std::string_view::npos; equals = line.find('=')) {
    const std::string_view before = trimmed(line.substr(0, equals));
    std::string key(before.substr(before.find_last_of(" \t,") + 1));
    check_stray_words(before.substr(0, before.size() - key.size()));
    std::ranges::transform(key, key.begin(), [](unsigned char letter) { return std::tolower(letter); });
    line = trimmed(line.substr(equals + 1));
    // A space ends the value, unless it is beside a comma within a list of numbers.
    std::size_t end = key == "rule" ? line.size() : line.find_first_of(" \t");
    for (std::string_view rest; end < line.size(); end = line.find_first_of(" \t", line.size() - rest.size())) {
      rest = trimmed(line.substr(end));
      const bool follows_comma = line[end - 1] == ',' && rest.find_first_of("-0123456789") == 0;
      if (!rest.starts_with(',') && !follows_comma) {
        break;
      }
    }
    const std::size_t next_key = key == "rule" ? std::string_view::npos : line.substr(0, end).find('=');
    end = next_key == std::string_view::npos ? end : line.rfind(',', next_key);
    const std::string_view value = line.substr(0, end);
    if (!pairs.emplace(key, key == "rule" ? value : value.substr(0, value.find_last_not_of(',') + 1)).second) {
      fail("the key '{}' is there twice", excerpt(key));
    }
    line.remove_prefix(value.size());
  }
  check_stray_words(line);
  return pairs;
}

std::int64_t coordinate_in(std::string_view text, std::string_view what) {
  const long double value = parse_integer(excerpt(text), what);
  if (std::abs(value) > 2 * life::kReach) {
    fail("{} must be within 2^24 of 0, got {}", what, text);
  }
  return static_cast<std::int64_t>(value);
}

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
    } else if (has_ended_ && line != "!") {
      fail("the pattern ended at its '!', and '{}' follows; remove that, or start its line with #", excerpt(line));
    } else if (is_box_line(line)) {
      read_box(line);
    } else {
      // As in Golly, the rest of the line after a '!' is a comment.
      std::ranges::for_each(line.substr(0, std::min(line.find('!'), line.size()) + 1),
                            [&](char tag) { read_tag(tag); });
    }
  }

  life::World finish() {
    // Golly does without the '!', but then only the box's very last cell shows that nothing is missing.
    const bool is_complete = has_ended_ || (has_box_ && at_ == box_ + Point{0, -1, -1});
    if (count_ || prefix_ != 0 || !is_complete) {
      fail("the pattern is cut short: it stops before its '!'; if it is whole, add one");
    }
    world_.pattern = builder_.finish();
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
    if (std::exchange(has_box_, true) || at_ != Point{}) {
      fail("there may be one line like 'x=2 y=2 z=2 rule=3D4,5/5', before the cells, got '{}'", excerpt(line));
    }
    for (const auto& [key, value] : pairs_in(line)) {
      if (key == "rule" && value.find('=') != std::string_view::npos) {
        fail("the rule must end its line, got '{}'", excerpt(value));
      } else if (key == "rule" && !rule_) {
        world_.rule = life::Rule::parse(value);
        missing.rule = false;
      } else if (key == "x" || key == "y" || key == "z") {
        (key == "x" ? box_.x : key == "y" ? box_.y : box_.z) = coordinate_in(value, key);
      } else if (key != "rule") {
        fail("the box line must be like 'x=2 y=2 z=2 rule=3D4,5/5', got the key '{}'", excerpt(key));
      }
    }
  }

  void read_tag(char tag) {
    if (tag == ' ' || tag == '\t') {
      return;
    }
    if (tag >= '0' && tag <= '9') {
      count_ = 10 * count_.value_or(0) + (tag - '0');
      if (count_ > 2 * life::kReach) {
        fail("a run count must be at most 2^25, got one that starts {}", count_.value_or(0));
      }
    } else if (tag >= 'p' && tag <= 'y' && prefix_ == 0) {
      prefix_ = tag - 'p' + 1;
    } else {
      read_run(tag, std::max<std::int64_t>(std::exchange(count_, std::nullopt).value_or(1), 1));
    }
  }

  void read_run(char tag, std::int64_t count) {
    const bool is_letter = tag >= 'A' && tag <= 'X';
    const int state = is_letter ? 24 * prefix_ + (tag - 'A') + 1 : tag == 'o' ? 1 : 0;
    if ((prefix_ != 0 && !is_letter) ||
        (!is_letter && std::string_view("ob.$/!").find(tag) == std::string_view::npos)) {
      fail("the cells must be counts, b, o, $, / or !, got '{}'",
           excerpt(prefix_ != 0 ? std::string(1, static_cast<char>('o' + prefix_)) : std::string(1, tag)));
    }
    if (const life::Rule& rule = rule_ ? *rule_ : world_.rule; static_cast<unsigned>(state) >= rule.states()) {
      fail("'{}' is state {}, and the rule {} has states 0 to {}", tag, state, rule.to_string(), rule.states() - 1);
    }
    prefix_ = 0;
    if (state != 0) {
      builder_.add(corner_ + at_, count, static_cast<std::uint8_t>(state));
    }
    at_ = tag == '/'   ? Point{0, 0, at_.z + count}
          : tag == '$' ? Point{0, at_.y + count, at_.z}
                       : at_ + Point{tag == '!' ? 0 : count, 0, 0};
    has_ended_ = has_ended_ || tag == '!';
  }

  const std::optional<life::Rule>& rule_;
  life::World world_;
  life::PatternBuilder builder_;
  Point corner_;
  Point at_;
  std::optional<std::int64_t> count_;
  int prefix_ = 0;
  /// The size that the box line declares.
  Point box_;
  bool has_box_ = false;
  bool has_header_ = false;
  bool has_ended_ = false;
};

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

}  // namespace warpdice::io
