// The generators: positions in a sequence of draws, over the stateless fill.
#include <limits>

#include "random/backends.hpp"
#include "random/fill.hpp"
#include "random/strings/tables.hpp"
#include "runtime/entropy.hpp"
#include "runtime/fail.hpp"
#include "warpdice/random.hpp"

namespace warpdice {
namespace {

void check_room(std::string_view operation, std::uint64_t offset, std::uint64_t draws) {
  if (draws > std::numeric_limits<std::uint64_t>::max() - offset) {
    fail("{}: the offset must stay below 2^64, got {} draws from offset {}; go on in another stream", operation, draws,
         offset);
  }
}

/// Advances an offset, on the host or on the output's GPU, past the draws of a fill.
class Advance {
 public:
  Advance(const Device& device, std::uint64_t* offset, bool is_on_gpu)
      : device_(device), offset_(offset), is_on_gpu_(is_on_gpu) {}

  void before_drawing(std::string_view operation, std::uint64_t draws) {
    draws_ = draws;
    if (is_on_gpu_) {
      return;
    }
    check_room(operation, *offset_, draws);
    if (device_.backend() == Backend::cuda && random::cuda::is_capturing(device_)) {
      fail("{}: a graph would replay the same values from a Generator; capture a DeviceGenerator's fill", operation);
    }
    // A bad element throws at once on the CPU, and must leave the generator where it would be on a GPU.
    if (device_.backend() == Backend::cpu) {
      *offset_ += std::exchange(draws_, 0);
    }
  }

  void after_drawing() const {
    if (!is_on_gpu_) {
      *offset_ += draws_;
    } else if (draws_ > 0) {
      (device_.backend() == Backend::cuda ? random::cuda::advance : random::opencl::advance)(device_, offset_, draws_);
    }
  }

 private:
  const Device& device_;
  std::uint64_t* offset_;
  bool is_on_gpu_;
  std::uint64_t draws_ = 0;
};

void fill_from(const Generator& source, std::uint64_t* offset, bool is_on_gpu, const ArrayView& out,
               const Distribution& distribution) {
  DrawIndex index;
  index.seed = source.seed();
  index.stream = source.stream();
  if (is_on_gpu) {
    index.offsets.emplace(out.device(), offset, DType::u64, Extents{});
  } else {
    index.offset = *offset;
  }
  Advance advance(out.device(), offset, is_on_gpu);
  random::fill(
      {out, index, [&](std::string_view operation, std::uint64_t draws) { advance.before_drawing(operation, draws); }},
      distribution);
  advance.after_drawing();
}

void fill_from(const Generator& source, std::uint64_t* offset, bool is_on_gpu, Span<char> out, const Strings& strings) {
  random::StringRequest request = random::checked(out, strings);
  if (request.draws.count == 0) {
    return;
  }
  request.draws.seed = source.seed().value;
  request.draws.stream = source.stream().value;
  request.draws.offset = is_on_gpu ? 0 : *offset;
  request.draws.device_offset = is_on_gpu ? offset : nullptr;
  Advance advance(out.device(), offset, is_on_gpu);
  advance.before_drawing("strings", request.draws.count);
  random::fill(out.device(), "strings", random::Request(request));
  advance.after_drawing();
}

}  // namespace

Seed random_seed() {
  Seed seed;
  runtime::system_random_bytes(&seed.value, sizeof seed.value);
  return seed;
}

Generator::Generator(Seed seed, Stream stream, std::uint64_t offset, AlgorithmVersion version)
    : seed_(seed), stream_(stream), offset_(offset), version_(version) {
  if (version.value != detail::kAlgorithmVersion) {
    fail("Generator: this release has algorithm version {} only, got {}", detail::kAlgorithmVersion, version.value);
  }
}

void Generator::fill(const ArrayView& out, const Distribution& distribution) {
  fill_from(*this, &offset_, false, out, distribution);
}

void Generator::fill(Span<char> out, const Strings& strings) {
  random::check_engine_has(strings, stream_, offset_, out.size() / strings.width());
  if (out.device().backend() == Backend::cpu && strings.device().backend() != Backend::cpu) {
    random::fill_through_gpu(*this, out, strings);
  } else {
    fill_from(*this, &offset_, false, out, strings);
  }
}

void Generator::discard(std::uint64_t draws) {
  check_room("discard", offset_, draws);
  offset_ += draws;
}

DeviceGenerator::DeviceGenerator(const Device& device, const Generator& start) : start_(start), offset_(device, 1) {
  const std::uint64_t offset = start.offset();
  copy({Device::cpu(), &offset, 1}, offset_.span());
}

void DeviceGenerator::check_output(const Device& device) const {
  if (offset_.size() == 0) {
    fail("DeviceGenerator: it has been moved from");
  }
  if (!offset_.device().shares_memory_with(device)) {
    fail("DeviceGenerator: the output must be on {} like the offset, got {}", offset_.device().name(), device.name());
  }
}

void DeviceGenerator::fill(const ArrayView& out, const Distribution& distribution) {
  check_output(out.device());
  fill_from(start_, offset_.data(), out.device().backend() != Backend::cpu, out, distribution);
}

void DeviceGenerator::fill(Span<char> out, const Strings& strings) {
  random::check_engine_has(strings, start_.stream(), start_.offset(), out.size() / strings.width());
  check_output(out.device());
  fill_from(start_, offset_.data(), out.device().backend() != Backend::cpu, out, strings);
}

Generator DeviceGenerator::to_generator() const {
  return Generator(start_.seed(), start_.stream(), offset_.to_vector().at(0), start_.algorithm_version());
}

}  // namespace warpdice
