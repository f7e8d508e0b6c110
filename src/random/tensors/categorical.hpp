// Categorical draws by row: their arithmetic, and the job that the back ends get.
//
// A row is cut into segments of 512 categories. A category's weight is an integer: its probability over the largest in
// its segment, in units of 2^-52. A draw picks a segment and then a category in it, each by inverting a sum of
// integers. So no result depends on the order of the additions, and a row is read only once.
#pragma once

#include <string_view>

#include "random/tensors/grid.hpp"
#include "runtime/fault.hpp"
#include "warpdice/device.hpp"

namespace warpdice::runtime {
class Axes;
}

namespace warpdice::tensors {

inline constexpr uint32_t kSegmentSize = 512;
inline constexpr uint64_t kNoCategory = ~uint64_t{0};

/// The largest value of a segment, and the sum of its weights. A bad segment has plus infinity and 0.
struct Summary {
  double largest;
  uint64_t total;
};

/// The arithmetic of weights. `F` is the Formulas of the caller's lanes.
template <class F>
struct Weigher {
  using Real = typename F::Real;
  using Scalar = typename F::Scalar;

  static constexpr auto kInfinity = __builtin_bit_cast(Scalar, F::kInfinityBits);

  bool is_logits;

  /// The value of a category that is never drawn.
  [[nodiscard]] WARPDICE_FUNCTION Scalar never() const { return is_logits ? -kInfinity : 0; }

  /// Whether a segment or a row with this largest value can be drawn from.
  [[nodiscard]] WARPDICE_FUNCTION bool can_draw(Scalar largest) const {
    return never() < largest && largest < kInfinity;
  }

  /// A bad value becomes plus infinity, which then is the largest.
  [[nodiscard]] WARPDICE_FUNCTION Real checked(Real x) const {
    using detail::both, detail::choose, detail::is_false, detail::less;
    return choose(both(less(x, Real(kInfinity)), is_false(less(x, Real(never())))), x, Real(kInfinity));
  }

  /// The weight, before it is rounded to the nearest integer.
  [[nodiscard]] WARPDICE_FUNCTION Real weight(Real x, Real largest) const {
    using detail::choose, detail::div, detail::less, detail::mul, detail::sub;
    if (is_logits) {
      return F::times_exp(F::real(0x1p52), sub(x, largest));
    }
    // A GPU divides 0 slowly.
    const auto is_positive = less(F::real(0), x);
    return choose(is_positive, mul(div(choose(is_positive, x, largest), largest), F::real(0x1p52)), F::real(0));
  }
};

/// For a weight from 0 to 2^52.
template <class Real>
WARPDICE_FUNCTION uint64_t nearest_integer(Real weight) {
#if defined(__CUDA_ARCH__)
  return sizeof(Real) == 4 ? __float2ull_rn(static_cast<float>(weight)) : __double2ull_rn(weight);
#else
  return __builtin_bit_cast(uint64_t, static_cast<double>(weight) + 0x1p52) - __builtin_bit_cast(uint64_t, 0x1p52);
#endif
}

/// The first place at which running sums exceed the word's share of their total. kNoCategory if that is 0.
WARPDICE_FUNCTION uint64_t inverted(const uint64_t* sums, uint64_t count, uint64_t word) {
  const uint64_t total = sums[count - 1];
  const uint64_t target = detail::high_product(word, total);
  uint64_t first = 0;
  for (; count > 1; count -= count / 2) {
    first += sums[first + count / 2 - 1] <= target ? count / 2 : 0;
  }
  return total == 0 ? kNoCategory : first;
}

/// The two words of a draw.
struct DrawWords {
  uint64_t for_segment, for_category;
};

WARPDICE_FUNCTION detail::PhiloxKey categorical_key(uint64_t seed) {
  return detail::sub_draw_key<double>(seed, detail::DrawKind::row_categorical, 0, 0);
}

WARPDICE_FUNCTION DrawWords draw_words(detail::PhiloxKey key, detail::DrawPlace at) {
  const detail::PhiloxBlock block = detail::philox_block(key, at.stream, at.index);
  return {detail::slot_word<double>(block, 0), detail::slot_word<double>(block, 1)};
}

struct CategoricalJob {
  /// Of the draws, or of the rows while those are summed.
  Grid grid;
  Keys keys;
  const void* input;
  void* out;
  DType input_type, out_type;
  bool is_logits;
  /// Whether a row has so many draws that the running sums of its weights are worth keeping.
  bool keeps_sums;
  /// The stride is that of the categories in the input.
  uint64_t rows, categories, stride;
  /// There are at most 2^segment_bits segments in a row.
  uint64_t segments;
  uint32_t segment_bits;
  runtime::Fault fault;

  // The back end's scratch memory, row after row. Each is null unless it is used.
  Summary* summaries;
  uint64_t* segment_sums;
  /// They start anew in each segment.
  uint64_t* category_sums;

  [[nodiscard]] WARPDICE_FUNCTION uint32_t size_of_segment(uint64_t segment) const {
    const uint64_t rest = categories - segment * kSegmentSize;
    return rest < kSegmentSize ? static_cast<uint32_t>(rest) : kSegmentSize;
  }

  /// A segment's total, times the weight of its largest value within the row. A row's sum is at most 2^62.
  template <class Real>
  [[nodiscard]] WARPDICE_FUNCTION uint64_t segment_weight(Summary summary, Real largest_in_row) const {
    const Weigher<detail::ScalarFormulas<Real>> weigher{is_logits};
    const uint64_t weight = nearest_integer(weigher.weight(static_cast<Real>(summary.largest), largest_in_row));
    return weigher.can_draw(largest_in_row) ? detail::high_product(summary.total << 2, weight << 11) >> segment_bits
                                            : 0;
  }

  /// From the segments' sums.
  [[nodiscard]] WARPDICE_FUNCTION uint64_t searched_segment(uint64_t row, DrawWords words) const {
    return segments == 1 ? 0 : inverted(segment_sums + row * segments, segments, words.for_segment);
  }

  /// From both kinds of sums.
  [[nodiscard]] WARPDICE_FUNCTION uint64_t searched_category(uint64_t row, DrawWords words) const {
    const uint64_t segment = searched_segment(row, words);
    if (segment == kNoCategory) {
      return kNoCategory;
    }
    // Only a lone segment can have no category to give, and then `first` is 0.
    const uint64_t first = segment * kSegmentSize;
    return first + inverted(category_sums + row * categories + first, size_of_segment(segment), words.for_category);
  }

  /// The words of scratch memory that place_scratch() needs.
  [[nodiscard]] uint64_t scratch_words() const {
    return rows * ((segments > 1 ? 3 * segments : 0) + (keeps_sums ? categories : 0));
  }

  void place_scratch(uint64_t* words) {
    const uint64_t all_segments = segments > 1 ? rows * segments : 0;
    summaries = segments > 1 ? reinterpret_cast<Summary*>(words) : nullptr;
    segment_sums = segments > 1 ? words + 2 * all_segments : nullptr;
    category_sums = keeps_sums ? words + 3 * all_segments : nullptr;
  }
};

// The back ends get a job that has been checked, with at least one draw. They set its grid and its scratch memory.
namespace cpu {
void run(const Device& device, CategoricalJob job, const runtime::Axes& rows, const runtime::Axes& draws);
}
namespace cuda {
void run(const Device& device, CategoricalJob job, const runtime::Axes& rows, const runtime::Axes& draws);
}

}  // namespace warpdice::tensors
