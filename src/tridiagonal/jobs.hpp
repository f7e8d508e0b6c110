// Checked work, as the back ends get it.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>

#include "runtime/arrays/temporary.hpp"
#include "runtime/fault.hpp"
#include "warpdice/kernel/detail/config.hpp"
#include "warpdice/tridiagonal.hpp"

namespace warpdice::tridiagonal {

using std::int64_t;
using std::uint32_t;
using std::uint64_t;

#include "tridiagonal/portable/jobs.inc"

/// How errors and traces name a solve.
constexpr std::string_view operation_for(uint32_t reach) { return reach == 1 ? "tridiagonal" : "pentadiagonal"; }

template <class T>
using ComponentOf = decltype(std::real(T{}));

/// The type of the right-hand sides and solutions.
struct ElementType {
  bool is_double, is_complex;

  [[nodiscard]] constexpr unsigned component_bytes() const { return is_double ? 8 : 4; }
  [[nodiscard]] constexpr unsigned bytes() const { return component_bytes() * (is_complex ? 2 : 1); }

  /// Returns visit(T{}) for that type T.
  template <class Visit>
  auto with(const Visit& visit) const {  // NOLINT(modernize-use-nodiscard): it may be void
    return is_complex ? (is_double ? visit(std::complex<double>{}) : visit(std::complex<float>{}))
                      : (is_double ? visit(double{}) : visit(float{}));
  }
};

template <class T>
inline constexpr ElementType kTypeOf{sizeof(ComponentOf<T>) == 8, !std::floating_point<T>};

struct Work {
  Device device;
  ElementType type;
  Jobs jobs;
  /// The back end sets the workspace.
  Arrays arrays;
  /// The number of systems, which is the number of jobs for each right-hand side.
  uint64_t systems;
  Method method;
  /// Whether a job that fails is an error.
  bool throws;
  /// From cpu::factor, or null.
  const void* factors;

  [[nodiscard]] std::string_view operation() const { return operation_for(jobs.reach); }
  [[nodiscard]] ElementType entry_type() const { return {type.is_double, jobs.has_real_matrix == 0}; }
  [[nodiscard]] bool may_pivot() const { return method == Method::automatic || method == Method::pivoting; }
};

/// Memory for one solve, which is either kept in a buffer or borrowed in the order of the stream.
class Workspace {
 public:
  explicit Workspace(Buffer<std::byte>* kept) : kept_(kept) {}

  /// Returns memory of at least this size on the device. What an earlier call returned may then be gone.
  void* reserve(const Device& device, std::size_t bytes);

 private:
  Buffer<std::byte>* kept_;
  std::optional<runtime::Temporary> borrowed_;
};

/// Completes the sentence "system 3 ...", as in "is singular".
std::string_view describe_failure(Status failure);

/// The fault of a failed job. A kernel completes it with the status as `flags`, and the job's number as `index`.
runtime::Fault blank_fault(const Work& work);

constexpr uint64_t divide_up(uint64_t total, uint64_t piece) { return (total + piece - 1) / piece; }

/// The diagonals on each side of the main one in the compensated sweep's order.
constexpr uint64_t sweep_band(const Jobs& jobs) { return jobs.periodic != 0 ? 2 * jobs.reach : jobs.reach; }

/// The parts that the compensated sweep cuts a job into. It takes in a few rows of padding after the last.
constexpr uint64_t sweep_parts(const Jobs& jobs, uint64_t part_rows) {
  return divide_up(jobs.rows + sweep_band(jobs), part_rows);
}

}  // namespace warpdice::tridiagonal
