#include "bench/random/gsl_peers.hpp"

#if defined(WARPDICE_HAS_GSL)

#define HAVE_INLINE
#include <fmt/format.h>
#include <gsl/gsl_linalg.h>
#include <gsl/gsl_qrng.h>
#include <gsl/gsl_randist.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>

namespace warpdice::bench {
namespace {

/// Calls draw(engine, row) for each row of the output.
template <class T, class Draw>
std::vector<Variant> rows(std::span<T> out, std::size_t size, const Draw& draw) {
  std::vector<Variant> variants;
  for (const gsl_rng_type* const type : {gsl_rng_taus2, gsl_rng_gfsr4, gsl_rng_mt19937}) {
    const std::shared_ptr<gsl_rng> engine(gsl_rng_alloc(type), gsl_rng_free);
    variants.push_back({fmt::format("({})", type->name), [=] {
                          for (std::size_t first = 0; first < out.size(); first += size) {
                            draw(engine.get(), &out[first]);
                          }
                        }});
  }
  return variants;
}

template <class T, class Function, class... Arguments>
std::vector<Variant> each(std::span<T> out, Function function, Arguments... arguments) {
  return rows(out, 1, [=](gsl_rng* engine, T* value) { *value = static_cast<T>(function(engine, arguments...)); });
}

std::vector<Variant> normal_vectors(std::span<double> out, std::vector<double> parameters) {
  const auto dims = static_cast<std::size_t>(std::sqrt(parameters.size()));
  gsl_matrix_view cov = gsl_matrix_view_array(&parameters[dims], dims, dims);
  gsl_linalg_cholesky_decomp1(&cov.matrix);
  return rows(out, dims, [=](gsl_rng* engine, double* row) {
    const auto mean = gsl_vector_const_view_array(parameters.data(), dims);
    const auto factor = gsl_matrix_const_view_array(&parameters[dims], dims, dims);
    gsl_vector_view result = gsl_vector_view_array(row, dims);
    gsl_ran_multivariate_gaussian(engine, &mean.vector, &factor.matrix, &result.vector);
  });
}

std::vector<Variant> vectors(std::string_view name, std::span<double> out, const std::vector<double>& parameters) {
  if (name == "dirichlet") {
    return rows(out, parameters.size(), [=](gsl_rng* engine, double* row) {
      gsl_ran_dirichlet(engine, parameters.size(), parameters.data(), row);
    });
  }
  if (name == "multivariate_normal") {
    return normal_vectors(out, parameters);
  }
  if (name != "sobol") {
    return {};
  }
  const auto dims = static_cast<unsigned>(parameters.at(0));
  const std::shared_ptr<gsl_qrng> sobol(gsl_qrng_alloc(gsl_qrng_sobol, dims), gsl_qrng_free);
  return {{"", [=] {
             gsl_qrng_init(sobol.get());
             for (std::size_t first = 0; first < out.size(); first += dims) {
               gsl_qrng_get(sobol.get(), &out[first]);
             }
           }}};
}

}  // namespace

template <class Real>
std::vector<Variant> gsl_reals(std::string_view name, std::span<Real> out, const std::vector<double>& parameters) {
  using One = double (*)(const gsl_rng*, double);
  using Two = double (*)(const gsl_rng*, double, double);
  const double first = parameters.empty() ? 1 : parameters[0];
  const double second = parameters.size() < 2 ? 1 : parameters[1];
  for (const auto& [known, draw] : {std::pair<std::string_view, One>{"normal", gsl_ran_gaussian_ziggurat},
                                    {"exponential", gsl_ran_exponential},
                                    {"chisquare", gsl_ran_chisq},
                                    {"cauchy", gsl_ran_cauchy},
                                    {"laplace", gsl_ran_laplace},
                                    {"standard_t", gsl_ran_tdist}}) {
    if (name == known) {
      // These take only their last parameter, since their location is 0.
      return each(out, draw, parameters.empty() ? 1 : parameters.back());
    }
  }
  for (const auto& [known, draw] : {std::pair<std::string_view, Two>{"gamma", gsl_ran_gamma},
                                    {"beta", gsl_ran_beta},
                                    {"lognormal", gsl_ran_lognormal},
                                    {"uniform", gsl_ran_flat}}) {
    if (name == known) {
      return each(out, draw, first, second);
    }
  }
  if (name == "weibull") {
    return each(out, gsl_ran_weibull, second, first);
  }
  if (name == "truncated_normal") {
    return each(out, gsl_ran_gaussian_tail, parameters.at(2), second);
  }
  if constexpr (std::is_same_v<Real, double>) {
    return vectors(name, out, parameters);
  }
  return {};
}

std::vector<Variant> gsl_integers(std::string_view name, std::span<std::int32_t> out,
                                  const std::vector<double>& parameters) {
  const double first = parameters.at(0);
  const auto size = static_cast<unsigned>(first);
  if (name == "integers") {
    return each(out, [](gsl_rng* engine, unsigned count) { return gsl_rng_uniform_int(engine, count); }, size);
  }
  if (name == "binomial") {
    return each(out, gsl_ran_binomial, parameters.at(1), size);
  }
  if (name == "negative_binomial") {
    return each(out, gsl_ran_negative_binomial, parameters.at(1), first);
  }
  if (name == "categorical") {
    const std::shared_ptr<gsl_ran_discrete_t> table(gsl_ran_discrete_preproc(parameters.size(), parameters.data()),
                                                    gsl_ran_discrete_free);
    return rows(out, 1, [table](gsl_rng* engine, std::int32_t* value) {
      *value = static_cast<std::int32_t>(gsl_ran_discrete(engine, table.get()));
    });
  }
  if (name == "permutation") {
    return rows(out, size, [=](gsl_rng* engine, std::int32_t* row) {
      std::iota(row, row + size, 0);
      gsl_ran_shuffle(engine, row, size, sizeof *row);
    });
  }
  using One = unsigned (*)(const gsl_rng*, double);
  for (const auto& [known, draw] : {std::pair<std::string_view, One>{"poisson", gsl_ran_poisson},
                                    {"geometric", gsl_ran_geometric},
                                    {"bernoulli", gsl_ran_bernoulli}}) {
    if (name == known) {
      return each(out, draw, first);
    }
  }
  return {};
}

#else

namespace warpdice::bench {

template <class Real>
std::vector<Variant> gsl_reals(std::string_view /*name*/, std::span<Real> /*out*/,
                               const std::vector<double>& /*parameters*/) {
  return {};
}

std::vector<Variant> gsl_integers(std::string_view /*name*/, std::span<std::int32_t> /*out*/,
                                  const std::vector<double>& /*parameters*/) {
  return {};
}

#endif

template std::vector<Variant> gsl_reals(std::string_view, std::span<float>, const std::vector<double>&);
template std::vector<Variant> gsl_reals(std::string_view, std::span<double>, const std::vector<double>&);

}  // namespace warpdice::bench
