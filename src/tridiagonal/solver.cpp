// Checks a solve's arguments, and hands it to a back end.
#include <algorithm>
#include <array>

#include "runtime/alignment.hpp"
#include "runtime/fail.hpp"
#include "tridiagonal/backends.hpp"
#include "tridiagonal/layout.hpp"

namespace warpdice::tridiagonal {
namespace {

constexpr std::array<std::string_view, 5> kDiagonalNames{"lower2", "lower", "diag", "upper", "upper2"};

/// A Span of any type.
struct Memory {
  template <class T>
  Memory(const Span<T>& span) : device(span.device()), data(span.data()), size(span.size()), element_bytes(sizeof(T)) {}

  const Device& device;
  const void* data;
  std::size_t size, element_bytes;
};

void check_array(const Work& work, std::string_view role, const Memory& array, uint64_t extent) {
  const Device& device = work.device;
  if (array.size < extent) {
    fail("{}: {} must have at least {} elements for its layout, got {}", work.operation(), role, extent, array.size);
  }
  if (extent == 0) {
    return;
  }
  if (!array.device.shares_memory_with(device)) {
    fail("{}: {} must be on {} like the rest, got {}", work.operation(), role, device.name(), array.device.name());
  }
  if (device.backend() == Backend::cuda) {
    cuda::check_usable(device, array.data, array.element_bytes, work.operation(), role);
  } else if (device.backend() == Backend::opencl) {
    runtime::check_aligned(work.operation(), role, array.data, array.element_bytes);
  }
}

/// Throws if writing x would change the input. The two may be interleaved, as the fields of an array of rows are.
void check_untouched(const Work& work, std::string_view role, const void* input, uint64_t input_bytes, uint64_t x_bytes,
                     bool may_interleave) {
  const auto from = reinterpret_cast<std::uintptr_t>(input);
  const auto to = reinterpret_cast<std::uintptr_t>(work.arrays.x);
  if (from + input_bytes <= to || to + x_bytes <= from) {
    return;
  }
  const uint64_t shift = std::max(from, to) - std::min(from, to);
  if (!may_interleave || shift % work.type.bytes() != 0 || !sides_are_apart(work.jobs, shift / work.type.bytes())) {
    fail("{}: x must be rhs itself or apart from every input, got one that overlaps {}", work.operation(), role);
  }
}

void check_overlaps(const Work& work) {
  const Jobs& jobs = work.jobs;
  if (!sides_are_apart(jobs)) {
    fail(
        "{}: each unknown needs an element of its own, got strides that overlap; if systems share a matrix, give the "
        "sides their own layout",
        work.operation());
  }
  const uint64_t x_bytes = side_extent(jobs) * work.type.bytes();
  const uint64_t entry_bytes = work.entry_type().bytes();
  const bool may_interleave = entry_bytes == work.type.bytes() && has_strides_of_sides(jobs);
  for (uint32_t d = 2 - jobs.reach; d <= 2 + jobs.reach; ++d) {
    check_untouched(work, kDiagonalNames[d], work.arrays.diagonal[d], diagonal_extent(jobs, d) * entry_bytes, x_bytes,
                    may_interleave);
  }
  if (work.arrays.rhs != work.arrays.x) {
    check_untouched(work, "rhs", work.arrays.rhs, x_bytes, x_bytes, true);
  }
}

template <class T>
uint64_t extent_of(const detail::Bands<T>& bands, uint32_t d) {
  const uint64_t extent = bands.layout.extent();
  return !bands.is_pentadiagonal && d % 4 == 0    ? 0
         : d != 2 && bands.constant_off_diagonals ? std::min<uint64_t>(extent, 1)
                                                  : extent;
}

/// The work, so far without its sides.
template <class T>
Work work_on(const Device& device, const detail::Bands<T>& bands, const Options& options) {
  const uint32_t reach = bands.is_pentadiagonal ? 2 : 1;
  if (options.method > Method::pivoting) {
    fail("{}: the method must be one of Method's, got {}", operation_for(reach), static_cast<int>(options.method));
  }
  const Layout& sides = options.sides.layout ? *options.sides.layout : bands.layout;
  Work work{.device = device,
            .type = kTypeOf<T>,
            .jobs = jobs_of(bands.layout, options.sides, reach),
            .arrays = {},
            .systems = sides.systems * sides.groups,
            .method = options.method,
            .throws = !options.status,
            .factors = bands.eliminated};
  work.jobs.periodic = bands.periodic;
  work.jobs.has_constant_off_diagonals = bands.constant_off_diagonals;
  work.jobs.has_real_matrix = std::floating_point<T>;
  for (uint32_t d = 2 - reach; d <= 2 + reach; ++d) {
    check_array(work, kDiagonalNames[d], bands.diagonals[d], extent_of(bands, d));
    work.arrays.diagonal[d] = bands.diagonals[d].data();
  }
  return work;
}

void transpose(Work& work) {
  // A matrix of one row is its own transpose, and the kernels would wrap around it only once.
  if (work.jobs.rows > 1) {
    work.jobs.transposed = 1;
    work.factors = nullptr;
    std::ranges::reverse(work.arrays.diagonal);
  }
}

}  // namespace

template <class T>
detail::Bands<T>::Bands(const Matrices<T>& matrices)
    : diagonals{matrices.diag.subspan(0, 0), matrices.lower, matrices.diag, matrices.upper,
                matrices.diag.subspan(0, 0)},
      is_pentadiagonal(false),
      layout(matrices.layout),
      periodic(matrices.periodic),
      constant_off_diagonals(matrices.constant_off_diagonals) {}

template <class T>
detail::Bands<T>::Bands(const PentadiagonalMatrices<T>& matrices)
    : diagonals{matrices.lower2, matrices.lower, matrices.diag, matrices.upper, matrices.upper2},
      is_pentadiagonal(true),
      layout(matrices.layout),
      periodic(matrices.periodic),
      constant_off_diagonals(matrices.constant_off_diagonals) {}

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
  if (bands_.is_pentadiagonal) {
    fail("Factors: matrices() gives tridiagonal matrices, and these are pentadiagonal");
  }
  const auto& diagonals = bands_.diagonals;
  return {diagonals[1], diagonals[2], diagonals[3], bands_.layout, bands_.periodic, bands_.constant_off_diagonals};
}

