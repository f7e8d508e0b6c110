#include "c/calls.hpp"

#include <array>
#include <cstdio>
#include <new>

#include "warpdice/version.hpp"

namespace warpdice::c {
namespace {

/// It has a fixed size, so that a lack of memory can be reported too.
thread_local std::array<char, 4096> last_error{};

warpdice_status keep_error(warpdice_status status, const char* message) {
  std::snprintf(last_error.data(), last_error.size(), "%s", message);
  return status;
}

}  // namespace

warpdice_status status_of_exception() noexcept {
  try {
    throw;
  } catch (const InvalidArgument& error) {
    return keep_error(WARPDICE_INVALID_ARGUMENT, error.what());
  } catch (const DeviceError& error) {
    return keep_error(WARPDICE_DEVICE_ERROR, error.what());
  } catch (const std::bad_alloc&) {
    return keep_error(WARPDICE_DEVICE_ERROR, "out of memory");
  } catch (const std::exception& error) {
    return keep_error(WARPDICE_ERROR, error.what());
  }
}

DType dtype_of(warpdice_dtype dtype) {
  // The numbers of the C interface are fixed, and those of DType are not.
  constexpr std::array kDTypes{DType::f16, DType::bf16, DType::f32, DType::f64, DType::i8,  DType::i16,    DType::i32,
                               DType::i64, DType::u8,   DType::u16, DType::u32, DType::u64, DType::boolean};
  if (dtype >= WARPDICE_COMPLEX_F32 && dtype <= WARPDICE_F64_COMPLEX_RHS) {
    fail("the dtype must be a real one, since only the solvers take complex numbers, got {}", dtype);
  }
  if (static_cast<std::size_t>(dtype) >= kDTypes.size()) {
    fail("the dtype must be one of warpdice_dtypes, such as WARPDICE_F64, got {}", dtype);
  }
  return kDTypes[static_cast<std::size_t>(dtype)];
}

}  // namespace warpdice::c

const char* warpdice_last_error() { return warpdice::c::last_error.data(); }

const char* warpdice_version() { return WARPDICE_VERSION; }
