// The scan for a matrix with kReach diagonals on each side: elimination without pivoting, in the order of a tree.
//
// `left` are the kReach unknowns just before a run, `right` the run's own last ones, and `beyond` those after it. A run
// has at least kReach rows. It is reduced to the equations of its last rows, and to equations that give its first
// unknowns from its ends. Two runs join by eliminating the unknowns between them.
//
// The includer chooses the arithmetic, and with it the checks: band_plain.inc or band_compensated.inc.

struct Edge {
  /// For each column of right-hand sides.
  Entry at[kColumns][kReach];
  /// The largest unknown here and in the edges that this one was computed from.
  Real largest;
};

/// The terms of an equation in a run's ends, and its right-hand sides.
struct Equation {
  Entry left[kReach], right[kReach], side[kColumns];
};

struct Run {
  /// Each has the further term of one of the run's first unknowns, with the coefficient 1.
  struct Equation first[kReach];
  /// Row i has further terms in the unknowns beyond, up to the ith.
  struct Equation last[kReach];
  Entry beyond[kReach][kReach];
  /// It is NaN once the system is declined.
  Real probe;
};

/// An equation during a join, with terms in the unknowns between the runs.
struct Wide {
  Entry middle[kReach];
  struct Equation ends;
};

/// The pivots of a join, each divided by its leading entry.
struct Link {
  struct Wide pivot[kReach];
};

/// Each gives an unknown, from the left end and the kReach unknowns after it.
struct PartLinks {
  struct Equation of_row[kPartRows - kReach];
};

WARPDICE_FORMULA struct Equation empty_equation(void) {
  struct Equation equation;
  WARPDICE_UNROLL
  for (uint32_t j = 0; j < kReach; ++j) {
    equation.left[j] = equation.right[j] = entry_of(0);
  }
  WARPDICE_UNROLL
  for (uint32_t c = 0; c < kColumns; ++c) {
    equation.side[c] = entry_of(0);
  }
  return equation;
}

WARPDICE_FORMULA struct Equation less_multiple(struct Equation a, Entry factor, struct Equation b) {
  WARPDICE_UNROLL
  for (uint32_t j = 0; j < kReach; ++j) {
    a.left[j] = less_product(a.left[j], factor, b.left[j]);
    a.right[j] = less_product(a.right[j], factor, b.right[j]);
  }
  WARPDICE_UNROLL
  for (uint32_t c = 0; c < kColumns; ++c) {
    a.side[c] = less_product(a.side[c], factor, b.side[c]);
  }
  return a;
}

/// Divides an equation by its pivot, and adds the sizes of its coefficients to `size`.
WARPDICE_FORMULA struct Equation normalised(struct Equation a, Inverse pivot, Real* size) {
  WARPDICE_UNROLL
  for (uint32_t j = 0; j < kReach; ++j) {
    a.left[j] = faded_entry(divided(a.left[j], pivot));
    a.right[j] = divided(a.right[j], pivot);
    *size = *size + entry_size(a.left[j]) + entry_size(a.right[j]);
  }
  WARPDICE_UNROLL
  for (uint32_t c = 0; c < kColumns; ++c) {
    a.side[c] = divided(a.side[c], pivot);
  }
  return a;
}

/// Solves a normalised equation for its own unknown.
WARPDICE_FORMULA Entry unknown_from(const struct Equation* equation, uint32_t column, const struct Edge* left,
                                    const struct Edge* right) {
  Entry x = equation->side[column];
  WARPDICE_UNROLL
  for (uint32_t j = 0; j < kReach; ++j) {
    x = less_product(x, equation->left[j], left->at[column][j]);
  }
  WARPDICE_UNROLL
  for (int j = kReach - 1; j >= 0; --j) {
    x = less_product(x, equation->right[j], right->at[column][j]);
  }
  return x;
}

WARPDICE_FORMULA struct Run run_of_rows(const struct Incoming* rows) {
  struct Run run;
  run.probe = real(0);
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kReach; ++i) {
    run.first[i] = run.last[i] = empty_equation();
    run.first[i].right[i] = entry_of(-1);
    WARPDICE_UNROLL
    for (uint32_t j = 0; j < kReach; ++j) {
      run.last[i].left[j] = j >= i ? rows[i].at[j >= i ? j - i : 0] : entry_of(0);
      run.last[i].right[j] = rows[i].at[kReach + j - i];
      run.beyond[i][j] = j <= i ? rows[i].at[j <= i ? 2 * kReach + j - i : 0] : entry_of(0);
    }
    WARPDICE_UNROLL
    for (uint32_t c = 0; c < kColumns; ++c) {
      run.last[i].side[c] = rows[i].side[c];
    }
    run.probe = run.probe + rows[i].probe;
  }
  return run;
}

