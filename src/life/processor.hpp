// The back ends of the automata. Each gets work that has been checked.
#pragma once

#include <cstdint>
#include <memory>
#include <variant>

#include "life/kernel/slab.hpp"
#include "life/rule_table.hpp"
#include "life/steppers/sparse_jobs.hpp"
#include "warpdice/life.hpp"

namespace warpdice::life {

using Job = std::variant<Summarize, ListOccupied, CopyBricks, SampleChanges, PackRows, EnterBricks, Activate>;

/// Roughly the seconds that things take, by which the automatic algorithm chooses.
struct Costs {
  /// A dense step has a fixed cost, and one for each word of a row that is rounded up to so many.
  double dense_step, dense_word;
  unsigned row_unit;
  double sparse_step, sparse_brick;
  /// Of a look at how much changes, and of a switch, beside the bricks that they touch.
  double look, change_over;
};

class Processor {
 public:
  explicit Processor(const Device& device) : device_(device) {}
  virtual ~Processor() = default;
  Processor(const Processor&) = delete;
  Processor& operator=(const Processor&) = delete;

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] virtual Costs costs() const = 0;
  [[nodiscard]] virtual std::uint64_t free_bytes() const = 0;

  virtual void clear(void* data, std::size_t bytes) = 0;

  /// Waits for the job.
  virtual Tally run(const Job& job) = 0;

  /// `cells_ahead` is how many the caller expects to step from here on.
  virtual void step(const KernelRule& rule, const Slab& slab, double cells_ahead) = 0;
  virtual void step(const KernelRule& rule, const BrickStep& bricks) = 0;

 private:
  Device device_;
};

std::unique_ptr<Processor> cpu_processor(const Device& device);
std::unique_ptr<Processor> cuda_processor(const Device& device, Compile compile);

}  // namespace warpdice::life
