// Long Dirichlet and normal vectors, with a group of work-items for each. Every work-item of the group makes each call,
// and `word` is one of its local memory.

/// `shared` has a value for each work-item, and at least two. Returns whether alpha is valid. If not, the row is NaN.
WARPDICE_INLINE bool draw_long_dirichlet(const WARPDICE_GLOBAL Real* alpha, uint64_t dims, wd_generator at,
                                         WARPDICE_GLOBAL Real* out, WARPDICE_LOCAL Real* shared,
                                         WARPDICE_LOCAL uint32_t* word) {
  bool has_bad = false;
  Real largest = 0;
  for (uint64_t k = item_number(); k < dims; k += group_size()) {
    has_bad = has_bad || !is_concentration(alpha[k]);
    largest = alpha[k] > largest ? alpha[k] : largest;
  }
  const bool any_is_bad = in_any_item(has_bad, word);
  const bool valid = in_any_item(largest > 0, word) && !any_is_bad;
  const bool by_logs = !in_any_item(largest >= 1, word);

  // A work-item reads and writes only its own parts, so the output needs no barrier.
  Real top = absent_part(true);
  for (uint64_t k = item_number(); k < dims; k += group_size()) {
    out[k] = valid ? draw_dirichlet_part(alpha[k], by_logs, k, at) : 0;
    top = out[k] > top ? out[k] : top;
  }
  shared[item_number()] = top;
  group_barrier();
  for (uint32_t item = 0; by_logs && item < group_size(); ++item) {
    top = shared[item] > top ? shared[item] : top;
  }
  group_barrier();

  // The bits depend on the order of the sum, so one work-item adds it up.
  struct PartSum sum = start_sum(0);
  for (uint64_t first = 0; first < dims; first += group_size()) {
    const uint64_t k = first + item_number();
    if (k < dims) {
      out[k] = by_logs ? part_from_log(out[k], top) : out[k];
      shared[item_number()] = out[k];
    }
    group_barrier();
    if (item_number() == 0) {
      const uint32_t count = dims - first < group_size() ? (uint32_t)(dims - first) : group_size();
      sum = first == 0 ? start_sum(shared[0]) : sum;
      for (uint32_t item = first == 0 ? 1 : 0; item < count; ++item) {
        sum = add_part(sum, shared[item]);
      }
    }
    group_barrier();
  }
  if (item_number() == 0) {
    shared[0] = sum.largest;
    shared[1] = sum.others;
  }
  group_barrier();
  sum.largest = shared[0];
  sum.others = shared[1];
  for (uint64_t k = item_number(); k < dims; k += group_size()) {
    out[k] = valid ? share_of(out[k], sum) : not_a_number();
  }
  return valid;
}

WARPDICE_INLINE void draw_long_normal_vector(const WARPDICE_GLOBAL Real* mean, const WARPDICE_GLOBAL Real* factor,
                                             const WARPDICE_GLOBAL uint32_t* order, uint64_t dims, wd_generator at,
                                             WARPDICE_GLOBAL Real* out, WARPDICE_LOCAL uint32_t* word) {
  for (uint64_t k = item_number(); k < dims; k += group_size()) {
    out[k] = draw_normal_part(k, at);
  }
  in_any_item(false, word);
  // From the last rows of the factor to the first. Those that remain read none of the parts that are replaced.
  for (uint64_t done = 0; done < dims; done += group_size()) {
    const bool has_row = done + item_number() < dims;
    const uint64_t row = has_row ? dims - 1 - done - item_number() : 0;
    const Real part = correlated_part(out, 1, row, mean, factor, order);
    in_any_item(false, word);
    if (has_row) {
      out[order[row]] = part;
    }
  }
}
