// A census of the objects that random soups leave behind in open space. docs/census.md describes it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "warpdice/life.hpp"

namespace warpdice::life {

struct CensusOptions {
  Rule rule = Rule::parse("5766");
  /// The first soup. The others have the streams after its own. Without a size, soups have 16 cells a side, and one
  /// layer under a planar rule.
  Soup soup{.density = 0.3};
  /// A soup that has not settled by then is given up.
  std::uint64_t max_generations = 10'000;
  /// A soup with more cells than this counts as growing. The default is 8 times its box, and at least 16384.
  std::optional<std::uint64_t> max_population = std::nullopt;
};

/// How often something was found, and the stream of the first soup in which it was.
struct Sightings {
  std::uint64_t count = 0;
  std::optional<Stream> first = std::nullopt;
  bool operator==(const Sightings&) const = default;
};

struct CountedObject {
  /// Its displacement is that of pattern_of(object.code).
  Object object;
  Sightings sightings;
  bool operator==(const CountedObject&) const = default;
};

/// It is the same on every device, and for any number of threads.
struct CensusResult {
  std::uint64_t soups = 0;
  /// The soups that left nothing.
  std::uint64_t extinct = 0;
  /// The soups that passed the limit of cells, or were still growing at the limit of generations.
  Sightings growing{};
  /// The other soups that had not settled by the limit of generations.
  Sightings unsettled{};
  /// The most common first.
  std::vector<CountedObject> objects{};
  bool operator==(const CensusResult&) const = default;

  /// The soups that died out or fell apart into objects.
  [[nodiscard]] std::uint64_t settled() const { return soups - growing.count - unsettled.count; }
};

/// It is not thread-safe.
class Census {
 public:
  explicit Census(const CensusOptions& options);
  ~Census();
  Census(Census&&) noexcept;
  Census& operator=(Census&&) noexcept;

  /// Reads what save() wrote, to go on from there.
  static Census load(const std::string& path);

  /// Searches the next soups, on the CPU or CUDA. It works in rounds of about half a second, and calls `after_round`
  /// after each. If it throws, the census holds the rounds that were complete.
  void run(const Device& device, std::uint64_t soups, const std::function<void()>& after_round = {});

  /// The options, with their defaults filled in.
  [[nodiscard]] const CensusOptions& options() const;
  /// The number of soups so far.
  [[nodiscard]] std::uint64_t soups() const;
  [[nodiscard]] CensusResult result() const;

  /// These files appear complete or not at all.
  void save(const std::string& path) const;
  /// Writes an HTML page with a picture of each object.
  void save_page(const std::string& path) const;
  /// Writes a file CODE.rle3 for each object.
  void save_patterns(const std::string& folder) const;

  /// For the library's own use.
  class State;
  [[nodiscard]] State& state() const;

 private:
  std::unique_ptr<State> state_;
};

/// Reads a family of rules, such as "4555:6877", "B5/S45:B56/S3456" or "4555;5766".
std::vector<Rule> parse_rules(std::string_view family);

struct RuleCensus {
  Rule rule;
  CensusResult result;
  /// Whether at least nine soups in ten settled.
  bool settles;
  /// The number of different spaceships, and how many there were in all.
  std::uint64_t spaceship_kinds, spaceships;
};

/// Takes a census of each rule, with the other options alike. A rule is dropped early if most of its first soups do not
/// settle. Rules that settle come first, ranked by their kinds of spaceships, and then by their other objects.
std::vector<RuleCensus> scan_rules(const Device& device, std::span<const Rule> rules, const CensusOptions& options,
                                   std::uint64_t soups);

}  // namespace warpdice::life
