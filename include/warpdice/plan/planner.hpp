// An order for a program's statements, and a place for each array in one arena.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "warpdice/error.hpp"
#include "warpdice/plan/program.hpp"

namespace warpdice::plan {

namespace detail {
struct Planned;
}

struct PlanOptions {
  bool reorder = true;
  bool remove_copies = true;
  /// If false, each array or block gets memory of its own.
  bool reuse = true;
  /// The time for the searches. Without it they take a fixed number of steps, which last some seconds at most.
  std::optional<std::chrono::duration<double>> time_limit = {};
  /// If false, no result takes the place of a read that its statement may overwrite.
  bool in_place = true;
  /// The most bytes that the arena may have. Statements with a cost run again where that is needed.
  std::optional<std::uint64_t> capacity = {};
};

/// No plan within the capacity was found. If the lower bound is above the capacity, there is none.
class DoesNotFit : public Error {
 public:
  DoesNotFit(const std::string& message, std::uint64_t lower_bound_bytes)
      : Error(message), lower_bound_bytes_(lower_bound_bytes) {}

  [[nodiscard]] std::uint64_t lower_bound_bytes() const { return lower_bound_bytes_; }

 private:
  std::uint64_t lower_bound_bytes_;
};

/// The options that leave the program as it was written.
inline constexpr PlanOptions kUnplanned{.reorder = false, .remove_copies = false, .reuse = false};

struct Placement {
  std::string name;
  /// Its offset at the start of a run. Each swap exchanges the offsets of a pair.
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  bool is_view = false;
  /// It is live during [lower, upper), counted in positions of the order. Inputs begin at -1.
  std::int64_t lower = 0;
  std::int64_t upper = 0;
};

/// One run of a statement, or the start of a loop.
struct PlannedStep {
  std::string statement;
  /// The name and offset of each array that it reads or writes. Each swap so far exchanges the offsets of its pair.
  std::vector<std::pair<std::string, std::uint64_t>> offsets;
};

/// An order and a memory layout for a program, of which it keeps its own copy. Copying a plan is cheap.
class Plan {
 public:
  /// Throws InvalidArgument if the program reads what nothing wrote, and DoesNotFit if the capacity is too small.
  explicit Plan(const Program& program, const PlanOptions& options = {});

  /// For the library's own use.
  explicit Plan(std::shared_ptr<const detail::Planned> planned) : planned_(std::move(planned)) {}

  /// The names of the statements, with each loop's before those of its body. One that runs again is there again.
  [[nodiscard]] std::vector<std::string> order() const;
  [[nodiscard]] std::vector<std::string> removed_copies() const;
  /// The order, with the offsets at each step. An array that is recomputed may lie elsewhere each time.
  [[nodiscard]] std::vector<PlannedStep> steps() const;

  /// Where each array and view lies, in the order of their declaration. For one that is recomputed, that is its first
  /// life, or its last if it is an output.
  [[nodiscard]] std::vector<Placement> placements() const;
  [[nodiscard]] std::uint64_t offset_of(AnyArray array) const;

  /// The other lives of the arrays that are recomputed, in order of time.
  [[nodiscard]] std::vector<Placement> recomputed_placements() const;

  /// The cost of the runs after each statement's first. A loop without a count is taken to make one trip.
  [[nodiscard]] double added_cost() const;

  [[nodiscard]] std::uint64_t arena_bytes() const;
  [[nodiscard]] std::uint64_t arena_alignment() const;

  /// The most bytes that are live at once in this order, and the first position at which they are (-1 for the start).
  [[nodiscard]] std::uint64_t peak_bytes() const;
  [[nodiscard]] std::int64_t peak_step() const;

  /// The arrays that hold those bytes, the largest first. One that lies in the place of another is left out.
  [[nodiscard]] std::vector<std::string> live_at_peak() const;

  /// No order has a smaller arena. If the plan recomputes arrays, that holds for all plans that do.
  [[nodiscard]] std::uint64_t lower_bound_bytes() const;

  /// The arena of the usual method, to compare with: the written order, packed greedily by size. Each call packs it.
  [[nodiscard]] std::uint64_t greedy_bytes() const;

  /// The peak of the live bytes in the written order, with all its copies.
  [[nodiscard]] std::uint64_t written_order_bytes() const;

  /// The bytes that the arrays would take without any reuse.
  [[nodiscard]] std::uint64_t unplanned_bytes() const;

 private:
  friend const detail::Planned& planned_of(const Plan& plan) { return *plan.planned_; }

  std::shared_ptr<const detail::Planned> planned_;
};

}  // namespace warpdice::plan
