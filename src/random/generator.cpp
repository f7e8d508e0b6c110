// Checks a fill, and hands it to the back end of its output.

#include <limits>
#include <variant>

#include "random/backends.hpp"
#include "random/checks.hpp"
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

random::Checked checked(Span<std::uint32_t> out, Bits /*bits*/) {
  return {"bits", random::WordRequest{{.out = out.data(), .count = out.size()}}};
}

using random::checked;

/// Fills from `source`, at `offset`, which is on the host unless `offset_on_card`, and advances that.
void fill_from(const Generator& source, std::uint64_t* offset, bool offset_on_card, const Device& device,
               random::Checked fill) {
  const std::uint64_t first = offset_on_card ? 0 : *offset;
  const std::uint64_t count = std::visit(
      [&](auto& request) {
        request.draws.seed = source.seed().value;
        request.draws.stream = source.stream().value;
        request.draws.offset = first;
        request.draws.device_offset = offset_on_card ? offset : nullptr;
        return request.draws.count;
      },
      fill.request);
  if (count == 0) {
    return;
  }
  check_room(fill.operation, first, count);
  if (device.backend() == Backend::cpu) {
    // First, so that a bad element leaves the generator where it would be on a GPU.
    *offset = first + count;
  }
  random::fill(device, fill.operation, fill.request);
  if (!offset_on_card) {
    *offset = first + count;
  }
}

void fill_with_device_offset(const Generator& source, Buffer<std::uint64_t>& offset, const Device& device,
                             const random::Checked& fill) {
  if (offset.size() == 0) {
    fail("DeviceGenerator: it has been moved from");
  }
  if (!offset.device().shares_memory_with(device)) {
    fail("DeviceGenerator: the output must be on {} like the offset, got {}", offset.device().name(), device.name());
  }
  fill_from(source, offset.data(), device.backend() != Backend::cpu, device, fill);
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
  fill_from(*this, &offset_, false, out.device(), checked(out, distribution));
}

void Generator::fill(Span<double> out, const RealDistribution& distribution) {
  fill_from(*this, &offset_, false, out.device(), checked(out, distribution));
}

void Generator::fill(IntegerSpan out, const IntegerDistribution& distribution) {
  fill_from(*this, &offset_, false, out.device(), checked(out, distribution));
}

void Generator::fill(Span<std::uint32_t> out, Bits bits) {
  fill_from(*this, &offset_, false, out.device(), checked(out, bits));
}

void Generator::fill(Span<char> out, const Strings& strings) {
  random::check_engine_has(strings, stream_, offset_, out.size() / strings.width());
  if (out.device().backend() == Backend::cpu && strings.device().backend() != Backend::cpu) {
    random::fill_through_gpu(*this, out, strings);
  } else {
    fill_from(*this, &offset_, false, out.device(), checked(out, strings));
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

void DeviceGenerator::fill(Span<float> out, const RealDistribution& distribution) {
  fill_with_device_offset(start_, offset_, out.device(), checked(out, distribution));
}

void DeviceGenerator::fill(Span<double> out, const RealDistribution& distribution) {
  fill_with_device_offset(start_, offset_, out.device(), checked(out, distribution));
}

void DeviceGenerator::fill(IntegerSpan out, const IntegerDistribution& distribution) {
  fill_with_device_offset(start_, offset_, out.device(), checked(out, distribution));
}

void DeviceGenerator::fill(Span<std::uint32_t> out, Bits bits) {
  fill_with_device_offset(start_, offset_, out.device(), checked(out, bits));
}

void DeviceGenerator::fill(Span<char> out, const Strings& strings) {
  random::check_engine_has(strings, start_.stream(), start_.offset(), out.size() / strings.width());
  fill_with_device_offset(start_, offset_, out.device(), checked(out, strings));
}

Generator DeviceGenerator::to_generator() const {
  return Generator(start_.seed(), start_.stream(), offset_.to_vector().at(0), start_.algorithm_version());
}

}  // namespace warpdice
