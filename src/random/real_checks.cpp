// The distributions of real numbers: which sampler each is, and the rules of its parameters.
#include "random/checks.hpp"
#include "random/parameters.hpp"
#include "runtime/fail.hpp"

namespace warpdice::random {
namespace {

using detail::DrawKind;

constexpr Role kLoc{"loc", Rule::finite};
constexpr Role kScale{"scale", Rule::scale};
constexpr Role kRate{"rate", Rule::rate};

constexpr Form kUniform{"uniform",
                        DrawKind::uniform,
                        {{{"low", Rule::finite}, {"high", Rule::finite}}},
                        "high - low must be finite and at least {1} in {0}"};
constexpr Form kNormal{"normal", DrawKind::normal, {kLoc, kScale}};
constexpr Form kExponential[]{{"exponential", DrawKind::exponential, {Role{}, kScale}},
                              {"exponential", DrawKind::exponential, {Role{}, kRate}}};
constexpr Form kGamma[]{{"gamma", DrawKind::gamma, {Role{"shape", Rule::positive}, kScale}},
                        {"gamma", DrawKind::gamma, {Role{"shape", Rule::positive}, kRate}}};
constexpr Form kLogGamma[]{{"log_gamma", DrawKind::log_gamma, {Role{"shape", Rule::scale}, kScale}},
                           {"log_gamma", DrawKind::log_gamma, {Role{"shape", Rule::scale}, kRate}}};
constexpr Form kChisquare{"chisquare", DrawKind::gamma, {Role{"df", Rule::halved_degrees}}};
constexpr Form kBeta{"beta", DrawKind::beta, {{{"a", Rule::beta_shape}, {"b", Rule::beta_shape}}}};
constexpr Form kCauchy{"cauchy", DrawKind::cauchy, {kLoc, kScale}};
constexpr Form kLaplace{"laplace", DrawKind::laplace, {kLoc, kScale}};
constexpr Form kLognormal{"lognormal", DrawKind::lognormal, {{{"mean", Rule::finite}, {"sigma", Rule::scale}}}};
constexpr Form kStandardT{"standard_t", DrawKind::standard_t, {Role{"df", Rule::t_degrees}}};
constexpr Form kTruncatedNormal{
    "truncated_normal",
    DrawKind::truncated_normal,
    {kLoc, kScale, {"low", Rule::end}, {"high", Rule::end}},
    "in {0}, the interval must be at least 1e-18 scales wide, within 1e18 scales of loc, and clear of overflow"};
constexpr Form kWeibull{"weibull", DrawKind::weibull, {Role{"a", Rule::scale}, kScale}};
constexpr Form kDirichlet{
    "dirichlet", DrawKind::dirichlet, {Role{"alpha", Rule::concentration}}, "a row of alpha must not be all zeros"};

template <class Real>
class Checker {
 public:
  explicit Checker(Span<Real> out) : out_(out) {}

  Checked operator()(const Uniform& d) const { return sampler(kUniform, {d.low, d.high}); }

  Checked operator()(const Normal& d) const { return sampler(kNormal, {d.loc, d.scale}); }

  Checked operator()(const Exponential& d) const { return by_scale_or_rate(kExponential, 0, d); }

  Checked operator()(const Gamma& d) const { return by_scale_or_rate(kGamma, d.shape, d); }

  Checked operator()(const LogGamma& d) const { return by_scale_or_rate(kLogGamma, d.shape, d); }

  Checked operator()(const ChiSquare& d) const { return sampler(kChisquare, {d.df, 2}); }

  Checked operator()(const Beta& d) const { return sampler(kBeta, {d.a, d.b}); }

  Checked operator()(const Cauchy& d) const { return sampler(kCauchy, {d.loc, d.scale}); }

  Checked operator()(const Laplace& d) const { return sampler(kLaplace, {d.loc, d.scale}); }

  Checked operator()(const LogNormal& d) const { return sampler(kLognormal, {d.mean, d.sigma}); }

  Checked operator()(const StandardT& d) const { return sampler(kStandardT, {d.df}); }

  Checked operator()(const TruncatedNormal& d) const {
    return sampler(kTruncatedNormal, {d.loc, d.scale, d.low, d.high});
  }

  Checked operator()(const Weibull& d) const { return sampler(kWeibull, {d.a, d.scale}); }

  Checked operator()(const Dirichlet& d) const {
    const Array out(out_);
    const auto alpha = array_of(kDirichlet.operation, "alpha", d.alpha);
    if (!alpha) {
      fail("dirichlet: alpha must be an array, got the number {}", number_of(d.alpha));
    }
    check_same_type(kDirichlet.operation, "alpha", *alpha, out);
    check_apart(kDirichlet.operation, "alpha", *alpha, out);
    const std::size_t dims = d.dims == 0 ? alpha->size : d.dims;
    const std::uint64_t rows = rows_of(kDirichlet.operation, out, dims);
    if (alpha->size != dims && alpha->size != out.size) {
      fail("dirichlet: alpha must have one row of {} elements, or the output's {}, got {}", dims, out.size,
           alpha->size);
    }
    const DirichletRequest<Real> request{.draws = {.out = out_.data(), .count = rows},
                                         .alpha = static_cast<const Real*>(alpha->data),
                                         .dims = dims,
                                         .alpha_stride = alpha->size == dims ? 0 : dims,
                                         .fault = fault_for_array<Real>(kDirichlet)};
    // One row on the host is as good as a number, so it is refused before anything changes.
    if (request.alpha_stride == 0 && out.device.backend() == Backend::cpu &&
        !kernel::Dirichlet<Real>(request.alpha, dims).valid()) {
      request.fault.raise(fault_at(request, 0));
    }
    return {kDirichlet.operation, request};
  }

  Checked operator()(const MultivariateNormal& d) const {
    constexpr std::string_view kOperation = "multivariate_normal";
    check_device(kOperation, "the distribution", d.device(), Array(out_));
    return {kOperation, NormalVectorRequest<Real>{
                            {.out = out_.data(), .count = rows_of(kOperation, Array(out_), d.dims())}, d.view<Real>()}};
  }

 private:
  Checked sampler(const Form& form, const std::array<Parameter, kMostOperands>& parameters) const {
    return {form.operation, SamplerRequest<Real>{{.out = out_.data(), .count = out_.size()},
                                                 form.kind,
                                                 checked_operands<Real>(form, parameters, Array(out_))}};
  }

  template <class Distribution>
  Checked by_scale_or_rate(const Form (&forms)[2], const Parameter& first, const Distribution& d) const {
    const auto is_given = [](const Parameter& parameter) {
      return !std::holds_alternative<std::monostate>(parameter.value());
    };
    if (is_given(d.rate) && is_given(d.scale)) {
      fail("{}: give either scale or rate, got both", forms[0].operation);
    }
    return is_given(d.rate) ? sampler(forms[1], {first, d.rate})
                            : sampler(forms[0], {first, is_given(d.scale) ? d.scale : 1});
  }

  Span<Real> out_;
};

}  // namespace

template <class Real>
Checked checked(Span<Real> out, const RealDistribution& distribution) {
  return std::visit(Checker<Real>(out), distribution);
}

template Checked checked(Span<float>, const RealDistribution&);
template Checked checked(Span<double>, const RealDistribution&);

}  // namespace warpdice::random
