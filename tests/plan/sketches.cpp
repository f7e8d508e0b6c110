#include "tests/plan/sketches.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "plan/passes/contents.hpp"

namespace warpdice::testing {
namespace {

using Node = Sketch::Node;
using Kind = Node::Kind;
using Words = std::span<std::uint64_t>;
using plan::mixed;

class Sketcher {
 public:
  Sketcher(std::uint64_t seed, const SketchOptions& options) : rng_(seed), options_(options) {}

  Sketch sketch() {
    left_ = 2 + below(options_.most_statements - 1);
    for (std::size_t count = 2 + (options_.is_dataflow ? left_ : below(left_)); count > 0; --count) {
      add_root();
    }
    const std::size_t roots = sketch_.arrays.size();
    for (std::size_t count = below(roots); count > 0; --count) {
      add_view(below(roots));
    }
    partners_.assign(roots, kNobody);
    filled_.resize(roots);
    for (std::size_t root = 0; root < roots; ++root) {
      if (sketch_.arrays[root].local == root && below(options_.is_dataflow ? 12 : 4) == 0) {
        sketch_.inputs.push_back(root);
        note_write(root);
      }
    }
    sketch_.nodes = body(left_, 0);
    sketch_.outputs = readable(1 + below(3));
    return sketch_;
  }

 private:
  static constexpr std::size_t kNobody = ~std::size_t{0};

  std::size_t below(std::size_t limit) { return rng_.word() % limit; }

  void add_root() {
    const std::size_t number = sketch_.arrays.size();
    const std::size_t local =
        number > 0 && below(options_.is_dataflow ? 30 : 7) == 0 ? sketch_.arrays[below(number)].local : number;
    const std::uint64_t alignment = options_.has_mixed_alignments ? std::uint64_t{8} << below(3) : 8;
    sketch_.arrays.push_back({number, 0, below(4) == 0 ? 1 + below(20) : std::size_t{2} << below(3), local, alignment});
  }

  void add_view(std::size_t root) {
    Sketch::Array view = sketch_.arrays[root];
    if (view.count > 1 && below(4) > 0) {
      view.count /= 2;
      view.first = view.count * below(2);
    }
    sketch_.arrays.push_back(view);
  }

  [[nodiscard]] std::uint32_t bits_of(std::size_t number) const {
    return ((1U << sketch_.arrays[number].count) - 1) << sketch_.arrays[number].first;
  }

  void note_write(std::size_t number) {
    const Sketch::Array& array = sketch_.arrays[number];
    for (std::size_t root = 0; root < filled_.size(); ++root) {
      filled_[root] = root != array.root && sketch_.arrays[root].local == array.local ? 0 : filled_[root];
    }
    filled_[array.root] |= bits_of(number);
  }

  /// Up to so many. Once in a while one has no data.
  std::vector<std::size_t> readable(std::size_t count) {
    std::vector<std::size_t> numbers;
    for (std::size_t tries = 0; tries < (options_.is_dataflow ? 16 : 4) * count && numbers.size() < count; ++tries) {
      const std::size_t number = below(sketch_.arrays.size());
      if ((bits_of(number) & ~filled_[sketch_.arrays[number].root]) == 0 ||
          below(options_.is_dataflow ? 5000 : 500) == 0) {
        numbers.push_back(number);
      }
    }
    return numbers;
  }

  std::vector<Node> body(std::size_t count, int depth) {
    std::vector<Node> nodes;
    for (; count > 0 && left_ > 0; --count) {
      --left_;
      const bool is_loop = options_.has_loops && depth < 3 && below(options_.is_dataflow ? 12 : 6) == 0;
      nodes.push_back(is_loop ? loop(depth) : statement());
    }
    return nodes;
  }

  std::size_t any_target() {
    std::size_t target = below(sketch_.arrays.size());
    for (int tries = 0; options_.is_dataflow && tries < 12 && filled_[sketch_.arrays[target].root] != 0; ++tries) {
      target = below(sketch_.arrays.size());
    }
    return target;
  }

  Node statement() {
    const bool wants_copy = options_.has_copies && below(options_.is_dataflow ? 8 : 3) == 0;
    Node node{.kind = Kind::call, .number = numbered_++, .reads = readable(wants_copy ? 1 : below(4))};
    for (int tries = 0; wants_copy && !node.reads.empty() && node.writes.empty() && tries < 10; ++tries) {
      const std::size_t target = any_target();
      if (sketch_.arrays[target].count == sketch_.arrays[node.reads[0]].count) {
        node.kind = Kind::copy;
        node.writes = {target};
      }
    }
    for (std::size_t count = node.kind == Kind::copy ? 0 : 1 + below(4) / 3; count > 0; --count) {
      const std::size_t target = any_target();
      if (node.writes.empty() || sketch_.arrays[target].local != sketch_.arrays[node.writes[0]].local) {
        node.writes.push_back(target);
      }
    }
    node.has_effects = options_.has_effects && node.kind == Kind::call && below(5) == 0;
    if (options_.has_hints && node.kind == Kind::call) {
      std::ranges::copy_if(node.reads, std::back_inserter(node.may_overwrite),
                           [&](std::size_t) { return below(3) > 0; });
    }
    if (options_.has_costs && !node.has_effects && below(8) > 0) {
      node.cost = static_cast<double>(below(5));
    }
    std::ranges::for_each(node.writes, [&](std::size_t target) { note_write(target); });
    return node;
  }