/// Moves the right end on by one unknown, whose coefficient is `next`. Returns that of the unknown that is left behind.
WARPDICE_FORMULA Entry move_on(struct Equation* equation, Entry next) {
  const Entry behind = equation->right[0];
  WARPDICE_UNROLL
  for (uint32_t j = 0; j + 1 < kReach; ++j) {
    equation->right[j] = equation->right[j + 1];
  }
  equation->right[kReach - 1] = next;
  return behind;
}

/// Takes in the next row, and eliminates the first unknown of the right end.
WARPDICE_FORMULA void extend(struct Run* run, struct Incoming row, struct Equation* link) {
  struct Equation own = run->last[0];
  const Entry pivot = move_on(&own, run->beyond[0][0]);
  Real size = real(1);
  own = normalised(own, inverse_of(pivot), &size);

  struct Equation added = empty_equation();
  WARPDICE_UNROLL
  for (uint32_t j = 0; j < kReach; ++j) {
    added.right[j] = row.at[j];
  }
  WARPDICE_UNROLL
  for (uint32_t c = 0; c < kColumns; ++c) {
    added.side[c] = row.side[c];
  }
  Real factors = real(0);
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kReach; ++i) {
    const bool is_new = i + 1 == kReach;
    const uint32_t below = is_new ? i : i + 1;
    struct Equation last = is_new ? added : run->last[below];
    const Entry of_last = move_on(&last, is_new ? row.at[kReach] : run->beyond[below][0]);
    const Entry of_first = faded_entry(move_on(&run->first[i], entry_of(0)));
    run->last[i] = less_multiple(last, of_last, own);
    run->first[i] = less_multiple(run->first[i], of_first, own);
    factors = factors + entry_size(of_last) + entry_size(of_first);
    WARPDICE_UNROLL
    for (uint32_t j = 0; j < kReach; ++j) {
      run->beyond[i][j] = is_new ? row.at[kReach + 1 + j] : j <= i ? run->beyond[below][(j + 1) % kReach] : entry_of(0);
    }
  }
  run->probe = checked_step(run->probe + row.probe, pivot, factors * size);
  *link = own;
}

/// The equation of a run's last row i, with the unknowns beyond replaced from the first equations of the next run.
WARPDICE_FORMULA struct Wide coupled(const struct Run* left, uint32_t i, const struct Run* right) {
  struct Equation next = empty_equation();
  WARPDICE_UNROLL
  for (uint32_t j = 0; j < kReach; ++j) {
    next.left[j] = left->last[i].right[j];
  }
  WARPDICE_UNROLL
  for (uint32_t c = 0; c < kColumns; ++c) {
    next.side[c] = left->last[i].side[c];
  }
  WARPDICE_UNROLL
  for (uint32_t j = 0; j < kReach; ++j) {
    next = j <= i ? less_multiple(next, left->beyond[i][j], right->first[j]) : next;
  }
  struct Wide wide;
  wide.ends = next;
  WARPDICE_UNROLL
  for (uint32_t j = 0; j < kReach; ++j) {
    wide.middle[j] = next.left[j];
    wide.ends.left[j] = left->last[i].left[j];
  }
  return wide;
}

/// Eliminates the middle unknowns from `count` equations, of which the first kReach are the pivots. Returns the probe.
WARPDICE_FORMULA Real eliminate(struct Wide* wide, uint32_t count, Real probe, struct Link* link) {
  WARPDICE_UNROLL
  for (uint32_t column = 0; column < kReach; ++column) {
    const Inverse pivot = inverse_of(wide[column].middle[column]);
    Real size = real(1);
    struct Wide* const own = &link->pivot[column];
    own->ends = normalised(wide[column].ends, pivot, &size);
    WARPDICE_UNROLL
    for (uint32_t j = 0; j < kReach; ++j) {
      own->middle[j] = j > column ? divided(wide[column].middle[j], pivot) : entry_of(0);
      size = j > column ? size + entry_size(own->middle[j]) : size;
    }
    Real factors = real(0);
    WARPDICE_UNROLL_IF_LIGHT
    for (uint32_t k = 1; k < 3 * kReach; ++k) {
      if (k <= column || k >= count) {
        continue;
      }
      const Entry factor = faded_entry(wide[k].middle[column]);
      wide[k].ends = less_multiple(wide[k].ends, factor, own->ends);
      WARPDICE_UNROLL
      for (uint32_t j = 1; j < kReach; ++j) {
        wide[k].middle[j] = j > column ? less_product(wide[k].middle[j], factor, own->middle[j]) : wide[k].middle[j];
      }
      factors = factors + entry_size(factor);
    }
    probe = checked_step(probe, wide[column].middle[column], factors * size);
  }
  return probe;
}

