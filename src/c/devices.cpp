// Devices and their memory.
#include "c/calls.hpp"
#include "warpdice/buffer.hpp"

namespace wd = warpdice;
using wd::c::device_of, wd::c::guarded, wd::c::required;

struct warpdice_buffer {  // NOLINT(readability-identifier-naming)
  wd::Buffer<std::byte> bytes;
};

warpdice_status warpdice_device_open(const char* name, warpdice_device** device) {
  return guarded([&] {
    required(device, "device");
    *device = new warpdice_device{wd::Device::named(required(name, "name"))};
  });
}

warpdice_status warpdice_device_open_cuda(int index, void* stream, warpdice_device** device) {
  return guarded([&] {
    required(device, "device");
    *device = new warpdice_device{wd::Device::cuda(index, static_cast<CUstream_st*>(stream))};
  });
}

void warpdice_device_close(warpdice_device* device) { delete device; }

const char* warpdice_device_name(const warpdice_device* device) {
  return device != nullptr ? device->name.c_str() : "cpu";
}

warpdice_status warpdice_synchronize(const warpdice_device* device) {
  return guarded([&] { device_of(device).synchronize(); });
}

warpdice_status warpdice_buffer_create(const warpdice_device* device, size_t bytes, warpdice_buffer** buffer) {
  return guarded([&] {
    required(buffer, "buffer");
    *buffer = new warpdice_buffer{{device_of(device), bytes}};
  });
}

void warpdice_buffer_destroy(warpdice_buffer* buffer) { delete buffer; }

void* warpdice_buffer_data(warpdice_buffer* buffer) { return buffer != nullptr ? buffer->bytes.data() : nullptr; }

warpdice_status warpdice_copy(const warpdice_device* to_device, void* to, const warpdice_device* from_device,
                              const void* from, size_t bytes) {
  return guarded([&] {
    wd::copy<std::byte>({device_of(from_device), static_cast<const std::byte*>(from), bytes},
                        {device_of(to_device), static_cast<std::byte*>(to), bytes});
  });
}
