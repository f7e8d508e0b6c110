// cuSPARSE's banded solvers, on a batch.
#pragma once

#include <cusparse.h>

#include <memory>

#include "bench/tridiagonal/batch.hpp"
#include "runtime/fail.hpp"

namespace warpdice::bench {

/// Each solver gets its workspace beforehand. The tridiagonal ones are for f64.
template <class T, unsigned Reach>
class Cusparse {
 public:
  explicit Cusparse(BandedBatch<T, Reach>& batch)
      : batch_(batch),
        a_(batch.diagonal(-1).data()),
        b_(batch.diagonal(0).data()),
        c_(batch.diagonal(1).data()),
        y_(batch.rhs().data()) {
    check(cusparseCreate(&handle_));
  }
  ~Cusparse() { cusparseDestroy(handle_); }
  Cusparse(const Cusparse&) = delete;
  Cusparse& operator=(const Cusparse&) = delete;

  Variant strided(const tridiagonal::Layout& layout) {
    const auto [rows, systems] = sizes_of(layout);
    return variant("strided", cusparseDgtsv2StridedBatch_bufferSizeExt, cusparseDgtsv2StridedBatch, rows, a_, b_, c_,
                   y_, systems, rows);
  }

  Variant interleaved(const tridiagonal::Layout& layout, bool pivots) {
    const auto [rows, systems] = sizes_of(layout);
    return variant(pivots ? "pivoting" : "Thomas", cusparseDgtsvInterleavedBatch_bufferSizeExt,
                   cusparseDgtsvInterleavedBatch, pivots ? 1 : 0, rows, a_, b_, c_, y_, systems);
  }

  /// It has no batches, so takes all rows as one system.
  Variant whole(const tridiagonal::Layout& layout, bool pivots) {
    const int rows = static_cast<int>(layout.rows * layout.systems);
    return pivots ? variant("gtsv2", cusparseDgtsv2_bufferSizeExt, cusparseDgtsv2, rows, 1, a_, b_, c_, y_, rows)
                  : variant("nopivot", cusparseDgtsv2_nopivot_bufferSizeExt, cusparseDgtsv2_nopivot, rows, 1, a_, b_,
                            c_, y_, rows);
  }

  /// Its one pentadiagonal solver, which takes interleaved systems.
  Variant pentadiagonal(const tridiagonal::Layout& layout) {
    const auto [rows, systems] = sizes_of(layout);
    const auto with = [&, rows = rows, systems = systems]<class Its>(Its /*type*/, auto size, auto solve) {
      const auto its = [&](int offset) { return reinterpret_cast<Its*>(batch_.diagonal(offset).data()); };
      return variant("gpsv", size, solve, 0, rows, its(-2), its(-1), its(0), its(1), its(2), reinterpret_cast<Its*>(y_),
                     systems);
    };
    if constexpr (std::same_as<T, float>) {
      return with(T{}, cusparseSgpsvInterleavedBatch_bufferSizeExt, cusparseSgpsvInterleavedBatch);
    } else if constexpr (std::same_as<T, double>) {
      return with(T{}, cusparseDgpsvInterleavedBatch_bufferSizeExt, cusparseDgpsvInterleavedBatch);
    } else if constexpr (std::same_as<T, std::complex<float>>) {
      return with(cuComplex{}, cusparseCgpsvInterleavedBatch_bufferSizeExt, cusparseCgpsvInterleavedBatch);
    } else {
      return with(cuDoubleComplex{}, cusparseZgpsvInterleavedBatch_bufferSizeExt, cusparseZgpsvInterleavedBatch);
    }
  }

 private:
  static void check(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS) {
      fail<DeviceError>("cuSPARSE failed: {}", cusparseGetErrorString(status));
    }
  }

  static std::pair<int, int> sizes_of(const tridiagonal::Layout& layout) {
    return {static_cast<int>(layout.rows), static_cast<int>(layout.systems)};
  }

  template <class Size, class Solve, class... Arguments>
  Variant variant(const char* name, Size size, Solve solve, Arguments... arguments) {
    std::size_t bytes = 0;
    check(size(handle_, arguments..., &bytes));
    const auto room = std::make_shared<Buffer<char>>(batch_.x().device(), bytes);
    return {name, [=, this] { check(solve(handle_, arguments..., room->data())); }};
  }

  BandedBatch<T, Reach>& batch_;
  T *a_, *b_, *c_, *y_;
  cusparseHandle_t handle_ = nullptr;
};

}  // namespace warpdice::bench
