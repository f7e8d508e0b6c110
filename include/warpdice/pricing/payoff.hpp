// Payoffs of your own. In a file that nvcc compiles, they run on CUDA too.
#pragma once

#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include "warpdice/pricing/detail/launch.hpp"
#include "warpdice/pricing/detail/path.hpp"
#if defined(__CUDACC__)
#include "warpdice/pricing/detail/kernel.cuh"
#endif

namespace warpdice {

namespace detail::paths {

template <class Scalar>
struct Compiled {
  Scalar (*on_host)(const void* function, StoredPath<Scalar> path);
  Kernels kernels;
};

struct Erased {
  std::shared_ptr<const void> function;
  std::tuple<Compiled<float>, Compiled<double>> compiled;
};

template <class Scalar, class Function>
Scalar call_on_host(const void* function, StoredPath<Scalar> path) {
  return static_cast<Scalar>((*static_cast<const Function*>(function))(path));
}

}  // namespace detail::paths

namespace pricing {

/// From make_payoff. Copies are cheap.
class Payoff {
 public:
  /// For the library's own use.
  explicit Payoff(detail::paths::Erased erased) : erased_(std::move(erased)) {}

 private:
  friend const detail::paths::Erased& erased_of(const Payoff& payoff) { return payoff.erased_; }

  detail::paths::Erased erased_;
};

// One program may have both, so the linker must tell them apart.
#if defined(__CUDACC__)
inline namespace with_cuda {
#else
inline namespace without_cuda {
#endif

/// function(path) returns what one path pays, discounted to today. It is a template on the path's type, and under nvcc
/// it is marked WARPDICE_FUNCTION. Many threads call it at once. A path has:
///
///   Real               double, which is the type of its prices and times in either precision
///   next()             moves to the next date; false after the last, where the path stays
///   spot(asset)        today's price at first, and then that of the date; an asset out of range makes the call throw
///   discount(), time() of the date
///   date()             0 for today, and then 1 to dates()
///   assets(), dates()
template <class Function>
  requires std::is_trivially_copyable_v<Function>
Payoff make_payoff(const Function& function) {
  static_assert(sizeof(Function) <= 2048, "a payoff is a kernel's argument: keep large tables behind a pointer");
  namespace paths = detail::paths;
  paths::Compiled<float> in_f32{paths::call_on_host<float, Function>, {}};
  paths::Compiled<double> in_f64{paths::call_on_host<double, Function>, {}};
#if defined(__CUDACC__)
  in_f32.kernels = paths::kernels_of<float, paths::Checked<Function>>();
  in_f64.kernels = paths::kernels_of<double, paths::Checked<Function>>();
  in_f64.kernels.with_any_process = paths::kernel_for_any_process<paths::Checked<Function>>();
#endif
  return Payoff({std::make_shared<const Function>(function), {in_f32, in_f64}});
}

}  // namespace
}  // namespace pricing
}  // namespace warpdice
