// Timing any GPU back end by the host's clock.
#pragma once

#include <optional>
#include <string_view>

#include "bench/timing.hpp"
#include "warpdice/device.hpp"
#include "warpdice/error.hpp"

namespace warpdice::bench {

inline std::optional<Device> device_if_there(std::string_view name) {
  try {
    return Device::named(name);
  } catch (const DeviceError&) {
    return std::nullopt;
  }
}

/// Queues the work so many times and waits, so that the wait is a small part of the time.
inline Work repeated(const Device& device, int times, const Work& work) {
  return [=] {
    for (int k = 0; k < times; ++k) {
      work();
    }
    device.synchronize();
  };
}

}  // namespace warpdice::bench
