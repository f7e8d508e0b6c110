// Lists of coordinates.
#include <fmt/format.h>

#include "io/tables/table.hpp"
#include "life/builder.hpp"
#include "life/formats/formats.hpp"
#include "life/geometry.hpp"
#include "runtime/fail.hpp"

namespace warpdice::io {

life::World read_coordinates(std::string_view text) {
  constexpr std::size_t kState = 3;
  Table table(text, {.columns = {"x", "y", "z", "state"},
                     .required = 3,
                     .harmless_columns = "name|label|colour|color",
                     .may_lack_header = true});
  life::PatternBuilder builder;
  while (table.next()) {
    const life::Point at{table.integer(0), table.integer(1), table.integer(2)};
    const std::int64_t state = table.has(kState) ? table.integer(kState) : 1;
    try {
      if (state < 0 || state > 254) {
        fail("a state must be from 0 to 254, got {}", state);
      }
      builder.add(at, 1, static_cast<std::uint8_t>(state));
    } catch (const InvalidArgument& error) {
      fail("line {}: {}", table.line(), error.what());
    }
  }
  return {.space = {.size = life::cube(kDefaultSide)}, .pattern = builder.finish()};
}

void write_coordinates(Output& output, const life::World& world) {
  const bool has_states = world.rule.states() > 2;
  BufferedOutput out(output);
  out.write(has_states ? "x,y,z,state\n" : "x,y,z\n");
  world.pattern.for_each([&](const life::Cell& cell) {
    const auto [x, y, z] = cell.at;
    out.write(has_states ? fmt::format("{},{},{},{}\n", x, y, z, cell.state) : fmt::format("{},{},{}\n", x, y, z));
  });
  out.flush();
}

}  // namespace warpdice::io
