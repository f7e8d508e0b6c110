// A smaller problem, in which buffers that suit each other are joined: those with one lifetime are stacked, and one
// that begins as another of its size ends takes over that one's room. Its packings are packings of the original too,
// but it may lack the best.
#pragma once

#include "plan/pack/problem.hpp"

namespace warpdice::plan {

class CoarseProblem {
 public:
  /// Equal sizes may be a coincidence, so each chain is skipped with the given probability. `salt` seeds that choice.
  CoarseProblem(const Problem& fine, double skip_probability, std::uint64_t salt);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] Offsets refined(const Offsets& offsets) const;

 private:
  /// Buffers that have been joined. Its name is the number of one of them.
  struct Cluster {
    std::int64_t lower, upper;
    Bytes size, alignment;
    Index name;
  };

  struct Join {
    Index part, whole;
    Bytes shift;
  };

  void stack(std::vector<Cluster>& clusters);
  void chain(std::vector<Cluster>& clusters, double skip_probability, std::uint64_t salt);

  Index fine_size_;
  std::vector<Join> joins_;
  Problem problem_;
};

}  // namespace warpdice::plan
