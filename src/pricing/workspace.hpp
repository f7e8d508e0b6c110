// What a Pricer keeps from call to call.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "pricing/staging.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/team.hpp"
#include "warpdice/buffer.hpp"
#include "warpdice/plan/runner.hpp"
#include "warpdice/pricing.hpp"
#include "warpdice/tridiagonal.hpp"

namespace warpdice::pricing {

/// The alignment of arrays in the arena, which is what the host's allocations guarantee too.
inline const plan::ArrayOptions kInArena{.alignment = 64};

class Workspace {
 public:
  Workspace(const Device& given_device, Precision given_precision);

  /// Plans the program with the staged tables as its input `tables`, and runs it in the arena.
  plan::Runner run(plan::Program& program, plan::Array<std::byte> tables);

  void report(std::uint64_t done) const {
    runtime::allow_interrupt();
    if (on_progress) {
      on_progress(done);
    }
  }

  [[nodiscard]] bool is_on_cpu() const { return device.backend() == Backend::cpu; }

  Device device;
  Precision precision;
  /// The ranks of this team make the same calls, and share the paths out.
  runtime::Team* team = &runtime::Team::alone();
  std::function<void(std::uint64_t)> on_progress;
  std::optional<plan::Plan> last_plan;
  Staging staging;
  std::vector<std::uint32_t> directions;
  tridiagonal::Solver solver;

 private:
  Buffer<std::byte> arena_;
};

}  // namespace warpdice::pricing
