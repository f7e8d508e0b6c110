// A smaller problem, in which buffers that suit each other are joined: those with one lifetime are stacked, and one
// that begins as another of its size ends takes over that one's room. Its packings are packings of the original too,
// but it may lack the best.
#pragma once

#include "plan/pack/problem.hpp"

namespace warpdice::plan {

class CoarseProblem {
 public:
  /// Equal sizes may be a coincidence, so it passes over the share `skipped_share` of those, picked by `salt`.
  CoarseProblem(const Problem& fine, double skipped_share, std::uint64_t salt);

  [[nodiscard]] const Problem& problem() const { return problem_; }
  [[nodiscard]] Offsets refined(const Offsets& offsets) const;

 private:
  /// It is known by the number of one of its buffers.
  struct Clump {
    std::int64_t lower, upper;
    Bytes size, alignment;
    Index name;
  };

  struct Join {
    Index part, whole;
    Bytes shift;
  };

  void stack(std::vector<Clump>& clumps);
  void chain(std::vector<Clump>& clumps, double skipped_share, std::uint64_t salt);

  Index fine_size_;
  std::vector<Join> joins_;
  Problem problem_;
};

}  // namespace warpdice::plan
