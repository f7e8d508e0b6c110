#include "pricing/pde/douglas.hpp"

#include <algorithm>
#include <cmath>

#include "pricing/checks.hpp"
#include "pricing/cuda.hpp"
#include "pricing/pde/adi.hpp"
#include "runtime/cpu/parallel.hpp"
#include "runtime/fail.hpp"

namespace warpdice::pricing {
namespace {

using plan::Context;
using std::uint32_t;

/// Values are in units of the spot. The tables are padded with zeros to `columns` and `rows`.
template <class T>
void stage_scheme(const Mesh& mesh, uint32_t columns, uint32_t rows, Staging& staging, adi::Scheme<T>& scheme) {
  constexpr double kMaxOfColumn = 1e12;
  const LocalVolatility& model = mesh.model;
  const uint32_t last = mesh.columns - 1;
  std::vector<double> of_column(columns);
  std::vector<double> today(columns);
  for (uint32_t column = 1; column < last; ++column) {
    of_column[column] = std::min(std::pow(mesh.x(column) / model.spot, 2 * model.beta), kMaxOfColumn);
    today[column] =
        -mesh.dx / model.spot * std::min(column, mesh.spot_column) * (last - std::max(column, mesh.spot_column)) / last;
  }
  const double log_of_units =
      std::log(model.maturity / mesh.steps / 4) + 2 * (model.beta * std::log(model.spot) - std::log(mesh.dx));
  std::vector<double> log_of_row(rows);
  for (uint32_t row = 0; row < mesh.rows; ++row) {
    log_of_row[row] = 2 * mesh.y(row) + log_of_units;
  }
  std::vector<double> log_of_step(mesh.steps);
  for (uint32_t step = 0; step < mesh.steps; ++step) {
    log_of_step[step] = -model.nu * model.nu * mesh.time(step);
  }
  // It is nu^2 dt / (4 dy^2), in which nu cancels.
  const double y_weight = static_cast<double>(mesh.rows) * mesh.rows / (400.0 * mesh.steps);
  scheme = {mesh.columns, mesh.rows, mesh.steps, mesh.spot_row(), static_cast<T>(y_weight), {}, {}, {}, {}};
  staging.add(scheme.of_column, of_column);
  staging.add(scheme.log_of_row, log_of_row);
  staging.add(scheme.log_of_step, log_of_step);
  staging.add(scheme.today, today);
}

/// As many as take a GPU a tenth of a second at most.
template <class T>
uint32_t steps_at_once(const adi::Scheme<T>& scheme) {
  return std::clamp((1U << 28) / (scheme.columns * scheme.rows), 1U, 4096U);
}

template <class Stage>
void run_stage(const Device& device, const Stage& stage) {
  if (device.backend() != Backend::cpu) {
    cuda::for_each_cell(device, stage);
    return;
  }
  runtime::allow_interrupt();
  const uint32_t band = std::max((1U << 14) / stage.scheme.columns, 1U);
  runtime::in_parallel(device.threads(), (stage.scheme.rows + band - 1) / band, [&](std::size_t number) {
    const uint32_t first = static_cast<uint32_t>(number) * band;
    for (uint32_t row = first; row < std::min(first + band, stage.scheme.rows); ++row) {
      stage(row, 0, stage.scheme.columns);
    }
  });
}

/// The steps as statements of a program, with the library's tridiagonal solver.
template <class T>
class Stages {
 public:
  Stages(Workspace& workspace, const adi::Scheme<T>& scheme) : workspace_(workspace), scheme_(scheme) {
    const std::span rows = workspace.staging.reserve(y_matrix_, 3 * std::size_t{scheme.rows});
    for (uint32_t row = 0; row < scheme.rows; ++row) {
      const adi::Row<T> equation = scheme.along_y(row);
      rows[row] = equation.lower;
      rows[scheme.rows + row] = equation.diag;
      rows[2 * scheme.rows + row] = equation.upper;
    }
  }

  void add_to(plan::Program& program, plan::AnyArray tables, plan::Array<T> values) {
    const auto grid = [&](const char* name) {
      return program.array<T>(name, scheme_.columns * scheme_.rows, kInArena);
    };
    const auto q = grid("solved along y");
    const auto beside = grid("x off-diagonal");
    const auto diag = grid("x diagonal");
    const auto change = grid("change");
    const auto statuses =
        program.array<tridiagonal::Status>("statuses", std::max(scheme_.columns, scheme_.rows), kInArena);
    program.add({"start", {tables}, {values}, [=, this](const Context& c) {
                   run_stage(c.device(), adi::Start<T>{scheme_, c.write(values).data()});
                 }});
    program.loop({"time steps", scheme_.steps}, [&] {
      program.add({"solve along y", {tables, values}, {q, statuses}, [=, this](const Context& c) {
                     solve_along_y(c.read(values), c.write(q), c.write(statuses));
                   }});
      program.add({"build along x", {tables, q}, {beside, diag, change}, [=, this](const Context& c) {
                     run_stage(c.device(), adi::SystemsAlongX<T>{scheme_, static_cast<uint32_t>(c.trip()),
                                                                 c.read(q).data(), c.write(beside).data(),
                                                                 c.write(diag).data(), c.write(change).data()});
                   }});
      program.add({"solve along x", {beside, diag, change}, {change, statuses}, [=, this](const Context& c) {
                     const auto layout = tridiagonal::Layout::contiguous(scheme_.columns, scheme_.rows);
                     workspace_.solver.solve({c.read(beside), c.read(diag), c.read(beside), layout}, c.read(change),
                                             c.write(change), {.status = c.write(statuses)});
                   }});
      program.add({"advance", {q, change, values}, {values}, [=, this](const Context& c) {
                     run_stage(c.device(), adi::Advance<T>{scheme_, c.read(q).data(), c.read(change).data(),
                                                           c.write(values).data()});
                     // Ctrl-C would have to wait for all steps that are queued on a GPU.
                     if ((c.trip() + 1) % steps_at_once(scheme_) == 0) {
                       c.device().synchronize();
                     }
                     workspace_.report(1);
                   }});
    });
  }

