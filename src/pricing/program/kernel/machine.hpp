// Runs a program along a path. The interpreter and the compiled kernels share each operation, and so its bits.
#pragma once

#include "pricing/program/kernel/instructions.hpp"

namespace warpdice::detail::paths {

/// Minima and maxima are choices, because processors differ in what their instructions make of NaN and of -0.
template <Op Kind, class Maths, class Real>
WARPDICE_FUNCTION Real calculate(Real a, Real b, Real c) {
  const Real zero(0);
  const Real one(1);
  if constexpr (Kind == Op::add) {
    return add(a, b);
  } else if constexpr (Kind == Op::sub) {
    return sub(a, b);
  } else if constexpr (Kind == Op::mul) {
    return mul(a, b);
  } else if constexpr (Kind == Op::div) {
    return div(a, b);
  } else if constexpr (Kind == Op::min) {
    return choose(less(b, a), b, a);
  } else if constexpr (Kind == Op::max) {
    return choose(less(a, b), b, a);
  } else if constexpr (Kind == Op::exp) {
    return Maths::exp_any(a);
  } else if constexpr (Kind == Op::log) {
    return Maths::log_any(a);
  } else if constexpr (Kind == Op::sqrt) {
    return sqrt(a);
  } else if constexpr (Kind == Op::less) {
    return choose(less(a, b), one, zero);
  } else if constexpr (Kind == Op::at_most) {
    return choose(less(b, a), zero, one);
  } else if constexpr (Kind == Op::select) {
    return choose(less(zero, a), b, c);
  } else if constexpr (Kind == Op::blend) {
    return choose(less(zero, a), choose(less(a, one), fma(a, sub(b, c), c), b), c);
  } else if constexpr (Kind == Op::times) {
    return choose(less(magnitude(a), Real(Maths::kSmallestNormal)), zero, mul(a, b));
  } else {
    return choose(both(less(zero, a), less(a, one)), b, zero);
  }
}

/// Stands in for the adjoint where only the payoff is wanted.
struct NoAdjoint {
  template <class Real>
  WARPDICE_FUNCTION void feed(uint32_t /*observable*/, Real /*value*/) {}
  template <class Real>
  WARPDICE_FUNCTION void accumulate(uint32_t /*input*/, Real /*value*/) {}
  template <class Real>
  WARPDICE_FUNCTION void add_discounted(Real /*value*/) {}
};

/// `Code` has the registers, as code[number], and runs a block with code.run<IsAdjoint>(machine, block).
template <class Walker, class Code, class Adjoint>
class Machine {
 public:
  using Real = typename Walker::Real;
  using Maths = typename Walker::Maths;

  /// `index` is that of the path, or of the first of its lanes.
  WARPDICE_FUNCTION Machine(const ProgramTables& program, Walker& path, Adjoint& adjoint, uint32_t index)
      : program_(program), path_(path), adjoint_(adjoint), code_(program, path), index_(index) {}

  /// Returns the path's total. A weighted path goes on to its last date.
  WARPDICE_FUNCTION Real run_forwards() {
    code_.clear_variables();
    code_[kAlive] = Real(1);
    bool has_stopped = false;
    WARPDICE_KEEP_LOOP
    for (;;) {
      const bool is_done = has_stopped || done_ == program_.occurrence_count;
      const Occurrence now = program_.occurrences[is_done ? 0 : done_];
      if (is_done ? path_.is_weighted() && path_.date() < path_.dates() : path_.date() < now.date) {
        path_.next();
      } else if (is_done) {
        return mul(code_[kTotal], Real(program_.quantity));
      } else {
        run<false>(now);
        ++done_;
        has_stopped = now.may_stop && !in_any_lane(less(Real(0), code_[kAlive]));
      }
    }
  }

  /// Undoes the run, from the adjoint `seed` of its total.
  WARPDICE_FUNCTION void run_backwards(Real seed) {
    code_.seed(seed);
    WARPDICE_KEEP_LOOP
    while (done_ > 0 || path_.date() > 0) {
      const Occurrence now = program_.occurrences[done_ > 0 ? done_ - 1 : 0];
      if (done_ == 0 || path_.date() > now.date) {
        adjoint_.undo_date();
      } else {
        run<true>(now);
        --done_;
      }
    }
  }

  template <Op Kind>
  WARPDICE_FUNCTION void execute(uint32_t result, uint32_t a, uint32_t b, uint32_t c) {
    if constexpr (Kind < Op::constant) {
      code_[result] = calculate<Kind, Maths, Real>(code_[a], code_[b], code_[c]);
    } else if constexpr (Kind == Op::constant) {
      code_[result] = Real(program_.constants[a]);
    } else if constexpr (Kind == Op::parameter) {
      code_[result] = Real(parameters_[a]);
    } else if constexpr (Kind == Op::observe) {
      code_[result] = path_.observed(kLogReturn, a);
    } else if constexpr (Kind == Op::load) {
      code_[result] = code_[a];
    } else if constexpr (Kind == Op::assign) {
      code_[a] = code_[b];
    } else if constexpr (Kind == Op::push) {
      path_.tape().push(code_[a]);
    } else if constexpr (Kind == Op::pop) {
      code_[a] = path_.tape().pop();
    } else if constexpr (Kind == Op::store) {
      store(first_column_ + a, code_[b]);
    } else if constexpr (Kind == Op::feed) {
      adjoint_.feed(a, code_[b]);
    } else if constexpr (Kind == Op::accumulate) {
      adjoint_.accumulate(a, code_[b]);
    } else {
      adjoint_.add_discounted(code_[b]);
    }
  }

 private:
  template <bool IsAdjoint>
  WARPDICE_FUNCTION void run(const Occurrence& occurrence) {
    parameters_ = program_.parameters + occurrence.first_parameter;
    first_column_ = occurrence.first_column;
    code_.template run<IsAdjoint>(*this, occurrence.block);
  }

  WARPDICE_FUNCTION void store(uint32_t column, Real values) const {
    double* const first = program_.output + column * program_.column_stride + index_ * program_.path_stride;
    if (program_.path_stride == 1 && uint64_t{index_} + kLanesIn<Real> <= program_.stored_paths) {
      for (uint32_t lane = 0; lane < kLanesIn<Real>; ++lane) {
        first[lane] = lanes_of(values)[lane];
      }
      return;
    }
    for (uint32_t lane = 0; lane < kLanesIn<Real> && uint64_t{index_} + lane < program_.stored_paths; ++lane) {
      first[lane * program_.path_stride] = lanes_of(values)[lane];
    }
  }

  const ProgramTables& program_;
  Walker& path_;
  Adjoint& adjoint_;
  Code code_;
  uint32_t index_;
  /// How many occurrences have run.
  uint32_t done_ = 0;
  const double* parameters_ = nullptr;
  uint32_t first_column_ = 0;
};

/// A program as a payoff. `Code` is instantiated with the type of the path.
template <template <class> class Code>
struct ProgramPayoff {
  ProgramTables program;

  template <class Walker>
  WARPDICE_FUNCTION auto operator()(Walker& path, uint32_t index) const {
    NoAdjoint none;
    return Machine<Walker, Code<Walker>, NoAdjoint>(program, path, none, index).run_forwards();
  }
};

}  // namespace warpdice::detail::paths
