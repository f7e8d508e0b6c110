// Checks a solve's arguments, and hands it to a back end.
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "runtime/alignment.hpp"
#include "runtime/fail.hpp"
#include "tridiagonal/backends.hpp"
#include "tridiagonal/layout.hpp"

namespace warpdice::tridiagonal {
namespace {

static_assert(static_cast<int>(Status::pivoted) == kPivoted && static_cast<int>(Status::untrusted) == kUntrusted &&
              static_cast<int>(Status::not_finite) == kNotFinite && static_cast<int>(Status::singular) == kSingular &&
              static_cast<int>(Status::ill_conditioned) == kIllConditioned);

template <class T>
void check_array(const Device& device, std::string_view role, Span<T> array, uint64_t extent) {
  if (array.size() < extent) {
    fail("{}: {} must have at least {} elements for its layout, got {}", kOperation, role, extent, array.size());
  }
  if (extent == 0) {
    return;
  }
  if (!array.device().shares_memory_with(device)) {
    fail("{}: {} must be on {} like the rest, got {}", kOperation, role, device.name(), array.device().name());
  }
  if (device.backend() == Backend::cuda) {
    cuda::check_usable(device, array.data(), sizeof(T), role);
  } else if (device.backend() == Backend::opencl) {
    runtime::check_aligned(kOperation, role, array.data(), sizeof(T));
  }
}

template <class T>
void check_matrices(const Device& device, const Matrices<T>& matrices) {
  const uint64_t extent = matrices.layout.extent();
  check_array(device, "lower", matrices.lower, extent);
  check_array(device, "diag", matrices.diag, extent);
  check_array(device, "upper", matrices.upper, extent);
}

/// Throws if writing x would change the input. The two may be interleaved, as the fields of an array of rows are.
template <class T>
void check_untouched(const Jobs& jobs, const T* x, std::string_view role, const T* input, uint64_t extent,
                     bool has_same_strides) {
  const auto from = reinterpret_cast<std::uintptr_t>(input);
  const auto to = reinterpret_cast<std::uintptr_t>(x);
  const bool is_clear = from + extent * sizeof(T) <= to || to + side_extent(jobs) * sizeof(T) <= from;
  const uint64_t shift = (std::max(from, to) - std::min(from, to)) / sizeof(T);
  if (!is_clear && !(has_same_strides && sides_are_apart(jobs, shift))) {
    fail("{}: x must be rhs itself or apart from every input, got one that overlaps {}", kOperation, role);
  }
}

template <class T>
void check_overlaps(const Jobs& jobs, const Matrices<T>& matrices, const T* rhs, const T* x) {
  if (!sides_are_apart(jobs)) {
    fail(
        "{}: each unknown needs an element of its own, got strides that overlap; if systems share a matrix, give the "
        "sides their own layout",
        kOperation);
  }
  const uint64_t extent = matrices.layout.extent();
  check_untouched(jobs, x, "lower", matrices.lower.data(), extent, has_strides_of_sides(jobs));
  check_untouched(jobs, x, "diag", matrices.diag.data(), extent, has_strides_of_sides(jobs));
  check_untouched(jobs, x, "upper", matrices.upper.data(), extent, has_strides_of_sides(jobs));
  if (rhs != x) {
    check_untouched(jobs, x, "rhs", rhs, side_extent(jobs), true);
  }
}

template <class T>
Work<T> work_on(const Device& device, const Matrices<T>& matrices, const Options& options) {
  if (options.method > Method::pivoting) {
    fail("{}: the method must be one of Method's, got {}", kOperation, static_cast<int>(options.method));
  }
  const Jobs jobs = jobs_of(matrices.layout, matrices.periodic, options.sides);
  check_matrices(device, matrices);
  return {.device = device,
          .jobs = jobs,
          .arrays = {matrices.lower.data(), matrices.diag.data(), matrices.upper.data(), nullptr, nullptr, nullptr,
                     nullptr},
          .systems = matrices.layout.systems * matrices.layout.groups,
          .method = options.method,
          .throws = !options.status,
          .factors = nullptr};
}

[[noreturn]] void raise_failure(const runtime::Fault& fault) {
  // The context is no pointer: it is the systems in a side, or 0 if there is only one side.
  const auto systems = reinterpret_cast<std::uintptr_t>(fault.context);
  const std::string job = systems == 0
                              ? fmt::format("system {}", fault.index)
                              : fmt::format("system {} with side {}", fault.index % systems, fault.index / systems);
  fail("{}: {} {}", kOperation, job, describe_failure(static_cast<Status>(fault.flags)));
}

template <class T>
Buffer<T> copy_of(const Matrices<T>& matrices, Span<const T> diagonal) {
  check_matrices(matrices.diag.device(), matrices);
  return {matrices.diag.device(), diagonal.subspan(0, matrices.layout.extent())};
}

template <class T>
Buffer<T> factors_of(const Matrices<T>& matrices) {
  const Work<T> work = work_on(matrices.diag.device(), matrices, {});
  // A GPU is limited by memory bandwidth, and the factors are as large as the matrices, so they would gain nothing.
  return work.device.backend() == Backend::cpu ? cpu::factor(work) : Buffer<T>(work.device, 0);
}

}  // namespace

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

void* reserve(Buffer<std::byte>& buffer, const Device& device, std::size_t bytes) {
  if (bytes > 0 && (buffer.size() < bytes || !buffer.device().shares_memory_with(device))) {
    buffer = Buffer<std::byte>(device, 0);  // so that the old and the new are not held together
    buffer = Buffer<std::byte>(device, bytes);
  }
  return bytes > 0 ? buffer.data() : nullptr;
}

runtime::Fault blank_fault(uint64_t systems, uint64_t jobs) {
  runtime::Fault fault{};
  fault.raise = raise_failure;
  fault.context = reinterpret_cast<const void*>(jobs > systems ? systems : 0);  // NOLINT(performance-no-int-to-ptr)
  return fault;
}

template <std::floating_point T>
Factors<T>::Factors(const Matrices<T>& matrices)
    : lower_(copy_of(matrices, matrices.lower)),
      diag_(copy_of(matrices, matrices.diag)),
      upper_(copy_of(matrices, matrices.upper)),
      layout_(matrices.layout),
      periodic_(matrices.periodic),
      factors_(factors_of(matrices)) {}

template class Factors<float>;
template class Factors<double>;

template <class T>
void Solver::run(const Matrices<T>& matrices, const T* factors, Span<const T> rhs, Span<T> x, const Options& options) {
  const Device& device = x.device();
  Work<T> work = work_on(device, matrices, options);
  check_array(device, "rhs", rhs, side_extent(work.jobs));
  check_array(device, "x", x, side_extent(work.jobs));
  if (options.status) {
    check_array(device, "status", *options.status, work.jobs.count);
  }
  if (work.jobs.count == 0) {
    return;
  }
  check_overlaps(work.jobs, matrices, rhs.data(), x.data());
  work.factors = factors;
  work.arrays.rhs = rhs.data();
  work.arrays.x = x.data();
  work.arrays.status = static_cast<unsigned char*>(options.status ? options.status->data()
                                                                  : reserve(statuses_, device, work.jobs.count));
  first_method_ = device.backend() == Backend::cpu ? cpu::solve(work, workspace_) : gpu::solve(work, workspace_);
}

void Solver::solve(const Matrices<float>& matrices, Span<const float> rhs, Span<float> x, const Options& options) {
  run<float>(matrices, nullptr, rhs, x, options);
}

void Solver::solve(const Matrices<double>& matrices, Span<const double> rhs, Span<double> x, const Options& options) {
  run<double>(matrices, nullptr, rhs, x, options);
}

void Solver::solve(const Factors<float>& factors, Span<const float> rhs, Span<float> x, const Options& options) {
  run(factors.matrices(), factors.factors_.data(), rhs, x, options);
}

void Solver::solve(const Factors<double>& factors, Span<const double> rhs, Span<double> x, const Options& options) {
  run(factors.matrices(), factors.factors_.data(), rhs, x, options);
}

}  // namespace warpdice::tridiagonal
