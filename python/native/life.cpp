// Runs of cellular automata.

#include "calls.hpp"
#include "life/formats/formats.hpp"
#include "life/formats/picture.hpp"
#include "life/names.hpp"
#include "life_values.hpp"
#include "memory.hpp"
#include "runtime/fail.hpp"
#include "warpdice/life/files.hpp"

namespace warpdice::python {
namespace {

using namespace life;

/// Where and how a run steps.
struct Setting {
  Device device;
  Options options;
};

Life from_grid(const Setting& setting, Name rule, const Triple& shape, Name boundary, nb::handle grid,
               const Triple& grid_shape) {
  const Elements states(grid, Device::cpu());
  return work_on(setting.device, [&] {
    const World world{.rule = Rule::parse(rule),
                      .space = {point_of(shape), boundary_named(boundary, "boundary")},
                      .pattern = Pattern::from_grid(states.on_host<const std::uint8_t>(), point_of(grid_shape))};
    return Life(setting.device, world, setting.options);
  });
}

Life from_soup(const Setting& setting, Name rule, const Triple& shape, Name boundary, double density,
               std::uint64_t seed, std::uint64_t stream, const std::optional<Triple>& box, Name symmetry) {
  return work_on(setting.device, [&] {
    return Life(setting.device, Rule::parse(rule), {point_of(shape), boundary_named(boundary, "boundary")},
                Soup{density, Seed{seed}, Stream{stream}, point_of(box), symmetry_named(symmetry, "symmetry")},
                setting.options);
  });
}

Life from_file(const Setting& setting, const nb::bytes& file, std::optional<Name> rule,
               const std::optional<Triple>& shape, bool is_one_side, std::optional<Name> boundary,
               std::optional<std::uint64_t> generation) {
  const std::string path = path_of(file);
  const LoadOptions changes{.size = point_of(shape),
                            .boundary = boundary ? std::optional(boundary_named(*boundary, "boundary")) : std::nullopt,
                            .generation = generation};
  return work_on(setting.device, [&] {
    const io::PatternFile loaded =
        io::read_pattern_file(path, changes, {std::optional<std::string>(rule), is_one_side});
    io::require_parts(path, loaded.missing, {"rule=", "shape=", "boundary="});
    return Life(setting.device, loaded.world, setting.options);
  });
}

nb::object run_until_stable(Life& run, std::uint64_t max_generations) {
  const std::optional<Fate> fate =
      work_on(run.device(), [&] { return run.run_until_stable(max_generations, runtime::allow_interrupt); });
  if (!fate) {
    return nb::none();
  }
  nb::list spaceships;
  for (const auto& [object, bounds] : fate->spaceships) {
    spaceships.append(nb::make_tuple(tuple_of(object), nb::make_tuple(tuple_of(bounds.low), tuple_of(bounds.high))));
  }
  return nb::make_tuple(fate->generation, fate->is_extinct, fate->period, tuple_of(fate->displacement), spaceships);
}

Life from_example(const Setting& setting, Name name) {
  const Rule rule = Rule::parse(name);
  const std::optional<Example> example = example_of(rule);
  if (!example) {
    fail("only a rule with a name has a start of its own, got {}", rule.to_string());
  }
  return work_on(setting.device,
                 [&] { return Life(setting.device, rule, example->space, example->soup, setting.options); });
}

Life from_code(const Setting& setting, Name rule, Name code) {
  const World world{Rule::parse(rule), {.boundary = Boundary::unbounded}, pattern_of(code)};
  return work_on(setting.device, [&] { return Life(setting.device, world, setting.options); });
}

std::string picture_of(const Life& run) {
  constexpr int kPixels = 400;
  return work_on(run.device(), [&] {
    return io::pattern_svg(run.world().pattern, run.rule().states(), run.rule().is_planar(), kPixels);
  });
}

nb::tuple summary_of(const Life& run) {
  const Summary summary = work_on(run.device(), [&] { return run.summary(); });
  const nb::object bounds = summary.bounds
                                ? nb::make_tuple(tuple_of(summary.bounds->low), tuple_of(summary.bounds->high))
                                : nb::object(nb::none());
  return nb::make_tuple(summary.population, summary.decaying, bounds, summary.hash);
}

void write_grid(const Life& run, const Triple& low, const Triple& high, nb::handle target) {
  const Elements out(target, Device::cpu());
  work_on(run.device(), [&] {
    const std::vector<std::uint8_t> states = run.world().pattern.to_grid({point_of(low), point_of(high)});
    copy(states, out.as<std::uint8_t>());
  });
}

/// A row of z, y, x and the state for each cell that is not empty.
void write_cells(const Life& run, nb::handle target) {
  const Elements out(target, Device::cpu());
  work_on(run.device(), [&] {
    std::size_t written = 0;
    const Span<std::int64_t> rows = out.as<std::int64_t>();
    run.world().pattern.for_each([&](const Cell& cell) {
      const std::array<std::int64_t, 4> row{cell.at.z, cell.at.y, cell.at.x, cell.state};
      std::ranges::copy(row, rows.subspan(written, row.size()).data());
      written += row.size();
    });
  });
}

/// `is_own` says that the file holds earlier generations of this run, so that frames may follow after a gap.
Recorder recorder_for(const std::string& path, const World& world, bool is_own, bool force) {
  if (is_own && io::is_recording(path)) {
    const Recording so_far(path);
    if (so_far.rule() == world.rule && so_far.space() == world.space &&
        so_far.frame(so_far.size() - 1).generation < world.generation) {
      Recorder recorder = Recorder::resume(path);
      recorder.add(world);
      return recorder;
    }
  }
  return {path, world, force ? Recorder::IfExists::replace : Recorder::IfExists::refuse};
}

void record(Life& run, const nb::bytes& file, std::uint64_t generations, std::uint64_t every, bool is_own, bool force) {
  const std::string path = path_of(file);
  work_on(run.device(), [&] {
    Recorder recorder = recorder_for(path, run.world(), is_own, force);
    for (std::uint64_t left = generations; left > 0; left -= std::min(left, every)) {
      runtime::allow_interrupt();
      run.step(std::min(left, every));
      recorder.add(run.world());
    }
    recorder.finish();
  });
}

}  // namespace

void bind_life(nb::module_& module) {
  const auto plain = nb::arg();
  const auto or_none = nb::arg().none();
  nb::class_<Setting>(module, "LifeSetting").def("__init__", [](Setting* self, const Device& device, Name algorithm) {
    new (self) Setting{device, {.algorithm = algorithm_named(algorithm, "engine")}};
  });
  module.def("is_planar", [](Name rule) { return Rule::parse(rule).is_planar(); });
  nb::class_<Life>(module, "Life")
      .def_static("from_grid", from_grid)
      .def_static("from_soup", from_soup, plain, plain, plain, plain, plain, plain, plain, or_none, plain)
      .def_static("from_file", from_file, plain, plain, or_none, or_none, plain, or_none, or_none)
      .def_static("from_example", from_example)
      .def_static("from_code", from_code)
      .def("picture", picture_of)
      .def("step", [](Life& run, std::uint64_t generations) { work_on(run.device(), [&] { run.step(generations); }); })
      .def("run_until_stable", run_until_stable)
      .def("summary", summary_of)
      .def("write_grid", write_grid)
      .def("write_cells", write_cells)
      .def("record", record)
      .def("save",
           [](const Life& run, const nb::bytes& file) {
             const std::string path = path_of(file);
             work_on(run.device(), [&] { save(path, run.world()); });
           })
      .def_prop_ro("generation", &Life::generation)
      .def_prop_ro("rule", [](const Life& run) { return run.rule().to_string(); })
      .def_prop_ro("shape", [](const Life& run) { return tuple_of(run.space().size); })
      .def_prop_ro("boundary", [](const Life& run) { return to_string(run.space().boundary); })
      .def_prop_ro("device", [](const Life& run) { return run.device().name(); });
  bind_census(module);
}

}  // namespace warpdice::python
