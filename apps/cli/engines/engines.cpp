#include <fmt/format.h>

#include <span>

#include "cli/common/report.hpp"
#include "cli/engines/options.hpp"
#include "engines/catalogue.hpp"
#include "engines/warp/period.hpp"
#include "engines/warp/search.hpp"
#include "io/output.hpp"
#include "runtime/fail.hpp"
#include "warpdice/random.hpp"

namespace warpdice::cli {
namespace {

std::string listing(bool json) {
  constexpr std::string_view kRow = "{:<17}{:<13}{:<12}{:<9}{:<9}{}\n";
  std::string table = fmt::format(kRow, "engine", "period", "state", "speed", "quality", "note");
  std::vector<Record> records;
  for (const engines::EngineInfo& engine : engines::catalogue()) {
    const std::uint64_t bytes = engine.state_words * sizeof(std::uint32_t);
    table += fmt::format(kRow, engine.name, engine.period, fmt::format("{} bytes", bytes), engine.speed,
                         to_string(engine.quality), engine.note);
    records.push_back({{"name", std::string(engine.name)},
                       {"period", std::string(engine.period)},
                       {"state_bytes", bytes},
                       {"lanes", std::uint64_t{engine.warp != nullptr ? engine.warp->lanes : 1}},
                       {"speed", std::string(engine.speed)},
                       {"quality", std::string(to_string(engine.quality))},
                       {"note", std::string(engine.note)}});
  }
  return json ? to_json({{"engines", records}}) + "\n"
              : table +
                    "\nA warp engine's state serves 32 lanes, and its period counts steps of 32 words. "
                    "Speed is inside a GPU kernel.\n";
}

std::string initialiser(std::span<const std::uint8_t> table) {
  std::string text = "{";
  for (std::size_t lane = 0; lane < table.size(); ++lane) {
    text += fmt::format("{}{}", lane == 0 ? "" : lane % 16 == 0 ? ",\n        " : ", ", table[lane]);
  }
  return text + "}";
}

std::string as_code(const engines::Finding& found, Seed seed) {
  const WarpParameters& engine = found.engine;
  return fmt::format(
      "// From: warpdice engines --search --lanes {0} --seed {1}\n"
      "// The period is 2^{2} - 1: the characteristic polynomial ({3} terms) is primitive.\n"
      "// Use it as warpdice::kernel::WarpEngine<kWarp{0}>. A long period is no proof of quality: test its output.\n"
      "inline constexpr warpdice::WarpParameters kWarp{0}{{\n"
      "    .lanes = {0},\n    .left = {4},\n    .a = {5},\n    .b = {6},\n    .right = {7}}};\n",
      engine.lanes, seed.value, engines::state_bits(engine), found.terms, engine.left,
      initialiser({engine.a, engine.lanes}), initialiser({engine.b, engine.lanes}),
      initialiser({engine.right, engine.lanes}));
}

std::string as_json(const engines::Finding& found, Seed seed) {
  const WarpParameters& engine = found.engine;
  const auto list = [&](const WarpParameters::Table& table) {
    return std::vector<std::uint64_t>(table, table + engine.lanes);
  };
  return to_json({{"lanes", std::uint64_t{engine.lanes}},
                  {"left", std::uint64_t{engine.left}},
                  {"a", list(engine.a)},
                  {"b", list(engine.b)},
                  {"right", list(engine.right)},
                  {"period", fmt::format("2^{} - 1", engines::state_bits(engine))},
                  {"polynomial_terms", std::uint64_t{found.terms}},
                  {"steps_to_mix", std::uint64_t{found.steps_to_mix}},
                  {"candidates", found.candidates},
                  {"seed", seed.value}}) +
         "\n";
}

}  // namespace

std::string engine_help() {
  std::string help;
  for (const engines::EngineInfo& engine : engines::catalogue()) {
    const bool is_weak = engine.quality == engines::Quality::weak;
    help += fmt::format("  {:<17}{}: {}\n", engine.name, is_weak ? "WEAK" : to_string(engine.quality), engine.note);
  }
  return help;
}

void run_engines(const EnginesOptions& options) {
  if (!options.search) {
    if (options.lanes || options.seed) {
      fail("--lanes and --seed belong to --search");
    }
    io::Output("-").write(listing(options.json));
    return;
  }
  const Seed seed = options.seed ? Seed{*options.seed} : random_seed();
  const engines::Finding found = engines::search(options.lanes.value_or(32), seed);
  if (!options.seed) {
    say(fmt::format("seed {} (give it as --seed to find this engine again)", seed.value));
  }
  io::Output("-").write(options.json ? as_json(found, seed) : as_code(found, seed));
}

}  // namespace warpdice::cli
