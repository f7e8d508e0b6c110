// Choosing by weights on CUDA.
//
// The alias table is that of tables/categorical.cpp, whose sweep is split up as by Hübschle-Schneider and Sanders
// (2019). Turn t is that of column size - 1 - t. The light columns are listed in turn with their running deficit, and
// the heavy ones with their running surplus, so that each column finds its alias by a binary search in the other list.
#include <numeric>

#include "random/output.hpp"
#include "random/tables/masses.hpp"
#include "random/tensors/call.hpp"
#include "random/tensors/cuda/launch.cuh"
#include "random/tensors/weights.hpp"
#include "warpdice/error.hpp"
#include "warpdice/kernel/generated/exponential.hpp"
#include "warpdice/tables.hpp"

namespace warpdice::tensors::cuda {
namespace {

using random::Mass;
using random::MassScale;

constexpr std::string_view kByWeights = "categorical";

/// A warp goes through so many weights.
constexpr uint64_t kTileSize = 1024;

struct WeightArray {
  const void* data;
  DType dtype;
  uint64_t size, stride;

  explicit WeightArray(const ConstArrayView& view)
      : data(view.data()), dtype(view.dtype()), size(view.size()), stride(static_cast<uint64_t>(view.strides()[0])) {
    check_memory(view.device(), kByWeights, "the weights", data, dtype);
  }

  __device__ __forceinline__ double operator[](uint64_t k) const {
    return runtime::load_as<double>(data, dtype, k * stride);
  }

  [[nodiscard]] uint64_t tiles() const { return divided_up(size, kTileSize); }
};

/// Calls visit(k, is_there) in all lanes together, for each place k of the warp's tile.
template <class Visitor>
__device__ __forceinline__ void for_each_in_tile(uint64_t size, const Visitor& visit) {
  const uint64_t end = min(size, (thread_number() / kWarpSize + 1) * kTileSize);
  for (uint64_t first = thread_number() / kWarpSize * kTileSize; first < end; first += kWarpSize) {
    visit(first + threadIdx.x % kWarpSize, first + threadIdx.x % kWarpSize < end);
  }
}

/// Scratch memory with a type.
template <class T>
class Temporary {
 public:
  Temporary(const Device& device, uint64_t size) : scratch_(device, size * sizeof(T)), span_(device, data(), size) {}
  Temporary(const Device& device, const std::vector<T>& values) : Temporary(device, values.size()) {
    copy(Span<const T>(values), span_);
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(scratch_.data()); }

  [[nodiscard]] std::vector<T> to_vector() const {
    std::vector<T> values(span_.size());
    copy(Span<const T>(span_), Span<T>(values));
    return values;
  }

 private:
  runtime::cuda::Scratch scratch_;
  Span<T> span_;
};

struct SurveyJob {
  WeightArray weights;
  WeightSurvey* of_tiles;
};

__global__ void __launch_bounds__(kBlockThreads) survey_kernel(SurveyJob job) {
  const LaneGroup warp = kWholeWarp;
  WeightSurvey own{};
  for_each_in_tile(job.weights.size, [&](uint64_t k, bool is_there) {
    const double weight = is_there ? job.weights[k] : 0;
    own.largest = fmax(own.largest, weight >= 0 ? weight : HUGE_VAL);
    own.sum += weight;
    own.nonzero += weight != 0 ? 1 : 0;
  });
  own = {largest_in(warp, own.largest), sum_in(warp, own.sum), sum_in(warp, own.nonzero)};
  if (warp.lane() == 0 && warp.item() * kTileSize < job.weights.size) {
    job.of_tiles[warp.item()] = own;
  }
}

/// Over some turns: the shares of the light and of the heavy columns, and how many are light.
struct ShareTotals {
  Mass light, heavy;
  uint64_t lights;

