// What RLE3 and 2D RLE have in common: lines of key=value pairs, and runs of cells.
#pragma once

#include <map>

#include "life/builder.hpp"
#include "life/formats/formats.hpp"

namespace warpdice::io {

bool is_blank_or_comment(std::string_view line);

/// Whether it starts like 'x=3'.
bool is_box_line(std::string_view line);

/// Returns the key=value pairs of a line, with the keys in lower case. A rule takes all the rest of the line.
std::map<std::string, std::string_view> pairs_in(std::string_view line);

std::int64_t coordinate_in(std::string_view text, std::string_view what);

class RunReader {
 public:
  /// The first cell is at `corner`. `box` is the size that the file declares.
  RunReader(const life::Rule& rule, life::Point corner, std::optional<life::Point> box, bool has_layers)
      : rule_(rule), corner_(corner), box_(box), has_layers_(has_layers) {}

  /// As in Golly, the rest of the line after a '!' is a comment.
  void read_line(std::string_view line);

  [[nodiscard]] bool has_ended() const { return has_ended_; }

  /// Throws if the cells are cut short.
  life::Pattern finish();

 private:
  void read_tag(char tag);
  void read_run(char tag, std::int64_t count);

  life::Rule rule_;
  life::Point corner_;
  std::optional<life::Point> box_;
  bool has_layers_;
  life::PatternBuilder builder_;
  life::Point at_;
  std::optional<std::int64_t> count_;
  int prefix_ = 0;
  bool has_ended_ = false;
};

/// Writes the heading, and then the cells as runs from the corner of their box on.
void write_runs(Output& output, std::string_view heading, const life::World& world);

}  // namespace warpdice::io
