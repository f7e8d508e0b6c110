// Checks a fill, and hands it to the back end of its output.
#include <fmt/core.h>

#include <limits>
#include <type_traits>

#include "random/backends.hpp"
#include "random/parameters.hpp"
#include "runtime/entropy.hpp"
#include "runtime/fail.hpp"
#include "runtime/trace.hpp"
#include "warpdice/random.hpp"

namespace warpdice {
namespace {

void check_room(std::string_view operation, std::uint64_t offset, std::uint64_t draws) {
  if (draws > std::numeric_limits<std::uint64_t>::max() - offset) {
    fail("{}: the offset must stay below 2^64, got {} draws from offset {}; go on in another stream", operation, draws,
         offset);
  }
}

/// A fill of raw words, in the shape of a request for reals.
struct WordRequest {
  random::Draws<std::uint32_t> draws;
};

WordRequest checked(Span<std::uint32_t> /*out*/, Bits /*bits*/) { return {}; }

template <class Real>
random::Request<Real> checked(Span<Real> out, const RealDistribution& distribution) {
  return random::checked_request(out, distribution);
}

std::string_view operation_of(const WordRequest& /*request*/) { return "bits"; }

template <class Real>
std::string_view operation_of(const random::Request<Real>& request) {
  return random::name_of(request.kind);
}

const random::Draws<std::uint32_t>& payload(const WordRequest& request) { return request.draws; }

template <class Real>
const random::Request<Real>& payload(const random::Request<Real>& request) {
  return request;
}

/// Fills from `source`, at `offset`, which is on the host unless `offset_on_card`, and advances that.
template <class T, class Distribution>
void fill_from(const Generator& source, std::uint64_t* offset, bool offset_on_card, Span<T> out,
               const Distribution& distribution) {
  auto request = checked(out, distribution);
  const std::string_view operation = operation_of(request);
  if (out.empty()) {
    return;
  }
  const Device& device = out.device();
  request.draws = {.out = out.data(),
                   .count = out.size(),
                   .seed = source.seed().value,
                   .stream = source.stream().value,
                   .offset = offset_on_card ? 0 : *offset,
                   .device_offset = offset_on_card ? offset : nullptr};
  check_room(operation, request.draws.offset, out.size());

  if (device.backend() == Backend::cuda) {
    random::cuda::fill(device, payload(request));
    if (!offset_on_card) {
      *offset += out.size();
    }
    return;
  }
  if (runtime::tracing()) {
    runtime::trace(fmt::format("cpu: fill {}: {} values, {}, up to {} threads", operation, out.size(),
                               to_string(device.isa()), device.threads()));
  }
  // First, so that a bad element leaves the generator where it would be on a GPU.
  *offset += out.size();
  random::cpu::fill(device, payload(request));
}

template <class T, class Distribution>
void fill_with_device_offset(const Generator& source, Buffer<std::uint64_t>& offset, Span<T> out,
                             const Distribution& distribution) {
  if (offset.size() == 0) {
    fail("DeviceGenerator: it has been moved from");
  }
  if (!offset.device().shares_memory_with(out.device())) {
    fail("DeviceGenerator: the output must be on {} like the offset, got {}", offset.device().name(),
         out.device().name());
  }
  fill_from(source, offset.data(), offset.device().backend() == Backend::cuda, out, distribution);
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

void Generator::fill(Span<float> out, const RealDistribution& distribution) {
  fill_from(*this, &offset_, false, out, distribution);
}

void Generator::fill(Span<double> out, const RealDistribution& distribution) {
  fill_from(*this, &offset_, false, out, distribution);
}

void Generator::fill(Span<std::uint32_t> out, Bits bits) { fill_from(*this, &offset_, false, out, bits); }

void Generator::discard(std::uint64_t draws) {
  check_room("discard", offset_, draws);
  offset_ += draws;
}

DeviceGenerator::DeviceGenerator(const Device& device, const Generator& start) : start_(start), offset_(device, 1) {
  const std::uint64_t offset = start.offset();
  copy({Device::cpu(), &offset, 1}, offset_.span());
}

void DeviceGenerator::fill(Span<float> out, const RealDistribution& distribution) {
  fill_with_device_offset(start_, offset_, out, distribution);
}

void DeviceGenerator::fill(Span<double> out, const RealDistribution& distribution) {
  fill_with_device_offset(start_, offset_, out, distribution);
}

void DeviceGenerator::fill(Span<std::uint32_t> out, Bits bits) { fill_with_device_offset(start_, offset_, out, bits); }

Generator DeviceGenerator::to_generator() const {
  return Generator(start_.seed(), start_.stream(), offset_.to_vector().at(0), start_.algorithm_version());
}

}  // namespace warpdice
