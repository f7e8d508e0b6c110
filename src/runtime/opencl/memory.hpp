// From the addresses that Spans hold to cl_mem objects, and back.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "runtime/opencl/context.hpp"

namespace warpdice::runtime::opencl {

struct Place {
  cl_mem memory;
  std::size_t offset;
};

/// None for an address of the host's own. Throws for one of another context.
std::optional<Place> find_place(const Device& device, const void* address);

/// Throws for the host's too.
Place place_of(const Device& device, const void* address);

/// Retains the memory until its address has been forgotten as often as it was given.
void* address_of(const Device& device, cl_mem memory);
void forget(const void* address) noexcept;

void* allocate(const Device& device, std::size_t bytes);

using OwnedMemory = std::unique_ptr<_cl_mem, decltype(Api::ReleaseMemObject)>;

/// A buffer without an address. The host's bytes are not needed after the call.
OwnedMemory copy_to_device(const Device& device, const void* data, std::size_t bytes);

void* allocate_pinned(const Device& device, std::size_t bytes);
void release_pinned(const Device& device, void* data) noexcept;

void queue_copy(const Device& device, const void* from, void* to, std::size_t bytes);
void queue_clear(const Device& device, void* data, std::size_t bytes);

}  // namespace warpdice::runtime::opencl
