// The ADI scheme on CUDA: stage by stage, or all steps in one kernel.
#include <cooperative_groups.h>

#include <algorithm>

#include "pricing/cuda.hpp"
#include "runtime/cuda/launch.hpp"
#include "tridiagonal/formulas.hpp"

namespace warpdice::tridiagonal {

/// The solver's scan, for parts of the fused kernel's size.
template <class Scalar>
struct ForAdi {
  using Real = Scalar;
  enum { kPartRows = pricing::adi::kThreadCells };
  WARPDICE_TRIDIAGONAL_NAMES
#include "tridiagonal/portable/scan.inc"
};

}  // namespace warpdice::tridiagonal

namespace warpdice::pricing::cuda {
namespace {

#include "runtime/dialect.inc"

using adi::kThreadCells;

constexpr unsigned kAllLanes = 0xffffffffU;
constexpr unsigned kMaxThreads = 256;
constexpr unsigned kMaxInCluster = 8;
constexpr uint32_t kLevels = 5;

template <class Stage>
__global__ void each_cell(Stage stage) {
  const auto cell = static_cast<uint32_t>(number_in_launch());
  if (const uint32_t row = cell / stage.scheme.columns; row < stage.scheme.rows) {
    stage(row, cell % stage.scheme.columns, cell % stage.scheme.columns + 1);
  }
}

/// A thread's part of a line, which neighbouring lanes of its warp share.
template <class T>
struct alignas(16) Cells {
  T at[kThreadCells];

  /// With the cells of the neighbouring lanes. Past a line's ends they are some finite number.
  WARPDICE_STEP adi::Around<T> around(uint32_t k) const {
    return {k > 0 ? at[k - 1] : __shfl_up_sync(kAllLanes, at[kThreadCells - 1], 1), at[k],
            k + 1 < kThreadCells ? at[k + 1] : __shfl_down_sync(kAllLanes, at[0], 1)};
  }
};

/// The systems are dominant, so the bounds on their errors are left behind.
template <class Run>
WARPDICE_STEP Run run_of_lane(const Run& run, uint32_t lane) {
  const auto its = [lane](auto value) { return __shfl_sync(kAllLanes, value, static_cast<int>(lane)); };
  return {{its(run.first.offset), its(run.first.left), its(run.first.right)},
          {its(run.last.lower), its(run.last.diag), its(run.last.upper), its(run.last.rhs)},
          0,
          0};
}

/// Solves the system whose rows equation_of(k) and `sides` the `lanes` of a line hold. Both lanes of a pair make each
/// join, so the way back down the tree needs no shuffles.
template <class T, class Equations>
WARPDICE_STEP Cells<T> solved(uint32_t lanes, const Cells<T>& sides, const Equations& equation_of) {
  using Scan = tridiagonal::ForAdi<T>;
  typename Scan::Part part;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kThreadCells; ++k) {
    const adi::Row<T> equation = equation_of(k);
    part.diagonal[0][k] = equation.lower;
    part.diagonal[1][k] = equation.diag;
    part.diagonal[2][k] = equation.upper;
    part.rhs[k] = sides.at[k];
  }
  typename Scan::PartLinks links;
  typename Scan::Link joins[kLevels];
  auto run = Scan::run_of_part(&part, kThreadCells, &links);
  WARPDICE_UNROLL
  for (uint32_t level = 0; level < kLevels; ++level) {
    if (const uint32_t bit = 1U << level; bit < lanes) {
      run = Scan::joined(run_of_lane(run, item_number() & ~bit), run_of_lane(run, item_number() | bit), &joins[level]);
    }
  }
  typename Scan::Edge left{0};
  typename Scan::Edge right{run.last.rhs * tridiagonal::quick_reciprocal(run.last.diag)};
  WARPDICE_UNROLL
  for (uint32_t level = kLevels; level-- > 0;) {
    if (const uint32_t bit = 1U << level; bit < lanes) {
      const auto middle = Scan::between(joins[level], left, right);
      left = (item_number() & bit) != 0 ? middle : left;
      right = (item_number() & bit) != 0 ? right : middle;
    }
  }
  Cells<T> unknowns;
  Scan::unknowns_of_part(&links, kThreadCells, left, right, unknowns.at);
  return unknowns;
}

enum class Meeting : std::uint8_t { block, cluster, grid };

WARPDICE_STEP void meet(Meeting meeting) {
  if (meeting == Meeting::block) {
    group_barrier();
  } else if (meeting == Meeting::cluster) {
    cluster_barrier();
  } else {
    cooperative_groups::this_grid().sync();
  }
}

/// Each thread keeps part of a column in registers for good, and in between solves part of a row. `exchange` turns the
/// one into the other, and gets the values in the end.
template <class T>
__global__ void __launch_bounds__(kMaxThreads)
    all_steps(const adi::Scheme<T> scheme, adi::StepRange steps, T* exchange, Meeting meeting) {
  const uint32_t pitch = adi::fused_extent(scheme.columns);
  const uint32_t lanes_in_row = pitch / kThreadCells;
  const uint32_t lanes_in_column = adi::fused_extent(scheme.rows) / kThreadCells;
  const auto thread = static_cast<uint32_t>(number_in_launch());
  const uint32_t first_row = thread % lanes_in_column * kThreadCells;
  T* const of_column = exchange + first_row * pitch + thread / lanes_in_column;
  Cells<T>& of_row = reinterpret_cast<Cells<T>*>(exchange)[thread];
  const Cells<T> weights = reinterpret_cast<const Cells<T>*>(scheme.of_column)[thread % lanes_in_row];
  const auto for_cells = [](const auto& work) {
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kThreadCells; ++k) {
      work(k);
    }
  };

