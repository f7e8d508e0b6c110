// Shares the CPU's work among threads, and picks the instruction set.
#include <algorithm>
#include <cfenv>
#include <mutex>
#include <optional>

#include "random/tensors/call.hpp"
#include "random/tensors/cpu/kernels.hpp"
#include "random/tensors/shuffle.hpp"
#include "runtime/interrupt.hpp"
#include "warpdice/buffer.hpp"

namespace warpdice::tensors::cpu {
namespace {

/// Users' values may be subnormal, and their threads, such as XLA's, may have been told to flush those.
class DefaultArithmetic {
 public:
  DefaultArithmetic() {
    std::fegetenv(&callers_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultArithmetic() { std::fesetenv(&callers_); }
  DefaultArithmetic(const DefaultArithmetic&) = delete;
  DefaultArithmetic& operator=(const DefaultArithmetic&) = delete;

 private:
  std::fenv_t callers_{};
};

/// Calls work(first, end) for ranges that cover `count` items, each of which is as much work as `cost` elements.
template <class Work>
void for_each_range(const Device& device, uint64_t count, uint64_t cost, const Work& work) {
  // Less work than two such ranges does not repay waking a thread.
  constexpr uint64_t kRangeCost = 1U << 15;
  const uint64_t length = std::max<uint64_t>(kRangeCost / cost, 1);
  const uint64_t ranges = (count - 1) / length + 1;
  const auto do_range = [&](uint64_t range) {
    const DefaultArithmetic arithmetic;
    work(range * length, std::min(count, (range + 1) * length));
  };
  const auto threads = std::clamp<uint64_t>(ranges / 2, 1, static_cast<unsigned>(device.threads()));
  runtime::for_each_interruptibly(static_cast<int>(threads), ranges, std::cref(do_range));
}

/// Calls work(at, count) for runs along the fastest axis that cover the grid.
template <class Work>
void for_each_run(const Device& device, const Grid& grid, uint64_t cost, const Work& work) {
  for_each_range(device, grid.count, cost, [&](uint64_t first, uint64_t end) {
    while (first < end) {
      const uint64_t count = std::min({end - first, grid.length() - first % grid.length(), uint64_t{kMaxRun}});
      work(grid.locate(first), static_cast<uint32_t>(count));
      first += count;
    }
  });
}

/// Keeps the report about the first element of the output, whichever thread finds it.
class FirstFault {
 public:
  void note(const runtime::Fault& fault) {
    const std::scoped_lock lock(mutex_);
    if (!first_ || fault.index < first_->index) {
      first_ = fault;
    }
  }

  void raise_any() const {
    if (first_) {
      runtime::report(*first_);
    }
  }

 private:
  std::mutex mutex_;
  std::optional<runtime::Fault> first_;
};

void summarise_rows(const Device& device, const CategoricalJob& job) {
  const auto weigh = WARPDICE_FOR_ISA(device.isa(), weigh_segment);
  for_each_range(device, job.grid.count * job.segments, job.size_of_segment(0) + 32, [&](uint64_t first, uint64_t end) {
    for (uint64_t item = first; item < end; ++item) {
      const Offsets at = job.grid.locate(item / job.segments);
      const uint64_t segment = item % job.segments;
      uint64_t* const sums =
          job.keeps_sums ? job.category_sums + at.of[kRow] * job.categories + segment * kSegmentSize : nullptr;
      const Summary summary = weigh(job, at.of[kInput], segment, sums);
      if (job.segments > 1) {
        job.summaries[at.of[kRow] * job.segments + segment] = summary;
      }
    }
  });
}

void sum_segments(const Device& device, const CategoricalJob& job) {
  for_each_range(device, job.rows, 16 * job.segments, [&](uint64_t first, uint64_t end) {
    for (uint64_t row = first; row < end; ++row) {
      const std::span summaries(job.summaries + row * job.segments, job.segments);
      const double largest = std::ranges::max(summaries, {}, &Summary::largest).largest;
      for (uint64_t segment = 0, sum = 0; segment < job.segments; ++segment) {
        sum += job.input_type == DType::f64 ? job.segment_weight(summaries[segment], largest)
                                            : job.segment_weight(summaries[segment], static_cast<float>(largest));
        job.segment_sums[row * job.segments + segment] = sum;
      }
    }
  });
}

uint64_t drawn_category(Isa isa, const CategoricalJob& job, const Offsets& at, DrawWords words) {
  if (job.keeps_sums) {
    return job.searched_category(at.of[kRow], words);
  }
  const uint64_t segment = job.searched_segment(at.of[kRow], words);
  if (segment == kNoCategory) {
    return kNoCategory;
  }
  uint64_t sums[kSegmentSize];
  WARPDICE_FOR_ISA(isa, weigh_segment)(job, at.of[kInput], segment, sums);
  return segment * kSegmentSize + inverted(sums, job.size_of_segment(segment), words.for_category);
}

void draw_categories(const Device& device, const CategoricalJob& job, FirstFault& faults) {
  const uint64_t cost = 64 + (job.keeps_sums ? 0 : job.size_of_segment(0));
  for_each_run(device, job.grid, cost, [&](Offsets at, uint32_t count) {
    uint64_t seed = job.keys.place(at).seed;
    detail::PhiloxKey key = categorical_key(seed);
    for (uint32_t k = 0; k < count; ++k, at = job.grid.along(at, 1)) {
      const detail::DrawPlace place = job.keys.place(at);
      key = std::exchange(seed, place.seed) == place.seed ? key : categorical_key(place.seed);
      const uint64_t category = drawn_category(device.isa(), job, at, draw_words(key, place));
      runtime::store_bits(job.out, runtime::code_of(job.out_type), at.of[kOut], category);
      if (category == kNoCategory) {
        runtime::Fault fault = job.fault;
        fault.index = at.of[kPlace];
        faults.note(fault);
      }
    }
  });
}

void look_up_run(Isa isa, const ShuffleJob& job, const Offsets& start, uint32_t count, FirstFault& faults) {
  const kernel::Shuffle& order = job.order;
  uint64_t arguments[kMaxRun];
  uint64_t results[kMaxRun];
  for (uint32_t k = 0; k < count; ++k) {
    results[k] = arguments[k] = job.argument(job.grid.along(start, k));
  }
  WARPDICE_FOR_ISA(isa, apply_network)(network_of(order), job.is_inverse, results, count);
  const uint32_t out_type = runtime::code_of(job.out_type);
  for (uint32_t k = 0; k < count; ++k) {
    if (arguments[k] >= order.size()) {
      faults.note(job.fault_at(job.grid.along(start, k)));
      results[k] = kernel::Shuffle::kNone;
    } else if (results[k] >= order.size()) {
      results[k] = job.is_inverse ? order.index(arguments[k]) : order[arguments[k]];
    }
    runtime::store_bits(job.out, out_type, start.of[kOut] + k * job.grid.step(kOut), results[k]);
  }
}

}  // namespace

void run(const Device& device, const ElementwiseJob& job) {
  const auto transform = WARPDICE_FOR_ISA(device.isa(), transform_run);
  for_each_run(device, job.grid, 1, [&](const Offsets& at, uint32_t count) { transform(job, at, count); });
}

void run(const Device& device, CategoricalJob job, const runtime::Axes& rows, const runtime::Axes& draws) {
  Buffer<uint64_t> scratch(device, job.scratch_words());
  job.place_scratch(scratch.data());
  if (scratch.size() > 0) {
    for_each_grid(rows, [&](const Grid& grid) {
      job.grid = grid;
      summarise_rows(device, job);
    });
  }
  if (job.segments > 1) {
    sum_segments(device, job);
  }
  FirstFault faults;
  for_each_grid(draws, [&](const Grid& grid) {
    job.grid = grid;
    draw_categories(device, job, faults);
  });
  faults.raise_any();
}

void run(const Device& device, ShuffleJob job, const runtime::Axes& axes) {
  FirstFault faults;
  for_each_grid(axes, [&](const Grid& grid) {
    job.grid = grid;
    for_each_run(device, grid, 4,
                 [&](const Offsets& at, uint32_t count) { look_up_run(device.isa(), job, at, count, faults); });
  });
  faults.raise_any();
}

}  // namespace warpdice::tensors::cpu
