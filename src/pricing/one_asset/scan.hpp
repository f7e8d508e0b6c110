// Brennan and Schwartz's (1977) solution of a tridiagonal system with an obstacle, as scans over 32 lanes.
//
// Each lane sums up its run of rows, a scan tells it what comes in from the other lanes, and it then runs Thomas's
// algorithm on its rows. A warp and SIMD registers of any width do the same operations, and so give the same bits.
#pragma once

#include "pricing/one_asset/sweep.hpp"
#include "tridiagonal/formulas.hpp"

namespace warpdice::tridiagonal {

/// The solver's arithmetic, without fused operations, which not every processor has.
template <class Lanes>
struct Unfused {
  using Scalar = double;
  using Real = typename Lanes::Real;
  enum { kPartRows = 2 };

  WARPDICE_FORMULA Real fused(Real a, Real b, Real c) { return a * b + c; }
  WARPDICE_FORMULA Real quick_reciprocal(Real x) { return 1 / x; }
  WARPDICE_FORMULA Real larger(Real a, Real b) { return a > b ? a : b; }
  WARPDICE_FORMULA Real magnitude(Real x) { return larger(x, -x); }
  /// The systems are dominant, so nothing reads the bounds on their errors.
  WARPDICE_FORMULA Real unless_over(Real value, Real /*size*/, Real /*limit*/) { return value; }
  /// No coupling is negative.
  WARPDICE_FORMULA Real unless_negligible(Real ratio) { return ratio < kNegligible<Scalar> ? Real{} : ratio; }

  WARPDICE_TRIDIAGONAL_NAMES
#include "tridiagonal/portable/plain.inc"
};

}  // namespace warpdice::tridiagonal

namespace warpdice::pricing::one_asset {

struct OneLane {
  using Real = double;
};

/// Thomas's algorithm on plain numbers.
using Thomas = tridiagonal::Unfused<OneLane>;

/// Lanes has a type Real of one or more lanes, load() and store() for it, and each(work), which calls work(lane) for
/// the first lane of each Real and then waits for all.
template <class Lanes>
class Scan {
 public:
  WARPDICE_FUNCTION explicit Scan(const Sweep& sweep)
      : sweep_(sweep),
        behind_(sweep.direction > 0 ? sweep.lower : sweep.upper),
        ahead_(sweep.direction > 0 ? sweep.upper : sweep.lower),
        stride_(sweep.direction * static_cast<int>(kLanes)),
        first_(sweep.direction > 0 ? 0 : static_cast<int>((sweep.rows - 1) * kLanes)),
        span_(stride_ * static_cast<int>(sweep.rows)) {}

  WARPDICE_FUNCTION void factor() const {
    Lanes::each([&](int lane) {
      typename Formulas::Link link;
      auto run = Formulas::run_of_row(row_at(first_ + lane));
      for (int step = stride_; step != span_; step += stride_) {
        run = Formulas::extended(run, row_at(first_ + lane + step), &link);
      }
      put(0, lane, numbers_of(run));
    });
    scan<5>(sweep_.direction, [](const Numbers<5>& before, const Numbers<5>& own) {
      typename Formulas::Link link;
      return numbers_of(Formulas::joined(run_of(before), run_of(own), &link));
    });
    Lanes::each([&](int lane) {
      const auto before = run_of(get<5>(1, lane - sweep_.direction));
      auto carried = Formulas::before_first_row();
      carried.row.upper = before.last.upper / before.last.diag;
      for (int place = first_ + lane; place != first_ + lane + span_; place += stride_) {
        Lanes::store(sweep_.reciprocals + place, Formulas::factor_row(&carried, row_at(place)));
      }
    });
  }