  Cells<T> values;
  for_cells([&](uint32_t k) {
    values.at[k] = steps.first > 0 ? of_column[k * pitch] : scheme.start(first_row + k, thread / lanes_in_column);
  });
  for (uint32_t step = steps.first; step < steps.end; ++step) {
    const T scale = scheme.of_row(thread / lanes_in_row, step);
    Cells<T> sums = solved(lanes_in_column, values, [&](uint32_t k) { return scheme.along_y(first_row + k); });
    for_cells([&](uint32_t k) { of_column[k * pitch] = sums.at[k]; });
    meet(meeting);

    const Cells<T> q = of_row;
    Cells<T> sides;
    for_cells([&](uint32_t k) { sides.at[k] = scheme.side_along_x(scale * weights.at[k], q.around(k)); });
    of_row = solved(lanes_in_row, sides, [&](uint32_t k) { return scheme.along_x(scale * weights.at[k]); });
    meet(meeting);

    Cells<T> changes;
    for_cells([&](uint32_t k) { sums.at[k] += changes.at[k] = of_column[k * pitch]; });
    for_cells([&](uint32_t k) { values.at[k] += scheme.growth(first_row + k, changes.at[k], sums.around(k)); });
  }
  for_cells([&](uint32_t k) { of_column[k * pitch] = values.at[k]; });
}

template <class T>
runtime::cuda::BlockLaunch shape_for(const Device& device, uint32_t columns, uint32_t rows) {
  const auto* const kernel = reinterpret_cast<const void*>(all_steps<T>);
  const unsigned threads = adi::fused_extent(columns) * adi::fused_extent(rows) / kThreadCells;
  if (threads <= kMaxThreads) {
    return {"price", kernel, 1, threads, 0};
  }
  if (threads <= kMaxInCluster * kMaxThreads && runtime::cuda::has_clusters(device, "price", kernel)) {
    return {"price", kernel, kMaxInCluster, threads / kMaxInCluster, 0, kMaxInCluster};
  }
  constexpr unsigned kInGrid = 128;
  return {"price", kernel, threads / kInGrid, kInGrid, 0, 1, true};
}

}  // namespace

template <class Stage>
void for_each_cell(const Device& device, const Stage& stage) {
  const runtime::cuda::CurrentDevice current(device);
  const uint32_t warps = (stage.scheme.columns * stage.scheme.rows - 1) / runtime::cuda::kWarpSize + 1;
  runtime::cuda::launch(device, "price", each_cell<Stage>, warps, kMaxThreads, stage);
}

template <class T>
bool can_fuse(const Device& device, uint32_t columns, uint32_t rows) {
  if (std::max(columns, rows) > adi::kMaxFusedLine) {
    return false;
  }
  const runtime::cuda::CurrentDevice current(device);
  const runtime::cuda::BlockLaunch shape = shape_for<T>(device, columns, rows);
  return !shape.is_cooperative ||
         shape.blocks <= runtime::cuda::most_resident_blocks(device, shape.kernel, shape.threads);
}

template <class T>
void take_steps(const Device& device, const adi::Scheme<T>& scheme, adi::StepRange steps, T* values) {
  const runtime::cuda::CurrentDevice current(device);
  const runtime::cuda::BlockLaunch shape = shape_for<T>(device, scheme.columns, scheme.rows);
  Meeting meeting = shape.is_cooperative ? Meeting::grid : (shape.blocks > 1 ? Meeting::cluster : Meeting::block);
  void* arguments[] = {const_cast<adi::Scheme<T>*>(&scheme), &steps, static_cast<void*>(&values), &meeting};
  runtime::cuda::launch_blocks(device, shape, arguments);
}

WARPDICE_ADI_INSTANCES(float)
WARPDICE_ADI_INSTANCES(double)

}  // namespace warpdice::pricing::cuda
