// FinPar's LocVolCalib, stage by stage with a new array for each result: ADI back from the payoff of each strike.
// The library goes forward instead, with one grid for all strikes.
#include <warpdice/warpdice.hpp>

#include "staged.hpp"

namespace wd = warpdice;
using wd::plan::Array;
using wd::plan::Context;
using wd::tridiagonal::Layout;

namespace {

constexpr std::size_t kStrikes = 8, kColumns = 64, kRows = 32, kSteps = 31;
constexpr std::size_t kCells = kRows * kColumns, kAll = kStrikes * kCells;
constexpr double kSpot = 0.03, kMaturity = 4, kAlpha = 0.2, kNu = 0.6, kBeta = 0.5, kStrikeStep = 0.01;
constexpr double kRootOfMaturity = 2, kDt = kMaturity / kSteps;
constexpr double kDx = 20 * kAlpha * kSpot * kRootOfMaturity / kColumns, kDy = 10 * kNu * kRootOfMaturity / kRows;
constexpr auto kSpotColumn = static_cast<std::size_t>(kSpot / kDx);

ANYWHERE double x_of(std::size_t cell) { return kSpot + (static_cast<double>(cell % kColumns) - kSpotColumn) * kDx; }

/// Of the second differences in half a step. They are 0 at the edges.
ANYWHERE double x_weight(std::size_t cell, std::size_t step) {
  const std::size_t row = cell / kColumns % kRows;
  const double y = std::log(kAlpha) + (static_cast<double>(row) - kRows / 2.0) * kDy;
  const double time = static_cast<double>(step) * kDt;
  const bool is_edge = cell % kColumns == 0 || cell % kColumns == kColumns - 1;
  return is_edge ? 0 : std::pow(x_of(cell), 2 * kBeta) * std::exp(2 * y - kNu * kNu * time) * kDt / (4 * kDx * kDx);
}

ANYWHERE double y_weight(std::size_t cell) {
  const std::size_t row = cell / kColumns % kRows;
  return row == 0 || row == kRows - 1 ? 0 : kNu * kNu * kDt / (4 * kDy * kDy);
}

ANYWHERE double weighted_difference(double weight, const double* at, std::size_t stride) {
  return weight == 0 ? 0 : weight * (*(at - stride) - 2 * *at + *(at + stride));
}

/// Each gives one element of its stage's result, from the elements of two arrays and the step.
struct Payoff {
  ANYWHERE double operator()(std::size_t k, const double* /*a*/, const double* /*b*/, std::size_t /*step*/) const {
    const std::size_t strike = k / kCells;
    return std::fmax(x_of(k) - static_cast<double>(strike) * kStrikeStep, 0.0);
  }
};

struct ExplicitY {
  ANYWHERE double operator()(std::size_t k, const double* value, const double* /*b*/, std::size_t /*step*/) const {
    return weighted_difference(y_weight(k), value + k, kColumns);
  }
};

struct SideAlongX {
  ANYWHERE double operator()(std::size_t k, const double* value, const double* along_y, std::size_t step) const {
    return value[k] + weighted_difference(x_weight(k, step), value + k, 1) + 2 * along_y[k];
  }
};

struct SideAlongY {
  ANYWHERE double operator()(std::size_t k, const double* halfway, const double* along_y, std::size_t /*step*/) const {
    return halfway[k] - along_y[k];
  }
};

/// The off-diagonal, and after it the diagonal.
struct Matrix {
  bool is_along_x;

  ANYWHERE double operator()(std::size_t k, const double* /*a*/, const double* /*b*/, std::size_t step) const {
    const double weight = is_along_x ? x_weight(k, step) : y_weight(k);
    return k < kCells ? -weight : 1 + 2 * weight;
  }
};

struct StagedSolver {
  template <class Element>
  Array<double> stage(const std::string& name, std::size_t count, const std::vector<Array<double>>& reads,
                      Element element) {
    const auto result = program.array<double>(name, count);
    program.add({"make " + name, {reads.begin(), reads.end()}, {result}, [=](const Context& context) {
                   const double* a = reads.empty() ? nullptr : context.read(reads.front()).data();
                   const double* b = reads.empty() ? nullptr : context.read(reads.back()).data();
                   double* to = context.write(result).data();
                   const std::size_t step = kSteps - 1 - context.trip();
                   for_each(context.device(), count, [=] ANYWHERE(std::size_t k) { to[k] = element(k, a, b, step); });
                 }});
    return result;
  }

  /// All strikes share the matrices, as so many right-hand sides.
  Array<double> solved(const std::string& axis_name, std::size_t axis, Array<double> sides) {
    const auto matrix = stage("matrices along " + axis_name, 2 * kCells, {}, Matrix{axis == 1});
    const auto result = program.array<double>("solved along " + axis_name, kAll);
    program.add({"solve along " + axis_name, {matrix, sides}, {result}, [=, this](const Context& context) {
                   const auto beside = context.read(matrix).subspan(0, kCells);
                   solver.solve({beside, context.read(matrix).subspan(kCells, kCells), beside,
                                 Layout::along({kRows, kColumns}, axis)},
                                context.read(sides), context.write(result), {.sides = {.count = kStrikes}});
                 }});
    return result;
  }

  StagedSolver() {
    program.loop({.name = "time steps", .trips = kSteps}, [this] {
      const auto along_y = stage("explicit along y", kAll, {values}, ExplicitY{});
      const auto halfway = solved("x", 1, stage("sides along x", kAll, {values, along_y}, SideAlongX{}));
      program.copy("keep", solved("y", 0, stage("sides along y", kAll, {halfway, along_y}, SideAlongY{})), values);
    });
    program.output(values);
  }

  std::vector<double> operator()(wd::plan::Runner runner) const {
    runner.run();
    std::vector<double> all(kAll);
    wd::copy<double>(runner.output(values), all);
    std::vector<double> prices(kStrikes);
    for (std::size_t strike = 0; strike < kStrikes; ++strike) {
      prices[strike] = all[strike * kCells + kRows / 2 * kColumns + kSpotColumn];
    }
    return prices;
  }

  wd::plan::Program program;
  wd::tridiagonal::Solver solver;
  Array<double> values = stage("values", kAll, {}, Payoff{});
};

}  // namespace

int main() {
  std::vector<double> strikes(kStrikes);
  for (std::size_t k = 0; k < kStrikes; ++k) {
    strikes[k] = static_cast<double>(k) * kStrikeStep;
  }
  const std::vector<double> expected = wd::pricing::Pricer(wd::Device::cpu())
                                           .price({kSpot, kMaturity, kAlpha, kNu, kBeta}, strikes,
                                                  wd::pricing::Right::call, {kColumns, kRows, kSteps + 1});
  StagedSolver solver;
  return check_staged(solver.program, solver, expected, 1e-12);
}
