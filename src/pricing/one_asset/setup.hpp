// From a job to its problem: the segments of time, the frame and the spacing of the nodes.
#pragma once

#include <cstdint>
#include <vector>

#include "pricing/job.hpp"
#include "pricing/one_asset/problem.hpp"

namespace warpdice::pricing::one_asset {

/// In Heston's model, at level 0.
inline constexpr uint32_t kVarianceNodes = 12;

/// A problem with its tables. The job must outlive it.
class Setup {
 public:
  /// It takes the frame that suits the job, or on a second try the other one.
  Setup(const Job& job, bool is_second_try);
  Setup(Setup&&) = default;
  Setup& operator=(Setup&&) = default;
  Setup(const Setup&) = delete;
  Setup& operator=(const Setup&) = delete;
  ~Setup() = default;

  [[nodiscard]] const Problem& problem() const { return problem_; }

  /// Null for a model of one factor.
  [[nodiscard]] const Heston* heston() const { return heston_; }

  /// What a value of 1 is worth. It is negative for a short position.
  [[nodiscard]] double unit() const { return unit_; }

  [[nodiscard]] bool may_exercise_today() const { return may_exercise_today_; }

  /// A continuous barrier must stay on a node, so its frame cannot move. Two factors take too long to try again.
  [[nodiscard]] bool has_second_try() const { return may_move() && heston_ == nullptr; }

  /// The nodes times the time steps of all layers.
  [[nodiscard]] std::uint64_t work_at(uint32_t level) const {
    return ((steps_ * problem_.layers() * kLanes) << 2 * level) * (heston_ != nullptr ? kVarianceNodes << level : 1);
  }

 private:
  [[nodiscard]] bool may_move() const { return problem_.knocks == Knocks::never || !problem_.is_continuous; }

  void read_terms(const Job& job);
  void cut_time(const Job& job);
  void count_steps();
  void choose_frame(double deviation, bool is_second_try);
  void space_nodes(double deviation, double reach);

  const Heston* heston_;
  Problem problem_{};
  std::vector<Segment> segments_;
  std::vector<double> log_levels_;
  double unit_ = 0;
  std::uint64_t steps_ = 0;
  bool may_exercise_today_ = false;
};

}  // namespace warpdice::pricing::one_asset
