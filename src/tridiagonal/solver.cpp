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

template <class T>
detail::Bands<T>::Bands(const Matrices<T>& m)
    : diagonals{m.diag.subspan(0, 0), m.lower, m.diag, m.upper, m.diag.subspan(0, 0)},
      is_pentadiagonal(false),
      layout(m.layout),
      periodic(m.periodic),
      constant_off_diagonals(m.constant_off_diagonals) {}
template <class T>
detail::Bands<T>::Bands(const PentadiagonalMatrices<T>& m)
    : diagonals{m.lower2, m.lower, m.diag, m.upper, m.upper2},
      is_pentadiagonal(true),
      layout(m.layout),
      periodic(m.periodic),
      constant_off_diagonals(m.constant_off_diagonals) {}
template <class T>
detail::Bands<T>::Bands(const Factors<T>& factors) : Bands(factors.bands_) {}

template <EntryType T>
Factors<T>::Factors(const Matrices<T>& matrices) : bands_(matrices) {
  keep();
}
template <EntryType T>
Factors<T>::Factors(const PentadiagonalMatrices<T>& matrices) : bands_(matrices) {
  keep();
}
template <EntryType T>
Matrices<T> Factors<T>::matrices() const {
  return {bands_.diagonals[1], bands_.diagonals[2], bands_.diagonals[3], bands_.layout, bands_.periodic};
}
template <EntryType T>
void Factors<T>::keep() {
  if constexpr (std::floating_point<T>) {
    const Matrices<T> given = matrices();
    for (const std::size_t k : {1U, 2U, 3U}) {
      bands_.diagonals[k] = buffers_.emplace_back(copy_of(given, bands_.diagonals[k])).span();
    }
    bands_.eliminated = buffers_.emplace_back(factors_of(given)).data();
  }
}

template <class Entry, class T>
void Solver::run(const detail::Bands<Entry>& bands, Span<const T> rhs, Span<T> x, const Options& options) {
  if (!std::floating_point<T> || bands.is_pentadiagonal || bands.constant_off_diagonals || options.transposed) {
    fail("{}: the solver takes only plain real tridiagonal systems", kOperation);
  }
  if constexpr (std::floating_point<T>) {
    const Matrices<T> matrices{bands.diagonals[1], bands.diagonals[2], bands.diagonals[3], bands.layout,
                               bands.periodic};
    const T* const factors = bands.eliminated;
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
}

void Solver::solve(const Matrices<float>& matrices, Span<const float> rhs, Span<float> x, const Options& options) {
  run<float>(matrices, rhs, x, options);
}
template struct detail::Bands<float>;
template class Factors<float>;
template void Solver::run(const detail::Bands<float>&, Span<const float>, Span<float>, const Options&);
void Solver::solve(const Matrices<double>& matrices, Span<const double> rhs, Span<double> x, const Options& options) {
  run<double>(matrices, rhs, x, options);
}
template struct detail::Bands<double>;
template class Factors<double>;
template void Solver::run(const detail::Bands<double>&, Span<const double>, Span<double>, const Options&);
void Solver::solve(const Matrices<std::complex<float>>& matrices, Span<const std::complex<float>> rhs,
                   Span<std::complex<float>> x, const Options& options) {
  run<std::complex<float>>(matrices, rhs, x, options);
}
template struct detail::Bands<std::complex<float>>;
template class Factors<std::complex<float>>;
template void Solver::run(const detail::Bands<std::complex<float>>&, Span<const std::complex<float>>,
                          Span<std::complex<float>>, const Options&);
void Solver::solve(const Matrices<std::complex<double>>& matrices, Span<const std::complex<double>> rhs,
                   Span<std::complex<double>> x, const Options& options) {
  run<std::complex<double>>(matrices, rhs, x, options);
}
template struct detail::Bands<std::complex<double>>;
template class Factors<std::complex<double>>;
template void Solver::run(const detail::Bands<std::complex<double>>&, Span<const std::complex<double>>,
                          Span<std::complex<double>>, const Options&);
template void Solver::run(const detail::Bands<float>&, Span<const std::complex<float>>, Span<std::complex<float>>,
                          const Options&);
template void Solver::run(const detail::Bands<double>&, Span<const std::complex<double>>, Span<std::complex<double>>,
                          const Options&);

}  // namespace warpdice::tridiagonal