WARPDICE_FORMULA struct Run joined(struct Run left, struct Run right, struct Link* link) {
  struct Wide wide[3 * kReach];
  struct Wide* const first = wide + kReach;
  struct Wide* const last = first + kReach;
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kReach; ++i) {
    wide[i] = coupled(&left, i, &right);
    first[i].ends = left.first[i];
    last[i].ends = right.last[i];
    WARPDICE_UNROLL
    for (uint32_t j = 0; j < kReach; ++j) {
      first[i].middle[j] = left.first[i].right[j];
      last[i].middle[j] = right.last[i].left[j];
      first[i].ends.right[j] = last[i].ends.left[j] = entry_of(0);
    }
  }
  struct Run run = right;
  run.probe = eliminate(wide, 3 * kReach, left.probe + right.probe, link);
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kReach; ++i) {
    run.first[i] = first[i].ends;
    run.last[i] = last[i].ends;
  }
  return run;
}

WARPDICE_FORMULA struct Edge between(struct Link link, struct Edge left, struct Edge right) {
  struct Edge edge;
  edge.largest = larger_size(left.largest, right.largest);
  WARPDICE_UNROLL
  for (int i = kReach - 1; i >= 0; --i) {
    WARPDICE_UNROLL
    for (uint32_t c = 0; c < kColumns; ++c) {
      edge.at[c][i] = unknown_from(&link.pivot[i].ends, c, &left, &right);
      WARPDICE_UNROLL
      for (int j = 1; j < kReach; ++j) {
        if (j > i) {
          edge.at[c][i] = less_product(edge.at[c][i], link.pivot[i].middle[j], edge.at[c][j]);
        }
      }
    }
    edge.largest = with_unknown(edge.largest, edge.at[0][i]);
  }
  return edge;
}

/// Solves a whole system's run as a ring; an open one has zeros where the ring closes. Returns the status.
WARPDICE_FORMULA uint32_t closed(struct Run run, struct Edge* edge) {
  struct Wide wide[kReach];
  struct Edge none;
  none.largest = 0;
  WARPDICE_UNROLL
  for (uint32_t i = 0; i < kReach; ++i) {
    wide[i] = coupled(&run, i, &run);
    WARPDICE_UNROLL
    for (uint32_t j = 0; j < kReach; ++j) {
      const Entry ends = less_product(wide[i].ends.left[j], entry_of(-1), wide[i].ends.right[j]);
      wide[i].middle[j] = less_product(wide[i].middle[j], entry_of(-1), ends);
      wide[i].ends.left[j] = wide[i].ends.right[j] = entry_of(0);
    }
    WARPDICE_UNROLL
    for (uint32_t c = 0; c < kColumns; ++c) {
      none.at[c][i] = entry_of(0);
    }
  }
  struct Link link;
  const Real probe = eliminate(wide, kReach, run.probe, &link);
  *edge = between(link, none, none);
  return probed_value(probe, unknown_of(edge->at[0][0])) == 0 ? kSolved : kUntrusted;
}

/// Gives the last unknown of the right end, and checks it. The end then moves back by one, to the link's unknown if
/// there is one.
WARPDICE_FORMULA Value step_back(const struct Equation* link, bool has_link, const struct Edge* left,
                                 struct Edge* right, struct Checks* checks) {
  Entry last[kColumns];
  WARPDICE_UNROLL
  for (uint32_t c = 0; c < kColumns; ++c) {
    const Entry before = has_link ? unknown_from(link, c, left, right) : right->at[c][0];
    last[c] = right->at[c][kReach - 1];
    WARPDICE_UNROLL
    for (uint32_t j = kReach - 1; j > 0; --j) {
      right->at[c][j] = right->at[c][j - 1];
    }
    right->at[c][0] = before;
  }
  check_unknown(checks, last);
  return unknown_of(last[0]);
}

WARPDICE_FORMULA struct Run run_of_part(const struct Part* part, uint32_t rows, struct PartLinks* links) {
  const Real salt = real(salt_for(part->first));
  struct Incoming first[kReach];
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kReach; ++k) {
    first[k] = incoming(entries_of(part, k), random_side(salt, k));
  }
  struct Run run = run_of_rows(first);
  WARPDICE_UNROLL
  for (uint32_t k = kReach; k < kPartRows; ++k) {
    if (k >= rows) {
      break;
    }
    extend(&run, incoming(entries_of(part, k), random_side(salt, k)), &links->of_row[k - kReach]);
  }
  return run;
}

/// Returns whether the unknowns pass the family's checks.
WARPDICE_FORMULA bool unknowns_of_part(const struct PartLinks* links, uint32_t rows, struct Edge left,
                                       struct Edge right, Side* x) {
  struct Checks checks = checks_from(larger_size(left.largest, right.largest));
  WARPDICE_UNROLL
  for (int k = kPartRows - 1; k >= 0; --k) {
    x[k] = of_real(0);
    if ((uint32_t)k < rows) {
      x[k] = step_back(&links->of_row[k >= kReach ? k - kReach : 0], k >= kReach, &left, &right, &checks);
    }
  }
  return pass(checks);
}
