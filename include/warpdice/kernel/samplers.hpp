// Random values inside your own CUDA kernels and host loops. Header-only, with no set-up kernel.
//
// Draw i here has the bits of draw i of warpdice::Generator, under any compiler flags.
// Nothing throws: a distribution with bad parameters is not valid(), and its draws are NaN or -1.
#pragma once

#include "count_vectors.hpp"
#include "generated/all.hpp"
#include "integers.hpp"
#include "philox.hpp"
#include "table_views.hpp"
#include "vectors.hpp"

namespace warpdice::kernel {

/// A position in a sequence of draws, in six registers. Make one wherever it is needed: give each work
/// item a range of offsets, or a stream of its own. It draws by algorithm version 1.
class Generator {
 public:
  WARPDICE_FUNCTION explicit Generator(Seed seed, Stream stream = {}, std::uint64_t offset = 0)
      : next_{seed.value, stream.value, offset} {}

  /// The next draw.
  template <class Distribution>
  WARPDICE_FUNCTION typename Distribution::result_type draw(const Distribution& distribution) {
    return draw_at(distribution, take());
  }

  /// The next draw of a distribution of vectors. `out` has room for its dimensions.
  template <class Distribution, class Real>
  WARPDICE_FUNCTION void draw(const Distribution& distribution, Real* out) {
    draw_at(distribution, take(), out);
  }

  /// The next Count draws. Neighbours share their Philox blocks, so this is several times faster than draw()
  /// when Count and the offset are both multiples of 4.
  template <class Distribution, std::size_t Count>
  WARPDICE_FUNCTION void fill(typename Distribution::result_type (&out)[Count], const Distribution& distribution) {
    if (detail::draw_together(out, distribution, next_)) {
      discard(Count);
      return;
    }
    for (auto& value : out) {
      value = draw(distribution);
    }
  }

  WARPDICE_FUNCTION void discard(std::uint64_t draws) { next_.index += draws; }

  /// The index of the next draw.
  [[nodiscard]] WARPDICE_FUNCTION std::uint64_t offset() const { return next_.index; }

 private:
  WARPDICE_FUNCTION detail::DrawPlace take() { return {next_.seed, next_.stream, next_.index++}; }

  detail::DrawPlace next_;
};

}  // namespace warpdice::kernel
