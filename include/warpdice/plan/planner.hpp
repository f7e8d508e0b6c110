// An order for a program's statements, and a place for each array in one arena.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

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

/// An order and a memory layout for a program, of which it keeps its own copy. Copying a plan is cheap.
class Plan {
 public:
  /// Throws InvalidArgument if the program reads what nothing wrote.
  explicit Plan(const Program& program, const PlanOptions& options = {});

  /// For the library's own use.
  explicit Plan(std::shared_ptr<const detail::Planned> planned) : planned_(std::move(planned)) {}

  /// The names of the statements, with each loop's before those of its body.
  [[nodiscard]] std::vector<std::string> order() const;
  [[nodiscard]] std::vector<std::string> removed_copies() const;

  /// Where each array and view lies, in the order of their declaration.
  [[nodiscard]] std::vector<Placement> placements() const;
  [[nodiscard]] std::uint64_t offset_of(AnyArray array) const;

  [[nodiscard]] std::uint64_t arena_bytes() const;
  [[nodiscard]] std::uint64_t arena_alignment() const;

  /// The peak of the live bytes in this order. No arena can be smaller.
  [[nodiscard]] std::uint64_t lower_bound_bytes() const;

  /// The peak of the live bytes in the written order, with all its copies.
  [[nodiscard]] std::uint64_t written_order_bytes() const;

  /// The bytes that the arrays would take without any reuse.
  [[nodiscard]] std::uint64_t unplanned_bytes() const;

 private:
  friend const detail::Planned& planned_of(const Plan& plan) { return *plan.planned_; }

  std::shared_ptr<const detail::Planned> planned_;
};

}  // namespace warpdice::plan
