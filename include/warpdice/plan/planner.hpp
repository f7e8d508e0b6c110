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
  /// Without it, each array or block has room of its own.
  bool reuse = true;
  /// For the searches. Without it they take a fixed number of steps, and at most some seconds.
  std::optional<std::chrono::duration<double>> time_limit = {};
};

/// The program as it was written.
inline constexpr PlanOptions kUnplanned{.reorder = false, .remove_copies = false, .reuse = false};

struct Placement {
  std::string name;
  /// At the start: each swap trades the offsets of a pair.
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  bool is_view = false;
  /// Its room is taken during [lower, upper), counted in places of the order. Inputs begin at -1.
  std::int64_t lower = 0;
  std::int64_t upper = 0;
};

/// It has its own copy of the program. Copies of a plan are cheap.
class Plan {
 public:
  /// Throws InvalidArgument if the program reads what nothing wrote.
  explicit Plan(const Program& program, const PlanOptions& options = {});

  /// For the library's own use.
  explicit Plan(std::shared_ptr<const detail::Planned> planned) : planned_(std::move(planned)) {}

  /// The names of the statements, with each loop's before those of its body.
  [[nodiscard]] std::vector<std::string> order() const;
  [[nodiscard]] std::vector<std::string> removed_copies() const;

  /// In the order of their declaration.
  [[nodiscard]] std::vector<Placement> placements() const;
  [[nodiscard]] std::uint64_t offset_of(AnyArray array) const;

  [[nodiscard]] std::uint64_t arena_bytes() const;
  [[nodiscard]] std::uint64_t arena_alignment() const;

  /// The most that is live at once in this order.
  [[nodiscard]] std::uint64_t lower_bound_bytes() const;

  /// The same for the written order, with its copies.
  [[nodiscard]] std::uint64_t written_order_bytes() const;

  /// Without any reuse.
  [[nodiscard]] std::uint64_t unplanned_bytes() const;

 private:
  friend const detail::Planned& planned_of(const Plan& plan) { return *plan.planned_; }

  std::shared_ptr<const detail::Planned> planned_;
};

}  // namespace warpdice::plan
