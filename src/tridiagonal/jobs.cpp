// What the back ends share: their workspaces, and the words for a failure.
#include "tridiagonal/jobs.hpp"

#include <fmt/format.h>

#include <array>

#include "runtime/fail.hpp"

namespace warpdice::tridiagonal {
namespace {

template <uint32_t Reach>
[[noreturn]] void raise_failure(const runtime::Fault& fault) {
  // The context is no pointer: it is the systems in a side, or 0 if there is only one side.
  const auto systems = reinterpret_cast<std::uintptr_t>(fault.context);
  const std::string job = systems == 0
                              ? fmt::format("system {}", fault.index)
                              : fmt::format("system {} with side {}", fault.index % systems, fault.index / systems);
  fail("{}: {} {}", operation_for(Reach), job, describe_failure(static_cast<Status>(fault.flags)));
}

}  // namespace

static_assert(static_cast<int>(Status::pivoted) == kPivoted && static_cast<int>(Status::untrusted) == kUntrusted &&
              static_cast<int>(Status::not_finite) == kNotFinite && static_cast<int>(Status::singular) == kSingular &&
              static_cast<int>(Status::ill_conditioned) == kIllConditioned);

std::string_view to_string(Method method) {
  constexpr std::array<std::string_view, 4> kNames{"auto", "thomas", "scan", "pivoting"};
  return kNames.at(static_cast<std::size_t>(method));
}

std::string_view to_string(Status status) {
  constexpr std::array<std::string_view, 6> kNames{"solved",     "pivoted",  "untrusted",
                                                   "not finite", "singular", "ill conditioned"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::string_view describe_failure(Status failure) {
  return failure == Status::singular          ? "is singular"
         : failure == Status::ill_conditioned ? "is too ill-conditioned to solve in f64"
         : failure == Status::not_finite      ? "has a value that is not finite, or overflows"
                                              : "needs pivoting, which the chosen method lacks";
}

runtime::Fault blank_fault(const Work& work) {
  runtime::Fault fault{};
  fault.raise = work.jobs.reach == 1 ? raise_failure<1> : raise_failure<2>;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  fault.context = reinterpret_cast<const void*>(work.jobs.count > work.systems ? work.systems : 0);
  return fault;
}

void* Workspace::reserve(const Device& device, std::size_t bytes) {
  if (bytes == 0) {
    return nullptr;
  }
  if (kept_ == nullptr) {
    return borrowed_.emplace(device, DType::u8, Extents{static_cast<int64_t>(bytes)}).as<std::byte>();
  }
  if (kept_->size() < bytes || !kept_->device().shares_memory_with(device)) {
    *kept_ = Buffer<std::byte>(device, 0);  // so that the old and the new are not held together
    *kept_ = Buffer<std::byte>(device, bytes);
  }
  return kept_->data();
}

}  // namespace warpdice::tridiagonal
