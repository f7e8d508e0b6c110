// Random array programs, and a plain interpreter that runs them as written without any of the planner.
#pragma once

#include <functional>
#include <map>
#include <random>
#include <set>
#include <vector>

#include "warpdice/plan.hpp"

namespace warpdice::testing {

using Names = std::vector<std::string>;

/// The bytes of the arrays in programs that are written out by hand.
inline constexpr std::uint64_t kUnit = 1024;

/// Arrays hold 64-bit words, and each statement hashes all that it reads into all that it writes.
struct Sketch {
  struct Array {
    /// Itself, unless it is a view.
    std::size_t root;
    std::size_t first, count;
    /// The first root of its block.
    std::size_t local;
    std::uint64_t alignment;
  };

  struct Node {
    enum class Kind : std::uint8_t { call, copy, loop };

    Kind kind;
    std::size_t number;
    std::vector<std::size_t> reads = {}, writes = {};
    std::uint64_t trips = 0;
    bool has_known_trips = true;
    /// It draws from a counter that all such statements share.
    bool has_effects = false;
    /// It makes its first write word by word from these reads, and so can do that in place.
    std::vector<std::size_t> may_overwrite = {};
    std::optional<double> cost = {};
    std::vector<std::pair<std::size_t, std::size_t>> swaps = {};
    std::vector<Node> body = {};
  };

  std::vector<Array> arrays;
  std::vector<std::size_t> inputs, outputs;
  std::vector<Node> nodes;
};

struct SketchOptions {
  std::size_t most_statements = 14;
  bool has_loops = true;
  bool has_copies = true;
  bool has_mixed_alignments = true;
  bool has_effects = true;
  bool has_hints = false;
  bool has_costs = false;
  /// Most statements write a new array, as in the graph of a model.
  bool is_dataflow = false;
};

/// Most are sound. The rest read what nothing wrote.
Sketch random_sketch(std::uint64_t seed, const SketchOptions& options = {});

struct Trace {
  /// For each statement, a hash of all that it found.
  std::map<std::size_t, std::uint64_t> found;
  /// The same for each run of those that may run again.
  std::set<std::pair<std::size_t, std::uint64_t>> found_again;
  std::vector<std::vector<std::uint64_t>> outputs;
  std::uint64_t draws = 0;

  bool operator==(const Trace&) const = default;
};

/// None if it reads a word that nothing wrote.
std::optional<Trace> interpreted(const Sketch& sketch);

class SketchedProgram {
 public:
  explicit SketchedProgram(const Sketch& sketch);
  SketchedProgram(const SketchedProgram&) = delete;

  [[nodiscard]] const plan::Program& program() const { return program_; }
  Trace run(const plan::Plan& plan, plan::Mode mode = plan::Mode::direct);

 private:
  void add(const Sketch::Node& node);
  [[nodiscard]] std::vector<plan::AnyArray> handles(const std::vector<std::size_t>& numbers) const;

  const Sketch& sketch_;
  plan::Program program_;
  std::vector<plan::Array<std::uint64_t>> arrays_;
  Trace trace_;
};

bool is_accepted(const plan::Program& program);

/// Calls test(sketch, program, expected) for each that the planner accepts, which must be most.
void for_sound_programs(std::uint64_t count, const SketchOptions& options,
                        const std::function<void(const Sketch&, SketchedProgram&, const Trace&)>& test);

}  // namespace warpdice::testing
