// A program as the passes read it.
#pragma once

#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "plan/effort.hpp"
#include "warpdice/plan/program.hpp"

namespace warpdice::plan {

/// The bytes from `start` up to `end`.
struct Range {
  Bytes start = 0;
  Bytes end = 0;

  [[nodiscard]] Bytes size() const { return end - start; }
  [[nodiscard]] bool meets(Range other) const { return start < other.end && other.start < end; }
  [[nodiscard]] Range shifted(Bytes shift) const { return {start + shift, end + shift}; }
  bool operator==(const Range&) const = default;
};

/// An array or a view. A view's root is the array that holds its bytes, and an array is its own root.
struct Declared {
  std::string name;
  detail::Element element;
  Index root;
  /// Its bytes within the root.
  Range range;
  /// For a root only: the storage that it lies in at the start, and the array that it swaps with.
  Index storage = kNone;
  Index partner = kNone;
};

/// The memory of a block, or of an array that is in no block.
struct Storage {
  Bytes bytes = 0;
  Bytes alignment = 1;
  Index arrays = 0;
};

enum class Kind : std::uint8_t { call, copy, loop };

struct Step {
  std::string name;
  Kind kind = Kind::call;
  Index parent = kNone;
  /// The number of the next step that is not in its body.
  Index end = 0;
  std::vector<Index> reads = {};
  std::vector<Index> writes = {};
  std::function<void(const Context&)> action = {};
  /// Its place among the loops, if it is one.
  Index loop = kNone;
  /// It, or a statement in its body, may depend on or change something besides its arrays.
  bool has_effects = false;
  /// The reads whose place the write `result` may take.
  std::vector<Index> may_overwrite = {};
  Index result = kNone;
  std::optional<double> cost = {};
};

struct Repetition {
  std::optional<std::uint64_t> trips;
  std::function<bool(const Context&)> goes_on = {};
  /// One root of each pair.
  std::vector<Index> swaps = {};
};

namespace detail {

struct Listing {
  /// Step 0 is the program: a loop of one trip that writes the inputs. The others follow as they were written, with
  /// each loop before its body.
  std::vector<Step> steps;
  std::vector<Repetition> loops;
  std::vector<Index> outputs;
  std::vector<Declared> arrays;
  std::vector<Storage> storages;
  std::uint64_t identity = 0;

  [[nodiscard]] Index step_count() const { return static_cast<Index>(steps.size()); }
  [[nodiscard]] const std::vector<Index>& inputs() const { return steps[0].writes; }
  [[nodiscard]] const Declared& root_of(Index array) const { return arrays[arrays[array].root]; }
  [[nodiscard]] const Repetition& repetition_of(Index step) const { return loops[steps[step].loop]; }

  /// The steps directly in a loop.
  [[nodiscard]] std::vector<Index> body_of(Index loop) const;

  /// The step in the loop's body that is or holds `step`.
  [[nodiscard]] Index lifted(Index step, Index loop) const {
    while (steps[step].parent != loop) {
      step = steps[step].parent;
    }
    return step;
  }

  /// Throws if it is another program's. `user` names who wants it.
  [[nodiscard]] Index number_of(AnyArray array, std::string_view user) const;
  [[nodiscard]] AnyArray handle_of(Index array) const;

  /// For messages, such as statement 'f' and 'xs'.
  [[nodiscard]] std::string step_name(Index step) const;
  [[nodiscard]] std::string array_name(Index array) const;
};

}  // namespace detail

using detail::Listing;

/// A list of lists in one array, as in the CSR format.
template <class T>
class Lists {
 public:
  void add(const T& value) { values_.push_back(value); }
  void end_list() { ends_.push_back(values_.size()); }

  [[nodiscard]] Index size() const { return static_cast<Index>(ends_.size() - 1); }
  [[nodiscard]] std::span<const T> operator[](Index list) const { return between(list, list + 1); }
  [[nodiscard]] std::span<const T> between(Index first, Index end) const {
    return std::span(values_).subspan(ends_[first], ends_[end] - ends_[first]);
  }

  /// for_each(put) is called twice, and calls put(list, value) for each value.
  template <class ForEach>
  static Lists sorted_into(std::size_t lists, const ForEach& for_each) {
    Lists sorted;
    sorted.ends_.resize(lists + 2);
    for_each([&](Index list, const T&) { ++sorted.ends_[list + 2]; });
    std::partial_sum(sorted.ends_.begin(), sorted.ends_.end(), sorted.ends_.begin());
    sorted.values_.resize(sorted.ends_.back());
    for_each([&](Index list, const T& value) { sorted.values_[sorted.ends_[list + 1]++] = value; });
    sorted.ends_.pop_back();
    return sorted;
  }

 private:
  std::vector<T> values_;
  std::vector<std::size_t> ends_{0};
};

}  // namespace warpdice::plan
