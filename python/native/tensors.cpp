// Categorical draws by row, dropout, stochastic rounding, shuffles, and weights on a GPU.
#include <nanobind/stl/tuple.h>

#include "calls.hpp"
#include "memory.hpp"
#include "random/backends.hpp"
#include "random/tensors/weights.hpp"
#include "shared_generator.hpp"
#include "warpdice/shuffle.hpp"
#include "warpdice/tensor_ops.hpp"

namespace warpdice::python {
namespace {

/// Calls work(index) with the generator's next draws.
template <class Work>
void draw_with(SharedGenerator& generator, const Device& device, std::uint64_t draws, bool waits, const Work& work) {
  take_draws(generator, device, draws, [&](const Generator& own) {
    if (device.backend() == Backend::cuda && random::cuda::is_capturing(device)) {
      fail("a graph would replay the same values from a Generator; use the keys of warpdice.torch");
    }
    work(DrawIndex{own.seed(), own.stream(), own.offset()});
    if (waits) {
      device.synchronize();
    }
  });
}

/// Binds an operation whose output has a draw for each element.
template <class... Extra>
void bind_operation(
    nb::module_& module, const char* name,
    std::type_identity_t<void (*)(const ArrayView&, const ConstArrayView&, Extra..., const DrawIndex&)> operation) {
  module.def(name, [operation](SharedGenerator& generator, const Device& device, nb::handle target, nb::handle source,
                               bool waits, Extra... extra) {
    const Elements out(target, device);
    const Elements input(source, device);
    draw_with(generator, device, out.size(), waits,
              [&](const DrawIndex& index) { operation(out.view(), input.view(), extra..., index); });
  });
}

void bind_weights(nb::module_& module) {
  bind_operation<>(module, "fill_by_gpu_weights", tensors::cuda::fill_by_weights);
  module.def("survey_weights", [](const Device& device, nb::handle source) {
    const Elements weights(source, device);
    const auto survey = work_on(device, [&] { return tensors::cuda::survey_weights(weights.view()); });
    return std::tuple(survey.largest, survey.sum, survey.nonzero);
  });
  module.def(
      "early_runners", [](SharedGenerator& generator, const Device& device, nb::handle source, std::uint64_t wanted) {
        const Elements rates(source, device);
        std::vector<tensors::cuda::Runner> runners;
        draw_with(generator, device, rates.size(), false,
                  [&](const DrawIndex& index) { runners = tensors::cuda::early_runners(rates.view(), wanted, index); });
        return nb::bytes(runners.data(), runners.size() * sizeof runners[0]);
      });
}

void bind_shuffle(nb::module_& module) {
  nb::class_<Shuffle>(module, "Shuffle")
      .def("__init__", [](Shuffle* self, std::uint64_t size, std::uint64_t seed,
                          std::uint64_t stream) { new (self) Shuffle(size, Seed{seed}, Stream{stream}); })
      .def("one", [](const Shuffle& order, std::uint64_t number,
                     bool is_inverse) { return is_inverse ? order.index(number) : order[number]; })
      .def("fill",
           [](const Shuffle& order, const Device& device, nb::handle target, std::uint64_t first, std::int64_t step) {
             const Elements out(target, device);
             work_on(device, [&] { order.fill(out.view(), first, step); });
           })
      .def("many",
           [](const Shuffle& order, const Device& device, nb::handle target, nb::handle source, bool is_inverse) {
             const Elements out(target, device);
             const Elements numbers(source, device);
             work_on(device, [&] {
               is_inverse ? order.index(out.view(), numbers.view()) : order.take(out.view(), numbers.view());
               device.synchronize();
             });
           });
}

}  // namespace

void bind_tensors(nb::module_& module) {
  bind_operation<>(module, "categorical_from_logits", categorical_from_logits);
  bind_operation<>(module, "categorical_from_probs", categorical_from_probs);
  bind_operation<double>(module, "dropout", dropout);
  bind_operation<>(module, "stochastic_round", stochastic_round);
  bind_weights(module);
  bind_shuffle(module);
}

}  // namespace warpdice::python
