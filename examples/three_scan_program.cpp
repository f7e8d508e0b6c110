// A tridiagonal solver written stage by stage, with a new array for every result. The planner puts them in one arena.
#include <bit>
#include <cstdio>
#include <string>

#include "three_scans.hpp"

namespace wd = warpdice;
using wd::plan::Array;
using wd::plan::Context;

namespace {

constexpr std::size_t kSystems = 64;
constexpr std::size_t kCount = kSystems * kRows;

/// Composes each map with all before it in its system (Hillis and Steele 1986), and applies the result.
template <class Map>
Array<double> scan(wd::plan::Program& program, const std::string& name, Array<Map> maps) {
  const auto next = program.array<Map>(name + " buffer", kCount);
  const auto values = program.array<double>(name, kCount);
  const auto double_the_reach = [=](const Context& context) {
    const Map* from = context.read(maps).data();
    Map* to = context.write(next).data();
    const std::size_t reach = std::size_t{1} << context.trip();
    for_each(context.device(), kCount,
             [=] ANYWHERE(std::size_t k) { to[k] = k % kRows < reach ? from[k] : from[k].after(from[k - reach]); });
  };
  program.loop({.name = "scan " + name, .trips = std::countr_zero(kRows), .swaps = {{maps, next}}},
               [&] { program.add({"compose " + name, {maps}, {next}, double_the_reach}); });
  program.add({"apply " + name, {maps}, {values}, [=](const Context& context) {
                 const Map* from = context.read(maps).data();
                 double* to = context.write(values).data();
                 for_each(context.device(), kCount, [=] ANYWHERE(std::size_t k) { to[k] = from[k].value(); });
               }});
  return values;
}

struct StagedSolver {
  Array<double> input(const std::string& name) {
    const auto array = program.array<double>(name, kCount);
    program.input(array);
    return array;
  }

  Array<double> find_pivots() {
    const auto maps = program.array<Moebius>("pivot maps", kCount);
    program.add({"make pivot maps", {lower, diag, upper}, {maps}, [=, this](const Context& context) {
                   const double* a = context.read(lower).data();
                   const double* b = context.read(diag).data();
                   const double* c = context.read(upper).data();
                   Moebius* to = context.write(maps).data();
                   for_each(context.device(), kCount,
                            [=] ANYWHERE(std::size_t k) { to[k] = Moebius::of_row(a, b, c, k); });
                 }});
    return scan(program, "pivots", maps);
  }

  Array<double> sweep_forward() {
    const auto maps = program.array<Affine>("forward maps", kCount);
    program.add({"make forward maps", {lower, pivots, rhs}, {maps}, [=, this](const Context& context) {
                   const double* a = context.read(lower).data();
                   const double* p = context.read(pivots).data();
                   const double* y = context.read(rhs).data();
                   Affine* to = context.write(maps).data();
                   for_each(context.device(), kCount,
                            [=] ANYWHERE(std::size_t k) { to[k] = {k % kRows == 0 ? 0 : -a[k] / p[k - 1], y[k]}; });
                 }});
    return scan(program, "forward", maps);
  }

  /// Each system comes out from its last row to its first.
  Array<double> sweep_backward() {
    const auto maps = program.array<Affine>("backward maps", kCount);
    program.add({"make backward maps", {upper, pivots, forward}, {maps}, [=, this](const Context& context) {
                   const double* c = context.read(upper).data();
                   const double* p = context.read(pivots).data();
                   const double* f = context.read(forward).data();
                   Affine* to = context.write(maps).data();
                   for_each(context.device(), kCount,
                            [=] ANYWHERE(std::size_t k) { to[mirrored(k)] = {-c[k] / p[k], f[k] / p[k]}; });
                 }});
    const Array<double> result = scan(program, "backward", maps);
    program.output(result);
    return result;
  }

  [[nodiscard]] std::vector<double> solve(const Systems& systems, wd::plan::Runner runner) const {
    wd::copy(systems.lower, runner.input(lower));
    wd::copy(systems.diag, runner.input(diag));
    wd::copy(systems.upper, runner.input(upper));
    wd::copy(systems.rhs, runner.input(rhs));
    runner.run();
    std::vector<double> x(kCount);
    wd::copy<double>(runner.output(backward), x);
    for (auto system = x.begin(); system != x.end(); system += kRows) {
      std::reverse(system, system + kRows);
    }
    return x;
  }

  wd::plan::Program program;
  Array<double> lower = input("lower"), diag = input("diag"), upper = input("upper"), rhs = input("rhs");
  Array<double> pivots = find_pivots();
  Array<double> forward = sweep_forward();
  Array<double> backward = sweep_backward();
};

}  // namespace

int main() {
  const Systems systems(kSystems);
  const StagedSolver solver;
  const wd::plan::Plan planned(solver.program);
  const wd::plan::Plan unplanned(solver.program, wd::plan::kUnplanned);
  std::printf("%zu KiB planned, %zu KiB packed greedily\n", planned.arena_bytes() / 1024,
              planned.greedy_bytes() / 1024);

  bool is_right = planned.arena_bytes() * 2 <= unplanned.arena_bytes();
  for (const wd::Device& device : devices_to_try()) {
    const std::vector<double> x = solver.solve(systems, {device, unplanned});
    const bool agrees =
        x == solver.solve(systems, {device, planned, wd::plan::Mode::graph}) && systems.are_solved_by(x);
    std::printf("%s: the results are %s\n", device.name().c_str(), agrees ? "equal and right" : "wrong");
    is_right &= agrees;
  }
  return is_right ? 0 : 1;
}
