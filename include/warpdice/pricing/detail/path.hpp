// A path of the assets' prices, date by date, for one GPU thread or for SIMD lanes.
#pragma once

#include "warpdice/pricing/detail/bridge.hpp"
#include "warpdice/pricing/detail/processes.hpp"

namespace warpdice::detail::paths {

/// What a payoff can ask of any path.
template <class Scalar>
class Calendar {
 public:
  [[nodiscard]] WARPDICE_FUNCTION uint32_t assets() const { return tables_.assets; }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t dates() const { return tables_.dates; }
  [[nodiscard]] WARPDICE_FUNCTION uint32_t date() const { return date_; }
  [[nodiscard]] WARPDICE_FUNCTION Scalar time() const { return tables_.times[date_]; }
  [[nodiscard]] WARPDICE_FUNCTION Scalar discount() const { return tables_.discounts[date_]; }

 protected:
  WARPDICE_FUNCTION explicit Calendar(const Tables<Scalar>& tables) : tables_(tables) {}

  [[nodiscard]] WARPDICE_FUNCTION const Tables<Scalar>& tables() const { return tables_; }

  WARPDICE_FUNCTION bool advance() {
    const bool has_more = date_ < tables_.dates;
    date_ += has_more ? 1 : 0;
    return has_more;
  }

  WARPDICE_FUNCTION void retreat() { --date_; }

 private:
  const Tables<Scalar>& tables_;
  uint32_t date_ = 0;
};

/// What a kernel knows of its paths when it is compiled. With 0 assets, it takes any number.
template <Process Kind, uint32_t Assets = 0>
struct KnownProcess {
  static constexpr bool kIsPlain = Kind == Process::plain;
  static constexpr uint32_t kAssets = Assets, kFactors = Kind == Process::heston ? 2 * Assets : Assets;

  static WARPDICE_FUNCTION Process process_of(const ProcessTables& /*tables*/) { return Kind; }
};

struct AnyProcess {
  static constexpr bool kIsPlain = false;
  static constexpr uint32_t kAssets = 0, kFactors = 0;

  static WARPDICE_FUNCTION Process process_of(const ProcessTables& tables) { return tables.kind; }
};

/// A stack of what the steps overwrite and use, so that the adjoint can undo them. Without memory, it keeps nothing.
template <class Real, uint32_t Stride>
struct Tape {
  Real* top = nullptr;

  WARPDICE_FUNCTION void push(Real value) {
    if (top != nullptr) {
      *top = value;
      top += Stride;
    }
  }

  WARPDICE_FUNCTION Real pop() {
    top -= Stride;
    return *top;
  }
};

/// Once the points are cancelled, the dates go by without any work. Points::kMayBeWeighted is false where importance
/// sampling is left out.
template <class Lanes, class Points, uint32_t Stride, class Shape = KnownProcess<Process::plain>>
class Path : public Calendar<typename Lanes::Scalar> {
 public:
  using LaneTypes = Lanes;
  using Maths = Formulas<Lanes>;
  using Scalar = typename Lanes::Scalar;
  using Real = typename Lanes::Real;
  using State = Strided<Real, Stride>;
  using ForAssets = Temporaries<Real, Shape::kAssets, Stride>;
  using Calendar<Scalar>::tables;

  WARPDICE_FUNCTION Path(const Tables<Scalar>& given, Points& points, Real* state, uint32_t tilt)
      : Calendar<Scalar>(given), state_{state}, bridge_(given, points, state_), tilt_(tilt) {
    WARPDICE_ASSET_LOOP
    for (uint32_t place = 0; place < layout().of(kStepVariance, 0); ++place) {
      state_[place] = Maths::real(0);
    }
    WARPDICE_KEEP_LOOP
    for (uint32_t asset = 0; process() != Process::plain && given.process.has_step_variances && asset < assets();
         ++asset) {
      observed(kStepVariance, asset) = Maths::real(0);
    }
    if (process() == Process::heston) {
      WARPDICE_ASSET_LOOP
      for (uint32_t asset = 0; asset < assets(); ++asset) {
        observed(kVariance, asset) = Maths::real(given.process.first_variances[asset]);
      }
    }
    if (is_weighted()) {
      const MixtureTables& mixture = given.mixture;
      WARPDICE_KEEP_LOOP
      for (uint32_t k = 0; k < mixture.tilts; ++k) {
        state_[mixture.first_place + k] = Maths::real(mixture.offsets[tilt * mixture.tilts + k]);
      }
    }
  }