 private:
  /// A failed solve leaves NaN, which the prices show.
  void solve_along_y(Span<const T> values, Span<T> q, Span<tridiagonal::Status> statuses) const {
    const auto line = [&](uint32_t k) { return Span<const T>(q.device(), y_matrix_ + k * scheme_.rows, scheme_.rows); };
    const tridiagonal::Layout shared{
        .rows = scheme_.rows, .systems = scheme_.columns, .row_stride = 1, .system_stride = 0};
    workspace_.solver.solve(
        {line(0), line(1), line(2), shared}, values, q,
        {.sides = {.layout = tridiagonal::Layout::interleaved(scheme_.rows, scheme_.columns)}, .status = statuses});
  }

  Workspace& workspace_;
  const adi::Scheme<T>& scheme_;
  const T* y_matrix_ = nullptr;
};

/// The values at maturity, summed over y.
template <class T>
std::vector<double> curve_of(Workspace& workspace, const Mesh& mesh) {
  const bool is_fused = !workspace.is_on_cpu() && cuda::can_fuse<T>(workspace.device, mesh.columns, mesh.rows);
  const uint32_t columns = is_fused ? adi::fused_extent(mesh.columns) : mesh.columns;
  const uint32_t rows = is_fused ? adi::fused_extent(mesh.rows) : mesh.rows;
  adi::Scheme<T> scheme{};
  workspace.staging.clear();
  stage_scheme(mesh, columns, rows, workspace.staging, scheme);
  std::optional<Stages<T>> stages;
  if (!is_fused) {
    stages.emplace(workspace, scheme);
  }

  plan::Program program;
  const auto tables = program.array("tables", workspace.staging.size(), kInArena);
  const auto values = program.array<T>("values", columns * rows, kInArena);
  program.output(values);
  if (stages) {
    stages->add_to(program, tables, values);
  } else {
    program.add({"take all steps", {tables}, {values}, [&](const Context& c) {
                   for (uint32_t first = 0; first < mesh.steps; first += steps_at_once(scheme)) {
                     if (first > 0) {
                       c.device().synchronize();
                     }
                     const uint32_t end = std::min(first + steps_at_once(scheme), mesh.steps);
                     cuda::take_steps(c.device(), scheme, {first, end}, c.write(values).data());
                     workspace.report(end - first);
                   }
                 }});
  }
  std::vector<T> result(std::size_t{columns} * mesh.rows);
  copy<T>(workspace.run(program, tables).output(values).subspan(0, result.size()), result);

  std::vector<double> curve(mesh.columns);
  for (std::size_t start = 0; start < result.size(); start += columns) {
    std::transform(curve.begin(), curve.end(), &result[start], curve.begin(), std::plus<>());
  }
  return curve;
}

/// Between two points of the grid, the scheme's price is linear in the strike.
double price_at(const Mesh& mesh, const std::vector<double>& curve, double strike, Right right) {
  const double last = mesh.columns - 1;
  const double place = (strike - mesh.model.spot) / mesh.dx + mesh.spot_column;
  if (place <= 0 || place >= last) {
    return std::max(right == Right::call ? mesh.model.spot - strike : strike - mesh.model.spot, 0.0);
  }
  const auto column = static_cast<uint32_t>(place);
  const double bend = std::lerp(curve[column], curve[column + 1], place - column) * mesh.model.spot;
  const double line = right == Right::call ? mesh.spot_column * (last - place) : (last - mesh.spot_column) * place;
  return line * mesh.dx / last + bend;
}

}  // namespace

std::vector<double> solve(Workspace& workspace, const Mesh& mesh, std::span<const double> strikes, Right right) {
  check_choice("right", right, Right::put);
  check_count("the number of strikes", strikes.size(), 1, kMaxStrikes);
  check_numbers("strikes", strikes, Sign::not_negative);
  const std::vector<double> curve =
      workspace.precision == Precision::f32 ? curve_of<float>(workspace, mesh) : curve_of<double>(workspace, mesh);
  if (!std::ranges::all_of(curve, [](double value) { return std::isfinite(value); })) {
    fail("price: the PDE's values are not finite; is alpha, nu or the maturity too large?");
  }
  std::vector<double> prices;
  for (const double strike : strikes) {
    // Far out of the money, rounding can leave a little less than nothing.
    prices.push_back(std::max(price_at(mesh, curve, strike, right), 0.0));
  }
  return prices;
}

}  // namespace warpdice::pricing
