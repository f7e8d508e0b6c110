// LAPACK's tridiagonal solver, if this machine has it. The tests use it too.
#pragma once

#include <dlfcn.h>

namespace warpdice::bench {

/// It overwrites all four arrays, and leaves x in `rhs`. `lower` starts at the second row.
template <class T>
using Gtsv = void (*)(const int* rows, const int* sides, T* lower, T* diag, T* upper, T* rhs, const int* side_stride,
                      int* zero_pivot);

/// Or null.
template <class T>
Gtsv<T> lapack_gtsv() {
  void* const library = dlopen("liblapack.so.3", RTLD_NOW);
  return library == nullptr ? nullptr : reinterpret_cast<Gtsv<T>>(dlsym(library, sizeof(T) == 4 ? "sgtsv_" : "dgtsv_"));
}

}  // namespace warpdice::bench