  WARPDICE_FUNCTION void solve(const Complementarity task) const {
    // Elimination maps what comes in to at[0] + at[1] * that.
    Lanes::each([&](int lane) {
      Numbers<2> map{{Real{}, Formulas::real(1)}};
      for (int place = first_ + lane; place != first_ + lane + span_; place += stride_) {
        const Real lower = -sweep_.dt * Lanes::load(behind_ + place);
        const Real reciprocal = Lanes::load(sweep_.reciprocals + place);
        map.at[0] = Formulas::eliminated_rhs(map.at[0], lower, Lanes::load(task.rhs + place), reciprocal);
        map.at[1] = Formulas::unless_negligible(map.at[1] * (-lower * reciprocal));
      }
      put(0, lane, map);
    });
    scan<2>(sweep_.direction, [](const Numbers<2>& before, const Numbers<2>& own) {
      return Numbers<2>{{own.at[0] + own.at[1] * before.at[0], Formulas::unless_negligible(own.at[1] * before.at[1])}};
    });
    // Substitution maps it to the larger of at[0] + at[1] * that and at[2].
    Lanes::each([&](int lane) {
      Real rhs = get<1>(1, lane - sweep_.direction).at[0];
      Numbers<3> map{{Real{}, Formulas::real(1), Formulas::real(-kHuge)}};
      for (int place = first_ + lane; place != first_ + lane + span_; place += stride_) {
        const Real reciprocal = Lanes::load(sweep_.reciprocals + place);
        rhs = Formulas::eliminated_rhs(rhs, -sweep_.dt * Lanes::load(behind_ + place), Lanes::load(task.rhs + place),
                                       reciprocal);
        Lanes::store(sweep_.work + place, rhs);
        map = composed({{rhs, sweep_.dt * Lanes::load(ahead_ + place) * reciprocal, obstacle_at(task, place)}}, map);
      }
      put(0, lane, map);
    });
    scan<3>(-sweep_.direction, [](const Numbers<3>& before, const Numbers<3>& own) { return composed(before, own); });
    Lanes::each([&](int lane) {
      const Numbers<3> beyond = get<3>(1, lane + sweep_.direction);
      Real x = Formulas::larger(beyond.at[0], beyond.at[2]);
      for (int place = first_ + lane + span_; place != first_ + lane;) {
        place -= stride_;
        const Real upper = -sweep_.dt * Lanes::load(ahead_ + place) * Lanes::load(sweep_.reciprocals + place);
        x = Formulas::larger(Formulas::substituted({upper, Lanes::load(sweep_.work + place)}, x),
                             obstacle_at(task, place));
        Lanes::store(task.solution + place,
                     task.is_second ? Formulas::larger(x, Lanes::load(task.solution + place)) : x);
      }
    });
  }

 private:
  using Formulas = tridiagonal::Unfused<Lanes>;
  using Real = typename Lanes::Real;

  static constexpr double kHuge = 1e300;

  template <int Count>
  struct Numbers {
    Real at[Count];
  };

  /// The diagonal is kept less 1, so that the zeros around the lanes are runs that touch nothing.
  static WARPDICE_FUNCTION Numbers<5> numbers_of(const typename Formulas::Run& run) {
    return {{run.first.left, run.first.right, run.last.lower, run.last.diag - 1, run.last.upper}};
  }

  static WARPDICE_FUNCTION typename Formulas::Run run_of(const Numbers<5>& numbers) {
    const Real* const at = numbers.at;
    return {{Real{}, at[0], at[1]}, {at[2], at[3] + 1, at[4], Real{}}, Real{}, Real{}};
  }

  static WARPDICE_FUNCTION Numbers<3> composed(const Numbers<3>& inner, const Numbers<3>& outer) {
    return {{outer.at[0] + outer.at[1] * inner.at[0], Formulas::unless_negligible(outer.at[1] * inner.at[1]),
             Formulas::larger(outer.at[2], outer.at[0] + outer.at[1] * inner.at[2])}};
  }

  [[nodiscard]] WARPDICE_FUNCTION typename Formulas::Row row_at(int place) const {
    return {-sweep_.dt * Lanes::load(behind_ + place), 1 + sweep_.dt * Lanes::load(sweep_.outflow + place),
            -sweep_.dt * Lanes::load(ahead_ + place), Real{}};
  }

  [[nodiscard]] WARPDICE_FUNCTION Real obstacle_at(const Complementarity& task, int place) const {
    return task.obstacle.slope * Lanes::load(sweep_.z + place) + task.obstacle.offset;
  }

  [[nodiscard]] WARPDICE_FUNCTION double* slot(int buffer, int number, int lane) const {
    return sweep_.exchange + ((5 * buffer + number) * static_cast<int>(kExchangePitch) + int{kLanes / 2} + lane);
  }

  template <int Count>
  WARPDICE_FUNCTION void put(int buffer, int lane, const Numbers<Count>& numbers) const {
    WARPDICE_UNROLL
    for (int k = 0; k < Count; ++k) {
      Lanes::store(slot(buffer, k, lane), numbers.at[k]);
    }
  }

  template <int Count>
  [[nodiscard]] WARPDICE_FUNCTION Numbers<Count> get(int buffer, int lane) const {
    Numbers<Count> numbers;
    WARPDICE_UNROLL
    for (int k = 0; k < Count; ++k) {
      numbers.at[k] = Lanes::load(slot(buffer, k, lane));
    }
    return numbers;
  }

  /// Kogge and Stone's inclusive scan, from buffer 0 to buffer 1.
  template <int Count, class Join>
  WARPDICE_FUNCTION void scan(int direction, const Join& join) const {
    static_assert(kLaneBits % 2 == 1);
    for (int round = 0; round < int{kLaneBits}; ++round) {
      const int from = round % 2;
      Lanes::each([&](int lane) {
        put(1 - from, lane, join(get<Count>(from, lane - direction * (1 << round)), get<Count>(from, lane)));
      });
    }
  }

  Sweep sweep_;
  const double *behind_, *ahead_;
  int stride_, first_, span_;
};

}  // namespace warpdice::pricing::one_asset
