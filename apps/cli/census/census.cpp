#include <fmt/format.h>

#include <chrono>
#include <filesystem>

#include "cli/census/options.hpp"
#include "cli/census/tables.hpp"
#include "cli/common/device_choice.hpp"
#include "cli/common/progress.hpp"
#include "cli/common/ranks/ranks.hpp"
#include "cli/life/life.hpp"
#include "io/input.hpp"
#include "io/paths.hpp"
#include "life/census/state.hpp"
#include "life/formats/census_file.hpp"
#include "runtime/fail.hpp"

namespace warpdice::cli {
namespace {

using CensusClock = std::chrono::steady_clock;

/// Changes the options where the arguments say something.
life::CensusOptions with_arguments(life::CensusOptions options, const CensusArguments& arguments) {
  options.rule = arguments.rules.empty() ? arguments.rule.value_or(options.rule) : arguments.rules.front();
  life::Soup& soup = options.soup;
  soup.density = arguments.density.value_or(soup.density);
  soup.seed = {arguments.run.seed.value_or(soup.seed.value)};
  soup.stream = {arguments.run.stream.value_or(soup.stream.value)};
  soup.size = arguments.soup_size ? arguments.soup_size->under(options.rule) : soup.size;
  soup.symmetry = arguments.symmetry.value_or(soup.symmetry);
  options.max_generations = arguments.max_generations.value_or(options.max_generations);
  options.max_population = arguments.max_population ? arguments.max_population : options.max_population;
  return options;
}

life::Census new_census(const CensusArguments& arguments) {
  life::CensusOptions options;
  options.soup.seed = arguments.run.seed ? Seed{} : draw_seed();
  life::Census census(with_arguments(options, arguments));
  if (!arguments.run.seed) {
    say(fmt::format("seed {} (give it as --seed to get these soups again)", options.soup.seed.value));
  }
  return census;
}

/// The root reads the file. The other ranks need only its options, and how far it has come.
life::Census resumed_census(const CensusArguments& arguments, const std::string& path) {
  life::Census census = team().is_root() ? life::Census::load(path) : life::Census({});
  const std::string saved = team().broadcast(io::options_text(census.options()));
  const std::uint64_t soups = team().of_root(census.soups());
  if (!team().is_root()) {
    census = life::Census(io::read_options(saved));
    census.state().counts.soups = soups;
  }
  const std::string wanted = io::options_text(with_arguments(census.options(), arguments));
  for (io::Lines own(saved), other(wanted); own.next() && other.next();) {
    if (own.line() != other.line()) {
      fail("'{}' holds a census with {}, got {}; leave that option out, or use another checkpoint", path, own.line(),
           other.line());
    }
  }
  say(fmt::format("going on from the {} soups in '{}'", soups, path));
  return census;
}

life::CensusDevices devices_of(const CensusArguments& arguments, const life::Census& census, double soups) {
  // A few cores search so many in the half second that a GPU takes to start.
  constexpr double kWorthAGpu = 2e5;
  const bool repays_gpu = soups >= kWorthAGpu && life::fits_arena(census.state().searcher.soup_size());
  const Device device = device_of(arguments.run, {.repays_gpu = repays_gpu, .runs_on_opencl = false});
  return {life::devices_for(device).device, Device::cpu({.threads = threads_of(arguments.run)}), team()};
}

/// An output that cannot be written must not be found out after hours.
void try_outputs(const CensusArguments& arguments) {
  for (const std::optional<std::string>& path : {arguments.run.output, arguments.page}) {
    if (path && (!std::filesystem::exists(*path) || std::filesystem::is_regular_file(*path) ||
                 std::filesystem::is_directory(*path))) {
      const io::Output discarded(*path);
    }
  }
  if (std::error_code error;
      arguments.patterns && (std::filesystem::create_directories(*arguments.patterns, error), error)) {
    fail("cannot make the folder '{}': {}", *arguments.patterns, error.message());
  }
}

void search(life::Census& census, const life::CensusDevices& devices, std::uint64_t soups,
            const CensusArguments& arguments) {
  using namespace std::chrono_literals;
  CensusClock::time_point next_save;
  const auto save = [&] {
    const CensusClock::time_point start = CensusClock::now();
    if (arguments.checkpoint && team().is_root()) {
      census.save(*arguments.checkpoint);
    }
    // A large census is saved less often, so that saving takes little of the time.
    next_save = start + 2s + 30 * (CensusClock::now() - start);
  };
  save();
  Progress progress(!arguments.run.verbose, soups, "soups");
  std::uint64_t shown = census.soups();
  census.state().run(devices, soups, [&] {
    progress.advance(census.soups() - std::exchange(shown, census.soups()));
    if (CensusClock::now() >= next_save) {
      save();
    }
  });
  save();
}

void print_tables(CensusTables tables, const CensusArguments& arguments, const Device& device, double seconds) {
  if (arguments.run.output) {
    io::Output output(*arguments.run.output);
    output.write(tables.csv);
    output.commit();
  }
  tables.record.insert(tables.record.end(), {{"device", device.name()}, {"ranks", rank_count()}, {"seconds", seconds}});
  const auto is_printed = [](const std::optional<std::string>& path) { return path && io::is_standard_output(*path); };
  print_report(arguments.run.json ? to_json(tables.record) + "\n" : tables.text,
               is_printed(arguments.run.output) || is_printed(arguments.page));
}

}  // namespace

void run_census(const CensusArguments& arguments) {
  const bool scans = !arguments.rules.empty();
  if (scans && (arguments.rule || arguments.checkpoint || arguments.page || arguments.patterns)) {
    fail("--rules ranks many rules, and so takes none of --rule, --checkpoint, --page and --patterns");
  }
  const std::string checkpoint = arguments.checkpoint.value_or("");
  const bool resumes = team().of_root(team().is_root() && arguments.checkpoint && std::filesystem::exists(checkpoint));
  life::Census census = resumes ? resumed_census(arguments, checkpoint) : new_census(arguments);
  const std::uint64_t all =
      arguments.run.count.value_or(scans ? 1000 : std::max<std::uint64_t>(census.soups(), 10'000));
  if (all < census.soups()) {
    fail("'{}' already holds {} soups, and -n counts them all, got {}", checkpoint, census.soups(), all);
  }
  if (team().is_root()) {
    try_outputs(arguments);
  }
  const std::uint64_t left = all - census.soups();
  const life::CensusDevices devices =
      devices_of(arguments, census,
                 static_cast<double>(left) * static_cast<double>(std::max<std::size_t>(arguments.rules.size(), 1)));
  const CensusClock::time_point start = CensusClock::now();
  std::vector<life::RuleCensus> ranking;
  if (scans) {
    Progress progress(!arguments.run.verbose, arguments.rules.size(), "rules");
    ranking = life::scan_rules(devices, arguments.rules, census.options(), all, [&] { progress.advance(1); });
  } else {
    search(census, devices, left, arguments);
  }
  const double seconds = std::chrono::duration<double>(CensusClock::now() - start).count();
  keep_ranks(1);
  print_tables(scans ? tables_of(census.options(), ranking) : tables_of(census.options(), census.result()), arguments,
               devices.device, seconds);
  if (arguments.page) {
    census.save_page(*arguments.page);
  }
  if (arguments.patterns) {
    census.save_patterns(*arguments.patterns);
  }
}

}  // namespace warpdice::cli