  [[nodiscard]] WARPDICE_FUNCTION uint32_t assets() const {
    return Shape::kAssets > 0 ? Shape::kAssets : tables().assets;
  }
  [[nodiscard]] WARPDICE_FUNCTION Process process() const { return Shape::process_of(tables().process); }
  [[nodiscard]] WARPDICE_FUNCTION State state() const { return state_; }
  [[nodiscard]] WARPDICE_FUNCTION Tape<Real, Stride>& tape() { return tape_; }
  [[nodiscard]] WARPDICE_FUNCTION bool is_cancelled() const { return on_any_path(bridge_.is_cancelled()); }

  /// Whether the condition holds on any of the paths that run in step with this one.
  template <class Mask>
  static WARPDICE_FUNCTION bool on_any_path(Mask condition) {
#if defined(__CUDA_ARCH__)
    return __any_sync(0xffffffffU, condition) != 0;
#else
    return in_any_lane(condition);
#endif
  }

  WARPDICE_FUNCTION bool next() {
    if (!this->advance()) {
      return false;
    }
    const bool is_plain = process() == Process::plain;
    const uint32_t end = is_plain ? this->date() : tables().process.step_ends[this->date()];
    WARPDICE_KEEP_LOOP
    for (uint32_t step = is_plain ? end - 1 : tables().process.step_ends[this->date() - 1]; step != end; ++step) {
      const StepEnd now = tables().schedule[step];
      if (!bridge_.reach(now, layout())) {
        break;
      }
      if (is_plain) {
        take_plain_step(step, now.slot);
      } else if constexpr (!Shape::kIsPlain) {
        take_step(step, now.slot);
      }
      update_densities(step, now.slot);
      slot_before_ = now.slot;
    }
    return true;
  }

  /// Goes back to the date before. The caller restores the observables.
  using Calendar<Scalar>::retreat;

  [[nodiscard]] WARPDICE_FUNCTION bool is_weighted() const {
    return Points::kMayBeWeighted && tables().mixture.tilts > 1;
  }

  /// What a payment on this path adds to the estimate. A weighted path must have reached its last date.
  [[nodiscard]] WARPDICE_FUNCTION Real weighted(Real paid) const {
    if (!is_weighted()) {
      return paid;
    }
    const MixtureTables& mixture = tables().mixture;
    Real density = Maths::real(0);
    WARPDICE_KEEP_LOOP
    for (uint32_t k = 0; k < mixture.tilts; ++k) {
      density = add(density, Maths::exp_any(state_[mixture.first_place + k]));
    }
    return div(paid, density);
  }

  [[nodiscard]] WARPDICE_FUNCTION Real& observed(Observable kind, uint32_t asset) const {
    return state_[layout().of(kind, asset)];
  }

  [[nodiscard]] WARPDICE_FUNCTION Real log_return(uint32_t asset) const { return observed(kLogReturn, asset); }

  [[nodiscard]] WARPDICE_FUNCTION Real spot(uint32_t asset) const {
    return mul(Maths::exp_any(log_return(asset)), Real(tables().spots[asset]));
  }

 private:
  [[nodiscard]] WARPDICE_FUNCTION StateLayout layout() const { return {process(), assets()}; }

  [[nodiscard]] WARPDICE_FUNCTION Real moved(uint32_t slot, uint32_t factor) const {
    return sub(state_[slot + factor], state_[slot_before_ + factor]);
  }

  WARPDICE_FUNCTION void take_plain_step(uint32_t step, uint32_t slot) {
    const Step<Scalar>* const steps = tables().steps + (tilt_ * tables().dates + step) * assets();
    if (tables().are_steps_from_today) {
      WARPDICE_ASSET_LOOP
      for (uint32_t asset = 0; asset < assets(); ++asset) {
        const Step<Scalar> own = steps[asset];
        observed(kLogReturn, asset) = fma(state_[slot + asset], Real(own.volatility), Real(own.drift));
      }
      return;
    }
    WARPDICE_ASSET_LOOP
    for (uint32_t asset = 0; asset < assets(); ++asset) {
      const Step<Scalar> own = steps[asset];
      Real& total = observed(kLogReturn, asset);
      total = add(total, fma(moved(slot, asset), Real(own.volatility), Real(own.drift)));
    }
  }

