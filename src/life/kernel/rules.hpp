// From a cell's total to its next state.
//
// Plane 0 has the living cells. The other planes count a decaying cell's age, which is its state less 1.
// A rule's table has bit 2 * total + alive set where a cell that is not decaying lives on or is born.
#pragma once

#include "neighbourhoods.hpp"

namespace warpdice::life {

WARPDICE_FUNCTION constexpr unsigned planes_for(unsigned states) { return 1 + bits_for(states - 2); }

/// A rule that is known at run time: a term for each four totals of which any gives life.
struct RuleTerms {
  struct Term {
    /// All ones where that bit of the total, from bit 2 up, must be zero.
    unsigned flip[3];
    /// Of the products of alive and the total's bits 0 and 1, as all ones or zero: the algebraic normal form.
    unsigned coefficient[8];
  };

  unsigned states;
  unsigned size;
  Term terms[7];

  template <class W, class Total>
  WARPDICE_FUNCTION W lives(const W& alive, const Total& total) const {
    W any = W::all(0);
#if defined(__CUDA_ARCH__)
#pragma unroll 1
#endif
    for (unsigned k = 0; k < size; ++k) {
      const Term& term = terms[k];
      const auto pair = [&](unsigned first) {
        return W::all(term.coefficient[first]) ^ (alive & W::all(term.coefficient[first + 1]));
      };
      W match = pair(0) ^ (total.bit[0] & pair(2)) ^ (total.bit[1] & (pair(4) ^ (total.bit[0] & pair(6))));
      WARPDICE_UNROLL
      for (unsigned bit = 2; bit < Total::kBits; ++bit) {
        match = match & (total.bit[bit] ^ W::all(term.flip[bit - 2]));
      }
      any = any | match;
    }
    return any;
  }
};

/// A rule that is compiled in. W also has look_up<table>(a, b, c), and choose().
template <unsigned long long Table, unsigned States>
struct FixedRule {
  static constexpr unsigned states = States;

  template <class W, class Total>
  WARPDICE_FUNCTION W lives(const W& alive, const Total& total) const {
    constexpr unsigned long long kPossible = (4ULL << (2 * Total::kMax)) - 1;
    return part<Table & kPossible, kPossible, Total::kBits>(alive, total);
  }

  /// Splits the table by the total's top bit, unless its halves agree wherever both can occur.
  template <unsigned long long Part, unsigned long long Possible, unsigned Bits, class W, class Total>
  static WARPDICE_FUNCTION W part(const W& alive, const Total& total) {
    constexpr unsigned kHalf = 1U << Bits;
    constexpr unsigned long long kLow = (1ULL << kHalf) - 1;
    if constexpr (Part == 0 || Part == Possible) {
      return W::all(Part == 0 ? 0 : ~0U);
    } else if constexpr (Bits == 2) {
      return W::template look_up<Part>(total.bit[1], total.bit[0], alive);
    } else if constexpr (((Part ^ (Part >> kHalf)) & (Possible >> kHalf)) == 0) {
      return part<Part & kLow, Possible & kLow, Bits - 1>(alive, total);
    } else {
      return choose(total.bit[Bits - 1], part<(Part >> kHalf), (Possible >> kHalf), Bits - 1>(alive, total),
                    part<Part & kLow, Possible & kLow, Bits - 1>(alive, total));
    }
  }
};

/// Steps the cells of a word. load(plane) gives their planes from 1 up, and store(plane, word) takes all the new ones.
WARPDICE_ANY_CALLER
template <class AnyRule, class W, class Total, class Load, class Store>
WARPDICE_FUNCTION void apply_rule(const AnyRule& rule, const W& alive, const Total& total, const Load& load,
                                  const Store& store) {
  W lives = rule.lives(alive, total);
  if (rule.states == 2) {
    store(0, lives);
    return;
  }
  const unsigned oldest = rule.states - 2;
  W decaying = W::all(0);
  W goes_on = W::all(0);
  for (unsigned bit = 0; oldest >> bit != 0; ++bit) {
    W age = load(1 + bit);
    decaying = decaying | age;
    goes_on = goes_on | (age ^ W::all(0U - ((oldest >> bit) & 1U)));
  }
  store(0, lives & ~decaying);
  W carry = decaying | (alive & ~lives);
  for (unsigned bit = 0; oldest >> bit != 0; ++bit) {
    W age = load(1 + bit);
    store(1 + bit, (age ^ carry) & goes_on);
    carry = carry & age;
  }
}

}  // namespace warpdice::life
