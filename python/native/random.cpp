// Generators, strings and Sobol points.
#include "warpdice/random.hpp"

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <cstring>

#include "calls.hpp"
#include "memory.hpp"
#include "random/catalogue.hpp"
#include "random/tables/categorical.hpp"
#include "runtime/arrays/strided.hpp"
#include "shared_generator.hpp"
#include "warpdice/sobol.hpp"

namespace warpdice::python {
namespace {

/// What a distribution is made from.
class Arguments {
 public:
  Arguments(const Device& device, const nb::list& given, std::size_t row) : device_(device), row_(row) {
    parameters_.reserve(given.size());
    for (const nb::handle value : given) {
      parameters_.push_back(parameter_from(value));
    }
  }

  /// NumPy lets `out` be a parameter too, and the library does not, so such a parameter is copied first.
  void separate_from(const ArrayView& out) {
    for (Parameter& parameter : parameters_) {
      if (const ConstArrayView* const array = parameter.array();
          array != nullptr && array->device().shares_memory_with(out.device()) && runtime::may_overlap(*array, out)) {
        const ArrayView copy(device_, copies_.emplace_back(device_, array->size() * size_of(array->dtype())).data(),
                             array->dtype(), array->shape());
        runtime::convert(*array, copy);
        parameter = copy;
      }
    }
  }

  [[nodiscard]] std::span<const Parameter> all() const { return parameters_; }
  const Parameter& operator[](std::size_t place) const { return parameters_.at(place); }
  [[nodiscard]] std::span<const double> table(std::size_t place) const {
    return arrays_.at(place).on_host<const double>();
  }
  [[nodiscard]] const Device& device() const { return device_; }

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
    return arrays_.emplace_back(value, device_).view();
  }

  Device device_;
  std::size_t row_;
  std::vector<Parameter> parameters_;
  std::vector<Elements> arrays_;
  std::vector<Buffer<std::byte>> copies_;
};

Distribution distribution_named(std::string_view name, const Arguments& given) {
  if (const random::DistributionInfo* const info = random::find_distribution(name)) {
    return {info->id, given.all()};
  }
  if (name.starts_with("integers")) {
    return Integers{given[0], given[1], name == "integers_with_end"};
  }
  if (name == "dirichlet") {
    return Dirichlet{given[0], given.row()};
  }
  if (name == "multinomial") {
    return Multinomial{given[0], given[1]};
  }
  if (name == "multivariate_hypergeometric") {
    return MultivariateHypergeometric{given[1], given[0]};
  }
  if (name == "permutation") {
    return Permutation{given.row()};
  }
  if (name == "categorical") {
    return Categorical(given.device(), given.table(0));
  }
  if (name != "bits") {
    fail("there is no distribution '{}'", name);
  }
  return Bits{};
}

void fill(SharedGenerator& generator, const Device& device, nb::handle target, std::string_view name,
          const nb::list& given, std::size_t row, bool waits) {
  const Elements out(target, device);
  Arguments arguments(device, given, row);
  take_draws(generator, device, row == 0 ? 0 : out.size() / row, [&](Generator& own) {
    arguments.separate_from(out.view());
    own.fill(out.view(), distribution_named(name, arguments));
    if (waits) {
      device.synchronize();
    }
  });
}

void fill_shard(std::uint64_t seed, std::uint64_t stream, std::uint64_t offset,
                const std::vector<std::int64_t>& strides, const Device& device, nb::handle target,
                std::string_view name, const nb::list& given, bool waits) {
  const Elements out(target, device);
  const Arguments arguments(device, given, 1);
  DrawIndex index{Seed{seed}, Stream{stream}, offset};
  for (const std::int64_t stride : strides) {
    index.strides.push_back(stride);
  }
  work_on(device, [&] {
    warpdice::fill(out.view(), distribution_named(name, arguments), index);
    if (waits) {
      device.synchronize();
    }
  });
}

void fill_by_weights(SharedGenerator& generator, const Device& device, nb::handle target, nb::handle given) {
  const Elements out(target, device);
  const Elements weights(given, device);
  take_draws(generator, device, out.size(), [&](Generator& own) {
    random::fill_by_weights(own, out.as<std::int64_t>(), weights.on_host<const double>());
  });
}

/// A factored covariance, which Python keeps between calls.
class NormalVectors {
 public:
  NormalVectors(const Device& device, nb::handle mean, nb::handle cov, double tolerance)
      : distribution_(made_from(device, Elements(mean, device), Elements(cov, device), tolerance)) {}

