// Philox over its whole period: a stream has 2^66 words, and the next stream follows.
#include <algorithm>

#include "engines/integers.hpp"
#include "engines/source.hpp"
#include "random/backends.hpp"
#include "runtime/fail.hpp"
#include "warpdice/random.hpp"

namespace warpdice::engines {
namespace {

std::uint64_t joined(std::uint32_t low, std::uint32_t high) { return (std::uint64_t{high} << 32) | low; }

class PhiloxSource : public Source {
 public:
  PhiloxSource(const EngineInfo& engine, const SourceOptions& options) {
    if (options.state && engine_of_state(*options.state) == nullptr) {
      // The key, and then the counter.
      const std::vector<std::uint32_t> words = words_of_file(engine, *options.state);
      seed_ = joined(words[0], words[1]);
      block_ = (static_cast<__uint128_t>(joined(words[4], words[5])) << 64) | joined(words[2], words[3]);
    } else {
      const Generator start =
          options.state ? Generator::restore(*options.state) : Generator(options.seed, options.stream);
      seed_ = start.seed().value;
      block_ = static_cast<__uint128_t>(start.stream().value) << 64;
      advance(start.offset());
    }
    const Natural skip = modulo(options.skip, {0, 0, 4});
    advance(skip[0]);
    block_ += ((static_cast<__uint128_t>(skip[2]) << 64) | skip[1]) << 62;
    advance(options.offset);
  }

  void fill(Span<std::uint32_t> out) override {
    for (std::size_t done = 0; done < out.size();) {
      // A fill's offset has 64 bits, and must not wrap.
      const std::uint64_t count = std::min<std::uint64_t>(out.size() - done - 1, ~offset()) + 1;
      const random::Draws<std::uint32_t> draws{.out = out.data() + done,
                                               .count = count,
                                               .seed = seed_,
                                               .stream = stream(),
                                               .offset = offset(),
                                               .device_offset = nullptr,
                                               .quarter = quarter()};
      random::fill(out.device(), "bits", random::Request(random::WordRequest{draws}));
      advance(count);
      done += count;
    }
  }

  void check_can_save_after(std::uint64_t words) const override {
    if (quarter() != 0 || words > ~offset()) {
      fail("save: a state of philox must be within the first 2^64 words of its stream, and this is further");
    }
  }

  [[nodiscard]] std::string save() const override {
    check_can_save_after(0);
    return Generator(Seed{seed_}, Stream{stream()}, offset()).save();
  }

 private:
  [[nodiscard]] std::uint64_t stream() const { return static_cast<std::uint64_t>(block_ >> 64); }
  [[nodiscard]] std::uint32_t quarter() const { return static_cast<std::uint32_t>(block_ >> 62) % 4; }
  [[nodiscard]] std::uint64_t offset() const { return static_cast<std::uint64_t>(block_) * 4 + slot_; }

  void advance(std::uint64_t words) {
    slot_ += words % 4;
    block_ += words / 4 + slot_ / 4;
    slot_ %= 4;
  }

  std::uint64_t seed_ = 0;
  __uint128_t block_ = 0;
  std::uint64_t slot_ = 0;
};

}  // namespace

std::unique_ptr<Source> philox_source(const EngineInfo& engine, const SourceOptions& options) {
  return std::make_unique<PhiloxSource>(engine, options);
}

}  // namespace warpdice::engines
