// CUDA's driver API. Its library is opened at run time, so that a program starts without it.
#pragma once

#include <cuda.h>
#include <dlfcn.h>

#define WARPDICE_QUOTED(name) #name
/// A function of a library that dlopen gave. The name is expanded first, since cuda.h maps many to a later version.
#define WARPDICE_FROM(library, name) \
  reinterpret_cast<decltype(&name)>(dlsym(library, WARPDICE_QUOTED(name)))  // NOLINT(bugprone-macro-parentheses)

namespace warpdice::runtime::cuda {

inline void* driver() {
  static void* const library = dlopen("libcuda.so.1", RTLD_NOW);
  return library;
}

}  // namespace warpdice::runtime::cuda
