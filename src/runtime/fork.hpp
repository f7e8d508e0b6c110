// GPU drivers do not survive a fork: the child lacks their threads, and would wait for them for ever.
#pragma once

#include "warpdice/device.hpp"

namespace warpdice::runtime {

/// Call this before a driver is first asked anything.
void note_driver_start();

/// Whether this process was forked from one that had started a driver.
bool has_lost_drivers();

inline constexpr const char* kLostDrivers =
    "this process was forked after a GPU driver had started; start workers with 'spawn' instead";

/// Throws DeviceError if the device needs a driver that this process has lost.
void check_driver(const Device& device);

}  // namespace warpdice::runtime