  WARPDICE_FUNCTION void take_step(uint32_t step, uint32_t slot) {
    const ProcessTables& process = tables().process;
    WARPDICE_ASSET_LOOP
    for (uint32_t asset = 0; asset < assets(); ++asset) {
      const uint32_t cell = step * assets() + asset;
      Real motion = moved(slot, asset);
      if (is_weighted()) {
        motion = add(motion, Real(tables().mixture.shifts[tilt_ * tables().dates * assets() + cell]));
      }
      Real& total = observed(kLogReturn, asset);
      tape_.push(total);
      tape_.push(motion);
      Real variance = motion;
      const Real change = diffuse(step, slot, asset, motion, variance);
      total = add(total, add(change, Real(tables().steps[cell].drift)));
      if (process.has_step_variances) {
        tape_.push(observed(kStepVariance, asset));
        observed(kStepVariance, asset) = variance;
      }
    }
    WARPDICE_KEEP_LOOP
    for (uint32_t k = process.dividend_ends[step]; k < process.dividend_ends[step + 1]; ++k) {
      Real& total = observed(kLogReturn, process.dividends[k].asset);
      tape_.push(total);
      total = add(total, Maths::log_positive(Drop<Lanes>(process.dividends[k], total).share_left));
    }
  }

  /// Returns the change of the logarithm of a price besides the step's drift, and sets the variance of that change.
  WARPDICE_FUNCTION Real diffuse(uint32_t step, uint32_t slot, uint32_t asset, Real motion, Real& step_variance) {
    const ProcessTables& of_process = tables().process;
    const uint32_t cell = step * assets() + asset;
    if (process() == Process::heston) {
      Real& variance = observed(kVariance, asset);
      const Real other = moved(slot, assets() + asset);
      tape_.push(variance);
      tape_.push(other);
      const QuadraticExponential<Lanes> scheme(of_process.heston[cell], variance, motion, other);
      variance = scheme.next;
      step_variance = scheme.integral;
      return scheme.change;
    }
    const bool is_local = process() == Process::local;
    const Real volatility = is_local ? SurfacePoint<Lanes>(of_process, asset, cell, log_return(asset)).volatility
                                     : Real(tables().steps[cell].volatility);
    step_variance = mul(mul(volatility, volatility), Real(of_process.lengths[step]));
    // A constant volatility has its part of the drift in the table.
    return is_local ? fma(volatility, motion, mul(step_variance, Real(-0.5))) : mul(volatility, motion);
  }

  WARPDICE_FUNCTION void update_densities(uint32_t step, uint32_t slot) {
    if (is_weighted()) {
      const MixtureTables& mixture = tables().mixture;
      WARPDICE_KEEP_LOOP
      for (uint32_t k = mixture.term_ends[step]; k < mixture.term_ends[step + 1]; ++k) {
        const TiltTerm term = mixture.terms[k];
        Real& log_density = state_[mixture.first_place + term.tilt];
        log_density = fma(state_[slot + term.asset], Maths::real(term.coefficient), log_density);
      }
    }
  }

  State state_;
  Bridge<Lanes, Points, Stride, Shape::kFactors> bridge_;
  Tape<Real, Stride> tape_;
  uint32_t tilt_;
  uint32_t slot_before_ = 0;
};

/// A user's payoff leaves a fault where it misuses its path. 0 is none, and any other but this is an asset out of
/// range.
inline constexpr uint32_t kStaleCopy = 1U << 31;

/// A user's payoff sees doubles in either precision, so that it can mix them with its own.
template <class Scalar>
class CalendarInF64 : public Calendar<Scalar> {
 public:
  using Real = double;

  [[nodiscard]] WARPDICE_FUNCTION double time() const { return Calendar<Scalar>::time(); }
  [[nodiscard]] WARPDICE_FUNCTION double discount() const { return Calendar<Scalar>::discount(); }

 protected:
  WARPDICE_FUNCTION explicit CalendarInF64(const Tables<Scalar>& tables) : Calendar<Scalar>(tables) {}
};

/// One lane of paths that were walked before. It is what a user's payoff gets on the CPU.
template <class Scalar>
class StoredPath : public CalendarInF64<Scalar> {
 public:
  WARPDICE_FUNCTION StoredPath(const Tables<Scalar>& tables, const Scalar* spots, uint32_t lanes, uint32_t& fault)
      : CalendarInF64<Scalar>(tables), spots_(spots), lanes_(lanes), fault_(&fault) {}

  WARPDICE_FUNCTION bool next() { return this->advance(); }

  [[nodiscard]] WARPDICE_FUNCTION double spot(uint32_t asset) const {
    if (asset >= this->assets()) {
      *fault_ = asset;
      asset = 0;
    }
    return spots_[(this->date() * this->assets() + asset) * lanes_];
  }

 private:
  const Scalar* spots_;
  uint32_t lanes_;
  uint32_t* fault_;
};

}  // namespace warpdice::detail::paths
