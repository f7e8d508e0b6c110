#include "pricing/monte_carlo/schedule.hpp"

namespace warpdice::pricing {
namespace {

class Scheduler {
 public:
  explicit Scheduler(const Model& model) : model_(model), points_(model.steps() + 1) {
    points_[0].slot = kToday;
    for (std::uint32_t step = 0; step < model.steps(); ++step) {
      points_[model.bridge[step].target].step = step;
      ++points_[left_of(step)].uses;
      ++points_[right_of(step)].uses;
    }
  }

  Schedule run() {
    for (std::uint32_t end = 1; end <= model_.steps(); ++end) {
      draw_with_parents(end);
      schedule_.ends.push_back({static_cast<std::uint32_t>(schedule_.draws.size()), place_of(end)});
      use(end - 1);
    }
    schedule_.state_size = layout_.slots() + slots_ * layout_.factors;
    return std::move(schedule_);
  }

 private:
  static constexpr std::uint32_t kNoSlot = ~0U, kToday = kNoSlot - 1;

  struct Point {
    std::uint32_t step = 0;
    std::uint32_t slot = kNoSlot;
    /// By the step after its own, and by the points that are drawn from it.
    std::uint32_t uses = 1;
  };

  [[nodiscard]] std::uint32_t left_of(std::uint32_t step) const {
    return model_.bridge[step].left_weight == 0 ? 0 : model_.bridge[step].left;
  }
  [[nodiscard]] std::uint32_t right_of(std::uint32_t step) const {
    return model_.bridge[step].right_weight == 0 ? 0 : model_.bridge[step].right;
  }
  [[nodiscard]] bool is_drawn(std::uint32_t point) const { return points_[point].slot != kNoSlot; }
  [[nodiscard]] std::uint32_t place_of(std::uint32_t point) const {
    return point == 0 ? 0 : layout_.slots() + points_[point].slot * layout_.factors;
  }

  /// A file's bridge may be as deep as it has steps, so this keeps its own stack.
  void draw_with_parents(std::uint32_t wanted) {
    while (!is_drawn(wanted)) {
      const std::uint32_t point = waiting_.empty() ? wanted : waiting_.back();
      const std::uint32_t step = points_[point].step;
      if (!is_drawn(left_of(step)) || !is_drawn(right_of(step))) {
        waiting_.push_back(is_drawn(left_of(step)) ? right_of(step) : left_of(step));
        continue;
      }
      draw(step);
      if (!waiting_.empty()) {
        waiting_.pop_back();
      }
    }
  }

  /// The point may take the slot of a parent, which the path reads first.
  void draw(std::uint32_t step) {
    const BridgeStep& given = model_.bridge[step];
    use(left_of(step));
    use(right_of(step));
    if (free_slots_.empty()) {
      free_slots_.push_back(slots_++);
    }
    points_[given.target].slot = free_slots_.back();
    free_slots_.pop_back();
    schedule_.draws.push_back({step * layout_.factors, place_of(given.target), place_of(left_of(step)),
                               place_of(right_of(step)), given.deviation, given.left_weight, given.right_weight});
  }

  void use(std::uint32_t point) {
    if (point != 0 && --points_[point].uses == 0) {
      free_slots_.push_back(points_[point].slot);
    }
  }

  const Model& model_;
  paths::StateLayout layout_ = model_.layout();
  std::vector<Point> points_;
  std::vector<std::uint32_t> waiting_, free_slots_;
  std::uint32_t slots_ = 0;
  Schedule schedule_;
};

}  // namespace

Schedule schedule_of(const Model& model) { return Scheduler(model).run(); }

}  // namespace warpdice::pricing
