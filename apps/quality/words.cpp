#include "words.hpp"

#include <algorithm>

namespace warpdice::quality {

Words::Words(const Subject& subject, unsigned test)
    : unused_bits_(32 - subject.engine->word_bits),
      piece_(std::max<std::size_t>(2048 / subject.streams / 32 * 32, 256)),
      words_(piece_.size() * subject.streams),
      given_(words_.size()) {
  for (std::uint64_t k = 0; k < subject.streams; ++k) {
    engines::SourceOptions options{.device = Device::cpu({.threads = 1}),
                                   .seed = subject.seed,
                                   .stream = {test * subject.streams + k},
                                   .lane = subject.lane};
    if (subject.engine->family == engines::Family::park_miller) {
      // It has one stream, so it gets scattered starts in their place.
      options.seed.value = Philox(options.seed, options.stream)();
      options.stream = {};
    }
    sources_.push_back(open_source(*subject.engine, options));
  }
}

void Words::refill() {
  const std::size_t streams = sources_.size();
  for (std::size_t stream = 0; stream < streams; ++stream) {
    sources_[stream]->fill(streams == 1 ? words_ : piece_);
    for (std::size_t k = 0; streams > 1 && k < piece_.size(); ++k) {
      words_[k * streams + stream] = piece_[k];
    }
  }
  if (unused_bits_ > 0) {
    std::ranges::transform(words_, words_.begin(), [&](std::uint32_t word) { return word << unused_bits_; });
  }
  given_ = 0;
}

}  // namespace warpdice::quality