template <EntryType T>
void Factors<T>::keep() {
  const Device device = bands_.diagonals[2].device();
  detail::Bands<T> distinct = bands_;
  distinct.layout = distinct_matrices(bands_.layout);
  const Work work = work_on(device, distinct, {});
  for (uint32_t d = 0; d < bands_.diagonals.size(); ++d) {
    bands_.diagonals[d] = buffers_.emplace_back(device, bands_.diagonals[d].subspan(0, extent_of(bands_, d))).span();
  }
  // A GPU is limited by memory bandwidth, and the factors are as large as the matrices, so they would gain nothing.
  if (const std::size_t bytes = device.backend() == Backend::cpu ? cpu::factor_bytes(work) : 0; bytes > 0) {
    T* const factors = buffers_.emplace_back(device, bytes / sizeof(T)).data();
    cpu::factor(work, factors);
    bands_.eliminated = factors;
  }
}

template <class Entry, class T>
void Solver::run(const detail::Bands<Entry>& bands, Span<const T> rhs, Span<T> x, const Options& options) {
  const Device& device = x.device();
  Work work = work_on(device, bands, options);
  work.type = kTypeOf<T>;
  const uint64_t extent = side_extent(work.jobs);
  check_array(work, "rhs", rhs, extent);
  check_array(work, "x", x, extent);
  if (options.status) {
    check_array(work, "status", *options.status, work.jobs.count);
  }
  if (work.jobs.count == 0) {
    return;
  }
  work.arrays.rhs = rhs.data();
  work.arrays.x = x.data();
  check_overlaps(work);
  if (options.transposed) {
    transpose(work);
  }
  const bool keeps = options.keeps_workspace || device.backend() != Backend::cuda;
  Workspace statuses(keeps ? &statuses_ : nullptr);
  Workspace workspace(keeps ? &workspace_ : nullptr);
  work.arrays.status =
      static_cast<unsigned char*>(options.status ? options.status->data() : statuses.reserve(device, work.jobs.count));
  first_method_ = device.backend() == Backend::cpu ? cpu::solve(work, workspace) : gpu::solve(work, workspace);
}

// NOLINTBEGIN(bugprone-macro-parentheses): a type cannot have them
#define WARPDICE_FOR_ENTRIES(T)                                                                           \
  template struct detail::Bands<T>;                                                                       \
  template class Factors<T>;                                                                              \
  template void Solver::run(const detail::Bands<T>&, Span<const T>, Span<T>, const Options&);             \
  void Solver::solve(const Matrices<T>& matrices, Span<const T> rhs, Span<T> x, const Options& options) { \
    run<T>(matrices, rhs, x, options);                                                                    \
  }
// NOLINTEND(bugprone-macro-parentheses)

WARPDICE_FOR_ENTRIES(float)
WARPDICE_FOR_ENTRIES(double)
WARPDICE_FOR_ENTRIES(std::complex<float>)
WARPDICE_FOR_ENTRIES(std::complex<double>)

template void Solver::run(const detail::Bands<float>&, Span<const std::complex<float>>, Span<std::complex<float>>,
                          const Options&);
template void Solver::run(const detail::Bands<double>&, Span<const std::complex<double>>, Span<std::complex<double>>,
                          const Options&);

}  // namespace warpdice::tridiagonal
