#include "plan/pack/pair_search.hpp"

#include <numeric>
#include <utility>

#include "warpdice/plan/pack.hpp"

namespace warpdice::plan {
namespace {

/// The bottom of a slab of `upper` is at or above the top of one of `lower`.
struct Choice {
  Index lower, upper;
  Bytes top, bottom;
};

class PairSearch {
 public:
  PairSearch(const Problem& problem, Bytes capacity, Effort& effort)
      : problem_(problem), capacity_(capacity), effort_(effort), above_(problem.size()) {
    for (const Item& item : problem.items()) {
      offsets_.push_back(item.fixed.value_or(0));
      const Bytes factor = item.alignment / std::gcd(period_, item.alignment);
      period_ = factor > 2 * kMaxBytes / period_ ? 2 * kMaxBytes : period_ * factor;
    }
  }

  Verdict run() {
    struct Fork {
      Choice taken;
      std::optional<Choice> other;
      std::size_t moves;
    };
    std::vector<Fork> forks;
    while (const auto choices = lowest_overlap()) {
      forks.push_back({choices->first, choices->second, moves_.size()});
      while (!impose(forks.back().taken)) {
        for (bool has_other = false; !has_other;) {
          if (effort_.is_spent() || forks.empty()) {
            return effort_.is_spent() ? Verdict::unknown : Verdict::impossible;
          }
          Fork& fork = forks.back();
          retract(fork.taken, fork.moves);
          has_other = fork.other.has_value();
          fork.taken = std::exchange(fork.other, std::nullopt).value_or(fork.taken);
          forks.resize(forks.size() - (has_other ? 0 : 1));
        }
      }
    }
    return Verdict::fits;
  }

  [[nodiscard]] const Offsets& offsets() const { return offsets_; }

 private:
  /// Finds the lowest overlap, and returns the two ways to resolve it, with the smaller move first.
  std::optional<std::pair<Choice, Choice>> lowest_overlap() {
    std::optional<std::pair<Choice, Choice>> found;
    Bytes lowest = ~Bytes{0};
    for (Index a = 0; a < problem_.size(); ++a) {
      for (Index b = a + 1; b < problem_.size() && problem_[b].time.first < problem_[a].time.end; ++b) {
        effort_.spend(std::uint64_t{problem_[a].slabs} * problem_[b].slabs);
        for (const Slab& of_a : problem_.slabs_of(a)) {
          for (const Slab& of_b : problem_.slabs_of(b)) {
            const Bytes level = std::max(offsets_[a] + of_a.bottom, offsets_[b] + of_b.bottom);
            if (of_a.time.meets(of_b.time) &&
                level < std::min({lowest, offsets_[a] + of_a.top, offsets_[b] + of_b.top})) {
              lowest = level;
              found = {{a, b, of_a.top, of_b.bottom}, {b, a, of_b.top, of_a.bottom}};
            }
          }
        }
      }
    }
    if (found && shortfall(found->second) < shortfall(found->first)) {
      std::swap(found->first, found->second);
    }
    return found;
  }

  [[nodiscard]] Bytes shortfall(const Choice& choice) const {
    const Bytes top = offsets_[choice.lower] + choice.top;
    return top - std::min(top, offsets_[choice.upper] + choice.bottom);
  }

  /// Raises what must rise. If that lifts the lower buffer itself by a whole period of the alignments, it never ends.
  bool impose(const Choice& choice) {
    above_[choice.lower].push_back(choice);
    const Bytes start = offsets_[choice.lower];
    std::size_t next = moves_.size();
    for (Index moved = choice.lower; effort_.spend(above_[moved].size()); moved = moves_[next++].first) {
      for (const Choice& rule : above_[moved]) {
        if (const Bytes rise = shortfall(rule); rise > 0) {
          const Item& item = problem_[rule.upper];
          Bytes& offset = offsets_[rule.upper];
          moves_.emplace_back(rule.upper, std::exchange(offset, item.aligned(offset + rise)));
          if (item.fixed || offset + item.size > capacity_ || offsets_[choice.lower] - start >= period_) {
            return false;
          }
        }
      }
      if (next == moves_.size()) {
        return true;
      }
    }
    return false;
  }

  void retract(const Choice& choice, std::size_t moves) {
    above_[choice.lower].pop_back();
    for (; moves_.size() > moves; moves_.pop_back()) {
      offsets_[moves_.back().first] = moves_.back().second;
    }
  }

  const Problem& problem_;
  Bytes capacity_;
  Effort& effort_;
  Bytes period_ = 1;
  Offsets offsets_;
  std::vector<std::vector<Choice>> above_;
  /// Each buffer that rose, and its offset before.
  std::vector<std::pair<Index, Bytes>> moves_;
};

}  // namespace

Verdict search_pairs(const Problem& problem, Bytes capacity, Effort& effort, Offsets& offsets) {
  if (problem.lower_bound() > capacity) {
    return Verdict::impossible;
  }
  PairSearch search(problem, capacity, effort);
  const Verdict verdict = search.run();
  if (verdict == Verdict::fits) {
    offsets = search.offsets();
  }
  return verdict;
}

}  // namespace warpdice::plan
