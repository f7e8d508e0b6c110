#include "pricing/workspace.hpp"

#include <cstring>

#include "pricing/checks.hpp"
#include "runtime/fail.hpp"
#include "runtime/gpus.hpp"

namespace warpdice::pricing {

void Staging::upload(Span<std::byte> room) const {
  if (room.device().backend() == Backend::cpu) {
    std::memcpy(room.data(), bytes_.data(), size_);
  } else {
    // CUDA has taken ordinary host memory by the time that it returns.
    runtime::gpus_of(room.device()).queue_copy(room.device(), bytes_.data(), room.data(), size_);
  }
  for (const auto& fix : fixes_) {
    fix(room.data());
  }
}

Workspace::Workspace(const Device& given_device, Precision given_precision)
    : device(without_automatic_opencl(given_device)), precision(given_precision), arena_(device, 0) {
  if (device.backend() == Backend::opencl) {
    fail("price: it runs on the CPU and on CUDA, got {}", device.name());
  }
  check_choice("the precision", precision, Precision::f64);
}

plan::Runner Workspace::run(plan::Program& program, plan::Array<std::byte> tables) {
  program.input(tables);
  const plan::Plan& plan = last_plan.emplace(program);
  if (arena_.size() < plan.arena_bytes()) {
    arena_ = Buffer<std::byte>(device, 0);  // so that the old and the new are not held together
    arena_ = Buffer<std::byte>(device, plan.arena_bytes());
  }
  plan::Runner runner(arena_.span(), plan);
  staging.upload(runner.input(tables));
  runner.run();
  return runner;
}

}  // namespace warpdice::pricing
