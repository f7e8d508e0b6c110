// The exceptions of the library. A message names the operation, what was expected and what was given.
#pragma once

#include <stdexcept>

namespace warpdice {

/// The base of all of them.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A bad argument or input.
class InvalidArgument : public Error {
 public:
  using Error::Error;
};

/// A device is missing, is out of memory or has failed.
class DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace warpdice