  friend WARPDICE_FUNCTION ShareTotals operator+(const ShareTotals& a, const ShareTotals& b) {
    return {a.light + b.light, a.heavy + b.heavy, a.lights + b.lights};
  }
};

struct AliasJob {
  WeightArray weights;
  double largest;
  MassScale scale;
  /// The totals of each tile of turns, or once the lists are being written, those of the turns before it.
  ShareTotals* tiles;
  uint64_t lights;
  /// The lists: first the light columns, and then the heavy ones.
  Mass* running;
  uint32_t* numbers;
  detail::AliasColumn* columns;
};

/// A warp's sum of shares may pass 2^64.
template <class Sum>
__device__ __forceinline__ Mass wide_sum(uint64_t share, const Sum& sum) {
  return (Mass{sum(uint64_t{detail::high_half(share)})} << 32) + sum(uint64_t{detail::low_half(share)});
}

/// What sum() makes of the warp's columns.
template <class Sum>
__device__ __forceinline__ ShareTotals totals_by(uint64_t share, bool is_light, const Sum& sum) {
  return {wide_sum(is_light ? share : 0, sum), wide_sum(is_light ? 0 : share, sum), sum(is_light ? 1 : 0)};
}

__global__ void __launch_bounds__(kBlockThreads) tile_totals_kernel(AliasJob job) {
  const LaneGroup warp = kWholeWarp;
  const uint64_t size = job.weights.size;
  ShareTotals own{};
  for_each_in_tile(size, [&](uint64_t turn, bool is_there) {
    const uint64_t share = is_there ? random::share_of(job.weights[size - 1 - turn], job.largest) : 0;
    own = own + (is_there && job.scale.is_light(share) ? ShareTotals{share, 0, 1} : ShareTotals{0, share, 0});
  });
  const auto sum = [&](Mass mass) {
    return (Mass{sum_in(warp, static_cast<uint64_t>(mass >> 32))} << 32) +
           sum_in(warp, uint64_t{static_cast<uint32_t>(mass)});
  };
  own = {sum(own.light), sum(own.heavy), sum_in(warp, own.lights)};
  if (warp.lane() == 0 && warp.item() * kTileSize < size) {
    job.tiles[warp.item()] = own;
  }
}

__global__ void __launch_bounds__(kBlockThreads) lists_kernel(AliasJob job) {
  const LaneGroup warp = kWholeWarp;
  const MassScale& scale = job.scale;
  ShareTotals before = warp.item() * kTileSize < scale.size() ? job.tiles[warp.item()] : ShareTotals{};
  for_each_in_tile(scale.size(), [&](uint64_t turn, bool is_there) {
    const uint64_t column = scale.size() - 1 - turn;
    const uint64_t share = is_there ? random::share_of(job.weights[column], job.largest) : 0;
    const bool is_light = is_there && scale.is_light(share);
    const ShareTotals through = before + totals_by(share, is_light, [&](uint64_t x) { return running_sum(warp, x); });
    before = before + totals_by(share, is_light, [&](uint64_t x) { return sum_in(warp, x); });
    const uint64_t heavies = turn + 1 - through.lights;
    if (is_there) {
      const uint64_t entry = is_light ? through.lights - 1 : job.lights + heavies - 1;
      job.running[entry] = is_light ? scale.capacity() * through.lights - scale.mass_of(through.light)
                                    : scale.mass_of(through.heavy) - scale.capacity() * heavies;
      job.numbers[entry] = static_cast<uint32_t>(column);
    }
  });
}

/// The first entry from `first` to `end` that is at least `least`, or else `end`.
__device__ __forceinline__ uint64_t first_at_least(const Mass* running, uint64_t first, uint64_t end, Mass least) {
  while (first < end) {
    const uint64_t middle = first + (end - first) / 2;
    (running[middle] < least ? first : end) = running[middle] < least ? middle + 1 : middle;
  }
  return first;
}

/// A thread for each entry of the lists.
__global__ void __launch_bounds__(kBlockThreads) columns_kernel(AliasJob job) {
  const MassScale& scale = job.scale;
  const uint64_t entry = thread_number();
  if (entry >= scale.size()) {
    return;
  }
  const Mass own = job.running[entry];
  detail::AliasColumn column{0, job.numbers[entry]};
  if (entry < job.lights) {
    const Mass taken_before = entry > 0 ? job.running[entry - 1] : 0;
    column = {scale.threshold_of(scale.capacity() - (own - taken_before)),
              job.numbers[first_at_least(job.running, job.lights, scale.size(), taken_before)]};
  } else if (const uint64_t taker = first_at_least(job.running, 0, job.lights, own + 1); taker < job.lights) {
    // That light column takes more than this one can spare, so the next heavy one tops it up.
    column = {scale.threshold_of(scale.capacity() - (job.running[taker] - own)), job.numbers[entry + 1]};
  }
  job.columns[job.numbers[entry]] = column;
}

struct PickJob {
  Grid grid;
  Keys keys;
  kernel::Categorical table;
  void* out;
  DType dtype;
};

__global__ void __launch_bounds__(kBlockThreads) pick_kernel(const __grid_constant__ PickJob job) {
  if (thread_number() < job.grid.count) {
    const Offsets at = job.grid.locate(thread_number());
    runtime::store_bits(job.out, runtime::code_of(job.dtype), at.of[kOut],
                        static_cast<uint64_t>(draw_at(job.table, job.keys.place(at))));
  }
}

void build_columns(const Device& device, const WeightArray& weights, double largest, detail::AliasColumn* columns) {
  const uint64_t threads = weights.tiles() * kWarpSize;
  const Temporary<ShareTotals> tiles(device, weights.tiles());
  // The first pass only needs the sum of all shares, which any scale gives.
  AliasJob job{weights, largest, MassScale(weights.size, 1), tiles.data(), 0, nullptr, nullptr, columns};
  launch_threads(device, kByWeights, tile_totals_kernel, threads, job);
  std::vector<ShareTotals> totals = tiles.to_vector();
  const ShareTotals all = std::accumulate(totals.begin(), totals.end(), ShareTotals{});
  job.scale = MassScale(weights.size, all.light + all.heavy);

  launch_threads(device, kByWeights, tile_totals_kernel, threads, job);
  totals = tiles.to_vector();
  ShareTotals before{};
  for (ShareTotals& of_tile : totals) {
    of_tile = std::exchange(before, before + of_tile);
  }
  const Temporary<ShareTotals> starts(device, totals);
  const Temporary<Mass> running(device, weights.size);
  const Temporary<uint32_t> numbers(device, weights.size);
  job = {weights, largest, job.scale, starts.data(), before.lights, running.data(), numbers.data(), columns};
  launch_threads(device, kByWeights, lists_kernel, threads, job);
  launch_threads(device, kByWeights, columns_kernel, weights.size, job);
}

/// Times of arrival are counted by the exponent field of their doubles.
constexpr uint32_t kExponents = 2048;

struct RaceJob {
  WeightArray rates;
  detail::DrawPlace start;
  /// A count for each exponent, and then that of the runners that have been listed.
  unsigned long long* counts;
  /// Null while the runners are counted.
  Runner* runners;
  uint32_t last_exponent;
};

__global__ void __launch_bounds__(kBlockThreads) race_kernel(RaceJob job) {
  __shared__ uint32_t counts[kExponents];
  for (uint32_t exponent = threadIdx.x; exponent < kExponents; exponent += blockDim.x) {
    counts[exponent] = 0;
  }
  __syncthreads();
  for_each_in_tile(job.rates.size, [&](uint64_t k, bool is_there) {
    if (!is_there) {
      return;
    }
    const double clock =
        draw_at(kernel::Exponential<double>(1), {job.start.seed, job.start.stream, job.start.index + k});
    const auto exponent = static_cast<uint32_t>(detail::as_word(clock / job.rates[k]) >> 52) % kExponents;
    if (job.runners == nullptr) {
      atomicAdd(&counts[exponent], 1U);
    } else if (exponent <= job.last_exponent) {
      job.runners[atomicAdd(&job.counts[kExponents], 1ULL)] = {static_cast<std::int64_t>(k), clock, job.rates[k]};
    }
  });
  __syncthreads();
  for (uint32_t exponent = threadIdx.x; exponent < kExponents; exponent += blockDim.x) {
    if (counts[exponent] != 0) {
      atomicAdd(&job.counts[exponent], counts[exponent]);
    }
  }
}

}  // namespace

WeightSurvey survey_weights(const ConstArrayView& weights) {
  WeightSurvey all{};
  if (weights.size() > 0) {
    const runtime::cuda::CurrentDevice current(weights.device());
    const WeightArray array(weights);
    const Temporary<WeightSurvey> tiles(weights.device(), array.tiles());
    launch_threads(weights.device(), kByWeights, survey_kernel, array.tiles() * kWarpSize, {array, tiles.data()});
    for (const WeightSurvey& tile : tiles.to_vector()) {
      all = {std::max(all.largest, tile.largest), all.sum + tile.sum, all.nonzero + tile.nonzero};
    }
  }
  return all;
}

void fill_by_weights(const ArrayView& out, const ConstArrayView& weights, const DrawIndex& index) {
  const Device& device = out.device();
  const runtime::cuda::CurrentDevice current(device);
  check_output(kByWeights, out);
  if (weights.size() == 0 || weights.size() > std::numeric_limits<std::int32_t>::max()) {
    throw InvalidArgument("categorical: there must be from 1 to 2^31 - 1 weights, got " +
                          std::to_string(weights.size()));
  }
  const double largest = survey_weights(weights).largest;
  if (!detail::ScalarFormulas<double>::is_scale(largest)) {
    // The host's table says what is wrong.
    const Temporary<double> wide(device, weights.size());
    runtime::convert(weights, {device, wide.data(), DType::f64, weights.shape()});
    const std::vector<double> on_host = wide.to_vector();
    const Categorical refused(Device::cpu(), {on_host.data(), on_host.size()});
  }
  random::check_integer_output(kByWeights, out.dtype(), weights.size() - 1);
  runtime::Axes axes(out.shape());
  const Keys keys = lay_out(kByWeights, out, index, axes);
  if (out.size() == 0) {
    return;
  }
  check_memory(device, kByWeights, "the output", out.data(), out.dtype());
  const Temporary<detail::AliasColumn> columns(device, weights.size());
  build_columns(device, WeightArray(weights), largest, columns.data());
  const kernel::Categorical table({columns.data(), static_cast<uint32_t>(weights.size())});
  axes.simplify(kOut);
  for_each_grid(axes, [&](const Grid& grid) {
    launch_threads(device, kByWeights, pick_kernel, grid.count, {grid, keys, table, out.data(), out.dtype()});
  });
  device.synchronize();
}

std::vector<Runner> early_runners(const ConstArrayView& rates, uint64_t wanted, const DrawIndex& index) {
  const Device& device = rates.device();
  const runtime::cuda::CurrentDevice current(device);
  const Temporary<unsigned long long> counts(device, std::vector<unsigned long long>(kExponents + 1));
  RaceJob job{WeightArray(rates), {index.seed.value, index.stream.value, index.offset}, counts.data(), nullptr, 0};
  launch_threads(device, "choice", race_kernel, job.rates.tiles() * kWarpSize, job);
  const std::vector<unsigned long long> of_exponent = counts.to_vector();
  uint64_t early = of_exponent[0];
  while (early < wanted && job.last_exponent + 1 < kExponents) {
    early += of_exponent[++job.last_exponent];
  }
  const Temporary<Runner> runners(device, early);
  job.runners = runners.data();
  launch_threads(device, "choice", race_kernel, job.rates.tiles() * kWarpSize, job);
  return runners.to_vector();
}

}  // namespace warpdice::tensors::cuda
