// Keeps the best packing of a problem and the best proof against a lower one, and improves both.
#pragma once

#include <span>
#include <vector>

#include "plan/pack/problem.hpp"

namespace warpdice::plan {

class Packer {
 public:
  /// Starts from greedy packings, and tries no more of them once one is `enough` or the lower bound.
  Packer(const Problem& problem, Bytes enough);

  /// Searches until the height is within the capacity, or that is refuted, or the effort is spent.
  void fit(Bytes capacity, Effort& effort);
  void minimise(Effort& effort);

  [[nodiscard]] const Offsets& offsets() const { return offsets_; }
  [[nodiscard]] Bytes height() const;
  [[nodiscard]] Bytes lower_bound() const { return lower_bound_; }

 private:
  /// Consecutive items whose lifetimes overlap no other item's, and which can be packed by themselves.
  struct Part {
    Index first, end;
    Bytes height;
  };

  [[nodiscard]] Bytes height_of(const Part& part, const Offsets& offsets) const;
  void keep_better(const Offsets& offsets);
  Verdict try_height(Bytes target, std::uint64_t budget, Effort& effort);
  Verdict solve_whole(const Part& part, Bytes target, std::uint64_t budget, Effort& effort);
  Verdict repack(const Part& part, Bytes target, std::uint64_t budget, Effort& effort);
  bool repack_around(Index buffer, Index margin, Bytes target, std::uint64_t budget, Effort& effort);
  Verdict solve(const Problem& problem, Bytes target, std::uint64_t budget, Effort& effort);

  const Problem& problem_;
  TimeIndex index_;
  Bytes grain_, lower_bound_;
  std::vector<Part> parts_;
  Offsets offsets_;
  std::uint64_t searches_ = 0;
};

}  // namespace warpdice::plan
