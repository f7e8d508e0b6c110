// Generators, strings and Sobol points.
#include "warpdice/random.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <map>

#include "calls.hpp"
#include "memory.hpp"
#include "warpdice/sobol.hpp"

namespace warpdice::python {
namespace {

/// What a distribution is made from.
class Arguments {
 public:
  Arguments(const Device& site, const nb::list& given, std::size_t row) : site_(site), row_(row) {
    for (const nb::handle value : given) {
      parameters_.push_back(parameter_from(value));
    }
  }

  const Parameter& operator[](std::size_t place) const { return parameters_.at(place); }
  [[nodiscard]] std::span<const double> table(std::size_t place) const {
    return arrays_.at(place).on_host<const double>();
  }
  [[nodiscard]] const Device& site() const { return site_; }

  /// The elements of one draw.
  [[nodiscard]] std::size_t row() const { return row_; }

 private:
  Parameter parameter_from(nb::handle value) {
    if (nb::isinstance<nb::float_>(value)) {
      return nb::cast<double>(value);
    }
    if (nb::isinstance<nb::int_>(value)) {
      std::int64_t number = 0;
      return nb::try_cast(value, number) ? Parameter(number) : Parameter(nb::cast<std::uint64_t>(value));
    }
    const Elements& array = arrays_.emplace_back(value, site_);
    switch (array.type()) {
      case io::Dtype::f32:
        return array.as<const float>();
      case io::Dtype::f64:
        return array.as<const double>();
      case io::Dtype::i32:
        return array.as<const std::int32_t>();
      default:
        return array.as<const std::int64_t>();
    }
  }

