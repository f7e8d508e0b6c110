// LAPACK's banded solvers, if this machine has them. The tests use them too.
#pragma once

#include <dlfcn.h>

#include <concepts>
#include <string>

namespace warpdice::bench {

/// It overwrites all four arrays, and leaves x in `rhs`. `lower` starts at the second row.
template <class T>
using Gtsv = void (*)(const int* rows, const int* sides, T* lower, T* diag, T* upper, T* rhs, const int* side_stride,
                      int* zero_pivot);

/// It overwrites `band`, which holds the matrix by columns with room for fill-in, and leaves x in `rhs`.
template <class T>
using Gbsv = void (*)(const int* rows, const int* below, const int* above, const int* sides, T* band,
                      const int* column_stride, int* pivots, T* rhs, const int* side_stride, int* zero_pivot);

/// The layout of a pentadiagonal matrix for gbsv.
inline constexpr int kGbsvStride = 7;
constexpr std::size_t gbsv_place(std::size_t row, std::size_t column) {
  return column * kGbsvStride + 4 + row - column;
}

/// The routine for this type, or null.
template <class T>
void* lapack_routine(const std::string& name) {
  const char* const letter = std::floating_point<T> ? (sizeof(T) == 4 ? "s" : "d") : (sizeof(T) == 8 ? "c" : "z");
  void* const library = dlopen("liblapack.so.3", RTLD_NOW);
  return library == nullptr ? nullptr : dlsym(library, (letter + name + "_").c_str());
}

template <class T>
Gtsv<T> lapack_gtsv() {
  return reinterpret_cast<Gtsv<T>>(lapack_routine<T>("gtsv"));
}

template <class T>
Gbsv<T> lapack_gbsv() {
  return reinterpret_cast<Gbsv<T>>(lapack_routine<T>("gbsv"));
}

}  // namespace warpdice::bench
