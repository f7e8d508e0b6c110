// Multinomial and multivariate hypergeometric draws, for one lane in f64.
//
// A row's total starts in its first element, and is split down a binary tree. A level is named by a power of two, w.
// Its split j shares the count in element 2 j w between the w categories from there on and the next w.
// The splits of a level are independent draws, so a long row has as much parallel work as many short ones.

/// How far a multinomial's probabilities may be from adding up to 1. Those worked out in f32 are within it.
WARPDICE_CONSTANT Scalar kProbabilityTolerance = 1e-5;

/// The first level, or 0 if there is one category.
WARPDICE_FORMULA uint64_t first_level(uint64_t dims) {
  uint64_t level = 1;
  while (level < dims) {
    level *= 2;
  }
  return level / 2;
}

WARPDICE_FORMULA uint64_t splits_at(uint64_t level, uint64_t dims) { return (dims + level - 1) / (2 * level); }

/// A level's splits are consecutive draws, row after row, under the seed of this part.
WARPDICE_FORMULA uint64_t part_of_splits(uint64_t level, uint64_t row_index) { return (row_index >> 32 << 32) | level; }

WARPDICE_FORMULA uint64_t index_of_split(uint64_t splits, uint64_t row_index, uint64_t split) {
  return (row_index & 0xffffffffU) * splits + split;
}

WARPDICE_FORMULA Real sum_of_weights(const WARPDICE_GLOBAL Real* weights, uint64_t from, uint64_t to) {
  Real sum = real(0);
  for (uint64_t k = from; k < to; ++k) {
    sum = add(sum, flush(weights[k]));
  }
  return sum;
}

/// An urn's weights are the numbers of items of each colour, and the others are probabilities.
WARPDICE_FORMULA bool is_weight(Real weight, bool is_urn) {
  return is_urn ? is_count(weight, kLargestCount) : is_up_to(weight, 1 + kProbabilityTolerance);
}

/// The largest total that can be split among these weights, or -1 if they are not valid.
WARPDICE_FORMULA Real largest_total(const WARPDICE_GLOBAL Real* weights, uint64_t dims, bool is_urn) {
  bool valid = true;
  for (uint64_t k = 0; k < dims; ++k) {
    valid = valid && is_weight(weights[k], is_urn);
  }
  const Real sum = sum_of_weights(weights, 0, dims);
  if (is_urn) {
    return valid && sum <= kLargestCount ? sum : -1;
  }
  return valid && magnitude(sub(sum, real(1))) <= kProbabilityTolerance ? kLargestCount : -1;
}

WARPDICE_FORMULA bool is_total(Real total, Real largest, bool is_i32) {
  return largest >= 0 && is_count(total, is_i32 ? minimum(largest, kLargestNarrowCount) : largest);
}

/// Where a row that is not valid goes wrong: at its first bad weight, or else at `dims`.
WARPDICE_FORMULA uint64_t first_bad_weight(const WARPDICE_GLOBAL Real* weights, uint64_t dims, bool is_urn) {
  uint64_t found = 0;
  while (found < dims && is_weight(weights[found], is_urn)) {
    ++found;
  }
  return found;
}

/// The draw counts the lighter side, whose share keeps its digits however small it is.
struct Split {
  /// For an urn the two sides' items. Otherwise `light` is that side's probability.
  Real light, heavy;
  uint64_t light_place, heavy_place;
};

WARPDICE_FORMULA struct Split split_at(const WARPDICE_GLOBAL Real* weights, uint64_t dims, bool is_urn, uint64_t level,
                                       uint64_t split) {
  const uint64_t first = 2 * split * level;
  const uint64_t middle = first + level;
  const Real left = sum_of_weights(weights, first, middle);
  const Real right = sum_of_weights(weights, middle, middle + level < dims ? middle + level : dims);
  const Real light = minimum(left, right);
  const struct Split result = {is_urn || light == 0 ? light : div(light, add(left, right)), maximum(left, right),
                               right < left ? middle : first, right < left ? first : middle};
  return result;
}

/// For hypergeometric, or else binomial.
WARPDICE_FORMULA Parameters split_parameters(struct Split split, Real count, bool is_urn) {
  const Parameters parameters = {is_urn ? split.light : count, is_urn ? split.heavy : split.light, count, real(0)};
  return parameters;
}