  Node loop(int depth) {
    Node node{.kind = Kind::loop, .number = numbered_++, .trips = 1 + below(5), .has_known_trips = below(3) > 0};
    node.reads = readable(node.has_known_trips ? 0 : below(2));
    node.has_effects = !node.has_known_trips;
    node.body = body(1 + below(options_.is_dataflow ? 12 : 4), depth + 1);
    for (int tries = 0; tries < 12 && node.swaps.empty(); ++tries) {
      const std::size_t a = below(partners_.size());
      const std::size_t b = below(partners_.size());
      const bool are_free = partners_[a] == b || (partners_[a] == kNobody && partners_[b] == kNobody);
      if (are_free && sketch_.arrays[a].count == sketch_.arrays[b].count &&
          sketch_.arrays[a].local != sketch_.arrays[b].local) {
        partners_[a] = b;
        partners_[b] = a;
        node.swaps.emplace_back(a, b);
        std::swap(filled_[a], filled_[b]);
      }
    }
    return node;
  }

  plan::Random rng_;
  SketchOptions options_;
  Sketch sketch_;
  std::size_t left_ = 0;
  std::size_t numbered_ = 0;
  /// For each root: its double buffer, and a bit for each word that has data.
  std::vector<std::size_t> partners_;
  std::vector<std::uint32_t> filled_;
};

/// It reads again as it writes, so that arrays which overlap give other results.
void perform(const Node& node, std::uint64_t trip, const std::vector<std::span<const std::uint64_t>>& reads,
             const std::vector<Words>& writes, Trace& trace) {
  std::uint64_t hash = mixed(node.number * 100 + trip + 1) + (node.has_effects ? ++trace.draws : 0);
  const auto is_hinted = [&](std::size_t k) { return std::ranges::count(node.may_overwrite, node.reads[k]) > 0; };
  const auto read_all = [&](bool with_hinted) {
    for (std::size_t k = 0; k < reads.size(); ++k) {
      for (const std::uint64_t word : reads[k].first(with_hinted || !is_hinted(k) ? reads[k].size() : 0)) {
        hash = mixed(hash + word);
      }
    }
  };
  read_all(true);
  for (bool is_result = true; const Words words : writes) {
    for (std::size_t place = 0; place < words.size(); ++place) {
      for (std::size_t k = 0; is_result && k < reads.size(); ++k) {
        hash += is_hinted(k) ? reads[k][place % reads[k].size()] : 0;
      }
      words[place] = hash = mixed(hash + 1);
    }
    read_all(false);
    is_result = false;
  }
  if (node.cost) {
    trace.found_again.emplace(node.number, hash);
  } else {
    trace.found[node.number] = mixed(trace.found[node.number] + hash);
  }
}

void fill_input(std::size_t number, Words words) { std::iota(words.begin(), words.end(), mixed(number + 1)); }

/// A word of 0 has no data.
class Interpreter {
 public:
  explicit Interpreter(const Sketch& sketch) : sketch_(sketch), memory_(sketch.arrays.size() * kRoomWords) {
    for (const Sketch::Array& array : sketch.arrays) {
      rooms_.push_back(array.local);
    }
  }

  std::optional<Trace> run() {
    for (const std::size_t number : sketch_.inputs) {
      fill_input(number, words_of(number));
    }
    run(sketch_.nodes, 0);
    for (const auto words : read(sketch_.outputs)) {
      trace_.outputs.emplace_back(words.begin(), words.end());
    }
    return is_sound_ ? std::optional(trace_) : std::nullopt;
  }

 private:
  static constexpr std::size_t kRoomWords = 32;

  Words words_of(std::size_t number) {
    const Sketch::Array& array = sketch_.arrays[number];
    return Words(memory_).subspan(rooms_[array.root] * kRoomWords + array.first, array.count);
  }

  std::vector<std::span<const std::uint64_t>> read(const std::vector<std::size_t>& numbers) {
    std::vector<std::span<const std::uint64_t>> reads;
    for (const std::size_t number : numbers) {
      is_sound_ &= std::ranges::count(reads.emplace_back(words_of(number)), 0) == 0;
    }
    return reads;
  }

  void run(const std::vector<Node>& nodes, std::uint64_t trip) {
    for (const Node& node : nodes) {
      if (node.kind == Kind::loop) {
        repeat(node);
      } else if (node.kind == Kind::copy) {
        const auto from = read(node.reads)[0];
        std::ranges::copy(std::vector(from.begin(), from.end()), words_of(node.writes[0]).begin());
      } else {
        std::vector<Words> writes(node.writes.size());
        std::ranges::transform(node.writes, writes.begin(), [&](std::size_t number) { return words_of(number); });
        perform(node, trip, read(node.reads), writes, trace_);
      }
    }
  }

