#include "cli/census/tables.hpp"

#include <fmt/format.h>

#include "cli/life/life.hpp"
#include "life/geometry.hpp"

namespace warpdice::cli {
namespace {

constexpr std::size_t kMaxLines = 20;

Record settings_of(const life::CensusOptions& options) {
  const life::Soup& soup = options.soup;
  return {{"density", soup.density},
          {"soup_size", list_of(soup.size.value_or(life::Point{}))},
          {"symmetry", std::string(to_string(soup.symmetry))},
          {"seed", soup.seed.value},
          {"stream", soup.stream.value},
          {"max_generations", options.max_generations},
          {"max_population", options.max_population.value_or(0)}};
}

Field first_soup(const std::string& key, const life::CensusOptions& options, const life::Sightings& sightings) {
  return sightings.first ? Field{key, Record{{"seed", options.soup.seed.value}, {"stream", sightings.first->value}}}
                         : Field{key, nullptr};
}

/// With `only_spaceships`, the list of objects has no others.
Record counts_of(const life::CensusOptions& options, const life::CensusResult& result, bool only_spaceships) {
  std::vector<Record> objects;
  for (const auto& [object, sightings] : result.objects) {
    if (!only_spaceships || object.kind == life::ObjectKind::spaceship) {
      Record& record = objects.emplace_back(record_of(object));
      record.insert(record.end(), {{"count", sightings.count}, first_soup("soup", options, sightings)});
    }
  }
  return {{"soups", result.soups},
          {"settled", result.settled()},
          {"extinct", result.extinct},
          {"growing", result.growing.count},
          first_soup("growing_soup", options, result.growing),
          {"unsettled", result.unsettled.count},
          first_soup("unsettled_soup", options, result.unsettled),
          {only_spaceships ? "spaceships" : "objects", std::move(objects)}};
}

std::string example_text(const life::Sightings& sightings) {
  return sightings.first ? fmt::format(" (as in stream {})", sightings.first->value) : "";
}

/// Lists the most common objects of one kind.
std::string lines_of(const life::CensusResult& result, life::ObjectKind kind) {
  constexpr std::size_t kMaxCodeLetters = 60;
  std::string text;
  std::size_t count = 0;
  for (const auto& [object, sightings] : result.objects) {
    if (object.kind == kind && ++count <= kMaxLines) {
      text += fmt::format("{:>12}  {:<10}  {:>6}  {:<12}  {:>5}  {:>10}  {:.{}}{}\n", sightings.count, to_string(kind),
                          object.period, kind == life::ObjectKind::spaceship ? point_text(object.displacement) : "",
                          object.population, sightings.first.value_or(Stream{}).value, object.code, kMaxCodeLetters,
                          object.code.size() > kMaxCodeLetters ? "..." : "");
    }
  }
  return count <= kMaxLines
             ? text
             : text + fmt::format("{:14}and {} more, which -o, --json and --page list\n", "", count - kMaxLines);
}

}  // namespace

CensusTables tables_of(const life::CensusOptions& options, const life::CensusResult& result) {
  const life::Soup& soup = options.soup;
  CensusTables tables{.text = {},
                      .csv = "code,kind,period,dx,dy,dz,population,count,stream\n",
                      .record = {{"rule", options.rule.to_string()}}};
  std::ranges::move(settings_of(options), std::back_inserter(tables.record));
  std::ranges::move(counts_of(options, result, false), std::back_inserter(tables.record));
  for (const auto& [object, sightings] : result.objects) {
    const auto [x, y, z] = object.displacement;
    tables.csv += fmt::format("{},{},{},{},{},{},{},{},{}\n", object.code, to_string(object.kind), object.period, x, y,
                              z, object.population, sightings.count, sightings.first.value_or(Stream{}).value);
  }
  tables.text = fmt::format("{} soups of {}: {} died out, {} left objects, {} kept growing{}, {} did not settle{}\n",
                            result.soups, options.rule.to_string(), result.extinct, result.settled() - result.extinct,
                            result.growing.count, example_text(result.growing), result.unsettled.count,
                            example_text(result.unsettled));
  if (!result.objects.empty()) {
    tables.text += "\n       count  kind        period  moves by      cells      stream  code\n";
  }
  for (const auto kind : {life::ObjectKind::spaceship, life::ObjectKind::oscillator, life::ObjectKind::still}) {
    tables.text += lines_of(result, kind);
  }
  const auto [x, y, z] = soup.size.value_or(life::Point{});
  tables.text += fmt::format(
      "\nTo watch a soup, give its stream to:\n  warpdice view --rule {} --boundary unbounded --soup {} --soup-size "
      "{}x{}x{}{} --seed {} --stream\n",
      options.rule.to_string(), soup.density, x, y, z,
      soup.symmetry == life::Symmetry::c1 ? "" : fmt::format(" --symmetry {}", to_string(soup.symmetry)),
      soup.seed.value);
  return tables;
}

CensusTables tables_of(const life::CensusOptions& options, std::span<const life::RuleCensus> ranking) {
  CensusTables tables{.text = "   soups  settled  growing  kinds of object  kinds of spaceship  spaceships  rule\n",
                      .csv = "rule,settles,soups,settled,extinct,growing,object_kinds,spaceship_kinds,spaceships\n",
                      .record = settings_of(options)};
  std::vector<Record> records;
  for (const auto& [rule, result, settles, spaceship_kinds, spaceships] : ranking) {
    Record& record = records.emplace_back(Record{{"rule", rule.to_string()},
                                                 {"settles", settles},
                                                 {"object_kinds", std::uint64_t{result.objects.size()}},
                                                 {"spaceship_kinds", spaceship_kinds},
                                                 {"spaceship_count", spaceships}});
    std::ranges::move(counts_of(options, result, true), std::back_inserter(record));
    tables.csv +=
        fmt::format("\"{}\",{},{},{},{},{},{},{},{}\n", rule.to_string(), settles, result.soups, result.settled(),
                    result.extinct, result.growing.count, result.objects.size(), spaceship_kinds, spaceships);
    const auto percent = [soups = static_cast<double>(result.soups)](std::uint64_t count) {
      return 100 * static_cast<double>(count) / soups;
    };
    if (records.size() <= kMaxLines || (settles && spaceships > 0)) {
      tables.text += fmt::format("{:>8}  {:>6.1f}%  {:>6.1f}%  {:>15}  {:>18}  {:>10}  {}\n", result.soups,
                                 percent(result.settled()), percent(result.growing.count), result.objects.size(),
                                 spaceship_kinds, spaceships, rule.to_string());
    }
  }
  const auto flies = [](const life::RuleCensus& each) { return each.settles && each.spaceships > 0; };
  tables.text +=
      fmt::format("\nOf {} rules, {} settle, and {} of those have spaceships.{}\n", ranking.size(),
                  std::ranges::count_if(ranking, &life::RuleCensus::settles), std::ranges::count_if(ranking, flies),
                  ranking.size() > kMaxLines ? " -o and --json list them all." : "");
  tables.record.push_back({"rules", std::move(records)});
  return tables;
}

}  // namespace warpdice::cli