  void fill(SharedGenerator& generator, const Device& device, nb::handle target) const {
    const Elements out(target, device);
    take_draws(generator, device, out.size() / distribution_.dims(), [&](Generator& own) {
      own.fill(out.view(), distribution_);
      device.synchronize();
    });
  }

  /// Starts a fill, and asks `confirm` while the GPU works. If that says no, the draws are given back.
  bool fill_if(SharedGenerator& generator, const Device& device, nb::handle target, const nb::callable& confirm) const {
    const Elements out(target, device);
    const std::uint64_t draws = out.size() / distribution_.dims();
    const std::uint64_t first =
        take_draws(generator, device, draws, [&](Generator& own) { own.fill(out.view(), distribution_); });
    const bool is_confirmed = nb::cast<bool>(confirm());
    if (!is_confirmed) {
      generator.give_back(first, draws);
    }
    work_on(device, [&] { device.synchronize(); });
    return is_confirmed;
  }

 private:
  static MultivariateNormal made_from(const Device& device, const Elements& mean, const Elements& cov,
                                      double tolerance) {
    return work_on(device, [&] {
      return MultivariateNormal(device, mean.on_host<const double>(), cov.on_host<const double>(), tolerance);
    });
  }

  MultivariateNormal distribution_;
};

Alphabet alphabet_from(const std::vector<std::string>& texts) {
  return Alphabet::join(std::vector<Alphabet>(texts.begin(), texts.end()));
}

void bind_strings(nb::module_& module) {
  nb::class_<Strings>(module, "Strings")
      .def("__init__",
           [](Strings* self, const Device& device, std::size_t shortest, std::size_t longest,
              const std::vector<std::string>& alphabet) {
             work_on(device, [&] {
               new (self)
                   Strings(device, {.length = shortest, .max_length = longest, .alphabet = alphabet_from(alphabet)});
             });
           })
      .def_prop_ro("width", &Strings::width)
      .def("fill",
           [](const Strings& strings, SharedGenerator& generator, nb::handle target, std::uint64_t count) {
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

void fill_sobol(const Device& device, nb::handle target, std::size_t dims, std::optional<std::uint64_t> seed,
                std::uint64_t stream, std::uint64_t first, bool as_normals) {
  const Elements out(target, device);
  work_on(device, [&] {
    Sobol points(device, dims);
    if (seed) {
      points.scramble(Seed{*seed}, Stream{stream});
    }
    with_real(out.type(), [&]<class Real>(Real) {
      as_normals ? points.fill_normal(out.as<Real>(), first) : points.fill(out.as<Real>(), first);
    });
    device.synchronize();
  });
}

}  // namespace

void bind_random(nb::module_& module) {
  nb::class_<SharedGenerator>(module, "Generator")
      .def("__init__",
           [](SharedGenerator* self, std::uint64_t seed, std::uint64_t stream, std::uint64_t offset) {
             new (self) SharedGenerator(Generator(Seed{seed}, Stream{stream}, offset));
           })
      .def("restore", [](SharedGenerator& self, std::string_view state) { self.assign(Generator::restore(state)); })
      .def("save", [](const SharedGenerator& self) { return self.at(self.offset()).save(); })
      .def("reserve", &SharedGenerator::reserve)
      .def("fill", fill)
      .def("fill_by_weights", fill_by_weights)
      .def_prop_ro("seed", &SharedGenerator::seed)
      .def_prop_ro("stream", &SharedGenerator::stream)
      .def_prop_ro("offset", &SharedGenerator::offset);
  nb::class_<NormalVectors>(module, "NormalVectors")
      .def(nb::init<const Device&, nb::handle, nb::handle, double>())
      .def("fill", &NormalVectors::fill)
      .def("fill_if", &NormalVectors::fill_if);
  module.def("fill_shard", fill_shard);
  module.def("same_bytes", [](nb::handle first, nb::handle second) {
    const Elements a(first, Device::cpu());
    const Elements b(second, Device::cpu());
    const std::size_t size = a.bytes<const char>().size();
    return size == b.bytes<const char>().size() && std::memcmp(a.view().data(), b.view().data(), size) == 0;
  });
  module.def("random_seed", [] { return random_seed().value; });
  module.def("fill_sobol", fill_sobol, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg(),
             nb::arg());
  bind_strings(module);
}

}  // namespace warpdice::python
