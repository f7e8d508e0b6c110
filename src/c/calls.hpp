// What the functions of the C interface share: their handles, and the translation of exceptions.
#pragma once

#include <string>
#include <string_view>

#include "runtime/fail.hpp"
#include "warpdice/device.hpp"
#include "warpdice/dtype.hpp"
#include "warpdice/warpdice.h"

struct warpdice_device {  // NOLINT(readability-identifier-naming)
  warpdice::Device device;
  std::string name = device.name();
};

namespace warpdice::c {

/// Keeps the message of the exception that is being handled, and returns its kind.
warpdice_status status_of_exception() noexcept;

/// No exception may reach a caller in C.
template <class Work>
warpdice_status guarded(const Work& work) noexcept {
  try {
    work();
    return WARPDICE_OK;
  } catch (...) {
    return status_of_exception();
  }
}

template <class T>
T* required(T* pointer, std::string_view name) {
  if (pointer == nullptr) {
    fail("{} must not be NULL", name);
  }
  return pointer;
}

inline Device device_of(const warpdice_device* handle) { return handle != nullptr ? handle->device : Device::cpu(); }

DType dtype_of(warpdice_dtype dtype);

}  // namespace warpdice::c
