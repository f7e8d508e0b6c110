#include "runtime/fork.hpp"

#include <pthread.h>

#include <atomic>

#include "runtime/fail.hpp"

namespace warpdice::runtime {
namespace {

std::atomic<bool> has_started = false;
std::atomic<bool> is_lost = false;

}  // namespace

void note_driver_start() {
  if (!has_started.exchange(true)) {
    pthread_atfork(nullptr, nullptr, [] { is_lost = true; });
  }
}

bool has_lost_drivers() { return is_lost; }

void check_driver(const Device& device) {
  if (device.backend() != Backend::cpu && is_lost) {
    fail<DeviceError>("{} is not available: {}", device.name(), kLostDrivers);
  }
}

}  // namespace warpdice::runtime