  Device site_;
  std::size_t row_;
  std::vector<Parameter> parameters_;
  std::vector<Elements> arrays_;
};

using Distribution = std::variant<RealDistribution, IntegerDistribution, Bits>;

template <class Law, std::size_t... Places>
Distribution from_parameters(const Arguments& arguments) {
  return Law{arguments[Places]...};
}

Distribution distribution_named(std::string_view name, const Arguments& arguments) {
  using Given = const Arguments&;
  static const std::map<std::string_view, Distribution (*)(Given)> kMakers{
      {"uniform", from_parameters<Uniform, 0, 1>},
      {"normal", from_parameters<Normal, 0, 1>},
      {"exponential", from_parameters<Exponential, 0>},
      {"gamma", from_parameters<Gamma, 0, 1>},
      {"log_gamma", from_parameters<LogGamma, 0, 1>},
      {"chisquare", from_parameters<ChiSquare, 0>},
      {"beta", from_parameters<Beta, 0, 1>},
      {"cauchy", from_parameters<Cauchy, 0, 1>},
      {"laplace", from_parameters<Laplace, 0, 1>},
      {"lognormal", from_parameters<LogNormal, 0, 1>},
      {"standard_t", from_parameters<StandardT, 0>},
      {"truncated_normal", from_parameters<TruncatedNormal, 0, 1, 2, 3>},
      {"weibull", from_parameters<Weibull, 0, 1>},
      {"integers", from_parameters<Integers, 0, 1>},
      {"bernoulli", from_parameters<Bernoulli, 0>},
      {"poisson", from_parameters<Poisson, 0>},
      {"binomial", from_parameters<Binomial, 0, 1>},
      {"negative_binomial", from_parameters<NegativeBinomial, 0, 1>},
      {"geometric", from_parameters<Geometric, 0>},
      {"bits", [](Given) -> Distribution { return Bits{}; }},
      {"integers_with_end", [](Given given) -> Distribution { return Integers{given[0], given[1], true}; }},
      {"dirichlet", [](Given given) -> Distribution { return Dirichlet{given[0], given.row()}; }},
      {"permutation", [](Given given) -> Distribution { return Permutation{given.row()}; }},
      {"categorical", [](Given given) -> Distribution { return Categorical(given.site(), given.table(0)); }},
      {"multivariate_normal",
       [](Given given) -> Distribution { return MultivariateNormal(given.site(), given.table(0), given.table(1)); }}};
  return kMakers.at(name)(arguments);
}

void fill_with(Generator& generator, const Elements& out, const RealDistribution& distribution) {
  with_real(out.type(), [&]<class Real>(Real) { generator.fill(out.as<Real>(), distribution); });
}

void fill_with(Generator& generator, const Elements& out, const IntegerDistribution& distribution) {
  io::with_type(out.type(), [&]<class T>(T) {
    using Whole = std::conditional_t<std::integral<T>, T, std::int64_t>;
    generator.fill(out.as<Whole>(), distribution);
  });
}

void fill_with(Generator& generator, const Elements& out, Bits /*bits*/) { generator.fill(out.as<std::uint32_t>()); }

/// The draws are set aside while the GIL is held, so threads that share a generator never get the same ones.
template <class Work>
void take_draws(Generator& shared, const Device& site, std::uint64_t draws, const Work& work) {
  const Generator before = shared;
  shared.discard(draws);
  const Generator after = shared;
  try {
    work_on(site, [&] {
      Generator own = before;
      work(own);
    });
  } catch (...) {
    shared = shared == after ? before : shared;
    throw;
  }
}

void fill(Generator& generator, const Device& site, nb::handle target, std::string_view name, const nb::list& given,
          std::size_t row, bool waits) {
  const Elements out(target, site);
  const Arguments arguments(site, given, row);
  take_draws(generator, site, row == 0 ? 0 : out.size() / row, [&](Generator& own) {
    const Distribution distribution = distribution_named(name, arguments);
    std::visit([&](const auto& kind) { fill_with(own, out, kind); }, distribution);
    if (waits) {
      site.synchronize();
    }
  });
}

Alphabet alphabet_from(const std::vector<std::string>& texts) {
  return Alphabet::join(std::vector<Alphabet>(texts.begin(), texts.end()));
}

void bind_strings(nb::module_& module) {
  nb::class_<Strings>(module, "Strings")
      .def("__init__",
           [](Strings* self, const Device& site, std::size_t shortest, std::size_t longest,
              const std::vector<std::string>& alphabet) {
             work_on(site, [&] {
               new (self)
                   Strings(site, {.length = shortest, .max_length = longest, .alphabet = alphabet_from(alphabet)});
             });
           })
      .def_prop_ro("width", &Strings::width)
      .def("fill",
           [](const Strings& strings, Generator& generator, nb::handle target, std::uint64_t count) {
             const Elements out(target, strings.device());
             take_draws(generator, strings.device(), count, [&](Generator& own) {
               own.fill(out.bytes<char>(), strings);
               strings.device().synchronize();
             });
           })
      .def("fill_securely",
           [](const Strings& strings, nb::handle target) {
             const Elements out(target, Device::cpu());
             without_gil([&] { strings.fill_securely({out.bytes<char>().data(), out.size()}); });
           })
      .def("split", [](const Strings& strings, nb::handle source) {
        const Elements rows(source, Device::cpu());
        return without_gil([&] { return strings.split({rows.bytes<const char>().data(), rows.size()}); });
      });
}

void fill_sobol(const Device& site, nb::handle target, std::size_t dims, std::optional<std::uint64_t> seed,
                std::uint64_t stream, std::uint64_t first, bool as_normals) {
  const Elements out(target, site);
  work_on(site, [&] {
    Sobol points(site, dims);
    if (seed) {
      points.scramble(Seed{*seed}, Stream{stream});
    }
    with_real(out.type(), [&]<class Real>(Real) {
      as_normals ? points.fill_normal(out.as<Real>(), first) : points.fill(out.as<Real>(), first);
    });
    site.synchronize();
  });
}

}  // namespace

void bind_random(nb::module_& module) {
  nb::class_<Generator>(module, "Generator")
      .def("__init__", [](Generator* self, std::uint64_t seed, std::uint64_t stream,
                          std::uint64_t offset) { new (self) Generator(Seed{seed}, Stream{stream}, offset); })
      .def_static("restore", &Generator::restore)
      .def("save", &Generator::save)
      .def("discard", &Generator::discard)
      .def("fill", fill)
      .def_prop_ro("seed", [](const Generator& generator) { return generator.seed().value; })
      .def_prop_ro("stream", [](const Generator& generator) { return generator.stream().value; })
      .def_prop_ro("offset", &Generator::offset);
  module.def("random_seed", [] { return random_seed().value; });
  module.def("fill_sobol", fill_sobol, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg());
  bind_strings(module);
}

}  // namespace warpdice::python
