#include "life/formats/rle_syntax.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <utility>

#include "io/input.hpp"
#include "io/numbers.hpp"
#include "life/geometry.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {
namespace {

using life::Point;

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

/// Joins equal tags, and breaks lines.
class Runs {
 public:
  explicit Runs(BufferedOutput& out) : out_(out) {}

  void add(std::string_view tag, std::int64_t count) {
    if (count > 0 && tag != tag_) {
      flush();
      tag_ = std::string(tag);
    }
    count_ += count;
  }

  void flush() {
    constexpr std::size_t kLineLength = 70;
    const std::string run = count_ == 0 ? "" : count_ == 1 ? tag_ : std::to_string(count_) + tag_;
    if (column_ + run.size() > kLineLength) {
      out_.write("\n");
      column_ = 0;
    }
    out_.write(run);
    column_ += run.size();
    count_ = 0;
  }

 private:
  BufferedOutput& out_;
  std::string tag_;
  std::int64_t count_ = 0;
  std::size_t column_ = 0;
};

/// The letters of Golly's 2D files.
std::string letters_of(unsigned state) {
  const std::string last(1, static_cast<char>('A' + (state - 1) % 24));
  return state <= 24 ? last : static_cast<char>('o' + (state - 1) / 24) + last;
}

}  // namespace

bool is_blank_or_comment(std::string_view line) { return line.empty() || line.starts_with('#'); }

bool is_box_line(std::string_view line) {
  return (line.starts_with('x') || line.starts_with('X')) && trimmed(line.substr(1)).starts_with('=');
}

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

void RunReader::read_line(std::string_view line) {
  std::ranges::for_each(line.substr(0, std::min(line.find('!'), line.size()) + 1), [&](char tag) { read_tag(tag); });
}

life::Pattern RunReader::finish() {
  // Golly does without the '!', but then only the box's very last cell shows that nothing is missing.
  const bool is_complete = has_ended_ || box_ == at_ + Point{0, 1, 1};
  if (count_ || prefix_ != 0 || !is_complete) {
    fail("the pattern is cut short: it stops before its '!'; if it is whole, add one");
  }
  return builder_.finish();
}

void RunReader::read_tag(char tag) {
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

void RunReader::read_run(char tag, std::int64_t count) {
  const bool is_letter = tag >= 'A' && tag <= 'X';
  const int state = is_letter ? 24 * prefix_ + (tag - 'A') + 1 : tag == 'o' ? 1 : 0;
  if ((prefix_ != 0 && !is_letter) ||
      (!is_letter && std::string_view(has_layers_ ? "ob.$/!" : "ob.$!").find(tag) == std::string_view::npos)) {
    fail("the cells must be counts, b, o, ${} or !, got '{}'", has_layers_ ? ", /" : "",
         excerpt(prefix_ != 0 ? std::string(1, static_cast<char>('o' + prefix_)) : std::string(1, tag)));
  }
  if (static_cast<unsigned>(state) >= rule_.states()) {
    fail("'{}' is state {}, and the rule {} has states 0 to {}", tag, state, rule_.to_string(), rule_.states() - 1);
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

void write_runs(Output& output, std::string_view heading, const life::World& world) {
  const std::optional<life::Box> bounds = world.pattern.summary().bounds;
  const bool has_letters = world.rule.states() > 2;
  BufferedOutput out(output);
  out.write(heading);
  Runs runs(out);
  Point next;
  world.pattern.for_each([&](const life::Cell& cell) {
    const Point at = cell.at - bounds.value_or(life::Box{}).low;
    runs.add("/", at.z - next.z);
    next = at.z == next.z ? next : Point{0, 0, at.z};
    runs.add("$", at.y - next.y);
    runs.add(has_letters ? "." : "b", at.x - (at.y == next.y ? next.x : 0));
    runs.add(has_letters ? letters_of(cell.state) : "o", 1);
    next = at + Point{1, 0, 0};
  });
  runs.add("!", 1);
  runs.flush();
  out.write("\n");
  out.flush();
}

}  // namespace warpdice::io