  void repeat(const Node& loop) {
    for (std::uint64_t trip = 0;; ++trip) {
      if (!loop.has_known_trips) {
        perform(loop, trip, read(loop.reads), {}, trace_);
      }
      if (trip == loop.trips) {
        return;
      }
      run(loop.body, trip);
      for (const auto& [a, b] : loop.swaps) {
        std::swap(rooms_[a], rooms_[b]);
      }
    }
  }

  const Sketch& sketch_;
  std::vector<std::uint64_t> memory_;
  std::vector<std::size_t> rooms_;
  Trace trace_;
  bool is_sound_ = true;
};

}  // namespace

Sketch random_sketch(std::uint64_t seed, const SketchOptions& options) { return Sketcher(seed, options).sketch(); }

std::optional<Trace> interpreted(const Sketch& sketch) { return Interpreter(sketch).run(); }

SketchedProgram::SketchedProgram(const Sketch& sketch) : sketch_(sketch) {
  for (const Sketch::Array& array : sketch.arrays) {
    const std::string name = "a" + std::to_string(arrays_.size());
    arrays_.push_back(
        array.root == arrays_.size()
            ? program_.array<std::uint64_t>(name, array.count, {array.alignment, std::to_string(array.local)})
            : program_.slice(name, arrays_[array.root], array.first, array.count));
  }
  std::ranges::for_each(handles(sketch.inputs), [&](plan::AnyArray array) { program_.input(array); });
  std::ranges::for_each(handles(sketch.outputs), [&](plan::AnyArray array) { program_.output(array); });
  std::ranges::for_each(sketch.nodes, [&](const Node& node) { add(node); });
}

std::vector<plan::AnyArray> SketchedProgram::handles(const std::vector<std::size_t>& numbers) const {
  std::vector<plan::AnyArray> arrays(numbers.size());
  std::ranges::transform(numbers, arrays.begin(), [&](std::size_t number) { return arrays_[number]; });
  return arrays;
}

void SketchedProgram::add(const Node& node) {
  const std::string name = "s" + std::to_string(node.number);
  const auto action = [this, &node](const plan::Context& context) {
    std::vector<std::span<const std::uint64_t>> reads;
    std::vector<Words> writes;
    std::ranges::for_each(node.reads, [&](std::size_t k) {
      reads.emplace_back(context.read(arrays_[k]).data(), sketch_.arrays[k].count);
    });
    std::ranges::for_each(node.writes, [&](std::size_t k) {
      writes.emplace_back(context.write(arrays_[k]).data(), sketch_.arrays[k].count);
    });
    perform(node, context.trip(), reads, writes, trace_);
    return context.trip() < node.trips;
  };
  if (node.kind == Kind::call) {
    program_.add({name, handles(node.reads), handles(node.writes), action, !node.has_effects,
                  handles(node.may_overwrite), node.cost});
  } else if (node.kind == Kind::copy) {
    program_.copy(name, arrays_[node.reads[0]], arrays_[node.writes[0]], node.cost);
  } else {
    plan::Loop loop = node.has_known_trips ? plan::Loop{.name = name, .trips = node.trips}
                                           : plan::Loop{.name = name, .goes_on = action, .reads = handles(node.reads)};
    for (const auto& [a, b] : node.swaps) {
      loop.swaps.emplace_back(arrays_[a], arrays_[b]);
    }
    program_.loop(loop, [&] { std::ranges::for_each(node.body, [&](const Node& inner) { add(inner); }); });
  }
}

Trace SketchedProgram::run(const plan::Plan& plan, plan::Mode mode) {
  trace_ = {};
  std::vector<std::byte> memory(plan.arena_bytes() + plan.arena_alignment());
  const std::size_t skipped = -reinterpret_cast<std::uintptr_t>(memory.data()) % plan.arena_alignment();
  const std::span arena = std::span(memory).subspan(skipped);
  plan::Runner runner(arena, plan, mode);
  for (const std::size_t number : sketch_.inputs) {
    fill_input(number, {runner.input(arrays_[number]).data(), sketch_.arrays[number].count});
  }
  runner.run();
  for (const std::size_t number : sketch_.outputs) {
    const Span<std::uint64_t> words = runner.output(arrays_[number]);
    trace_.outputs.emplace_back(words.data(), words.data() + words.size());
  }
  return trace_;
}

bool is_accepted(const plan::Program& program) {
  try {
    plan::check_contents(listing_of(program));
    return true;
  } catch (const InvalidArgument&) {
    return false;
  }
}

void for_sound_programs(std::uint64_t count, const SketchOptions& options,
                        const std::function<void(const Sketch&, SketchedProgram&, const Trace&)>& test) {
  std::uint64_t accepted = 0;
  for (std::uint64_t seed = 0; seed < count && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    const Sketch sketch = random_sketch(seed, options);
    SketchedProgram sketched(sketch);
    if (is_accepted(sketched.program())) {
      ++accepted;
      const std::optional<Trace> expected = interpreted(sketch);
      ASSERT_TRUE(expected) << "it reads what nothing wrote, and was accepted";
      test(sketch, sketched, expected.value_or(Trace()));
    }
  }
  EXPECT_GT(accepted, count / 2);
}

}  // namespace warpdice::testing
