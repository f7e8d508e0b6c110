// Fills of single values on the CPU. The SIMD code takes contiguous chunks in its own types, so whatever is strided,
// broadcast or of another type is gathered into a thread's buffers first, or scattered from them afterwards.
#include <algorithm>
#include <memory>
#include <mutex>
#include <optional>

#include "random/backends.hpp"
#include "random/catalogue.hpp"
#include "random/cpu/kernels.hpp"
#include "random/cpu/threads.hpp"
#include "runtime/arrays/strided.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::random::cpu {
namespace {

using runtime::Layout;

struct Buffers {
  alignas(64) std::uint64_t parameters[kMaxParameters][kSmallChunkSize];
  alignas(64) std::uint64_t values[kSmallChunkSize];
};

Buffers& own_buffers() {
  thread_local const auto buffers = std::make_unique_for_overwrite<Buffers>();
  return *buffers;
}

/// The elements in the leading axes along which an array moves on by `step` from each element to the next.
std::uint64_t run_length(const Layout& layout, std::size_t array, std::uint64_t step) {
  std::uint64_t length = 1;
  for (std::size_t axis = 0; axis < layout.rank && layout.stride[array][axis] == step * length; ++axis) {
    length *= layout.size[axis];
  }
  return length;
}

/// Calls visit(dtype) with a constant for the common types, so that the loops inside lose their switch.
template <class Visitor>
void with_constant(DType dtype, const Visitor& visit) {
  if (dtype == DType::f32) {
    visit(std::integral_constant<DType, DType::f32>{});
  } else if (dtype == DType::f64) {
    visit(std::integral_constant<DType, DType::f64>{});
  } else if (dtype == DType::i64) {
    visit(std::integral_constant<DType, DType::i64>{});
  } else {
    visit(dtype);
  }
}

template <class Input>
void gather(const ElementRequest& request, int k, std::uint64_t first, unsigned count, Input* __restrict to) {
  const Operand operand = request.operands[k];
  const std::size_t row = kFirstParameter + static_cast<std::size_t>(k);
  const std::uint64_t stride = request.layout.stride[row][0];
  with_constant(operand.dtype, [&](auto dtype) {
    runtime::for_each_stretch(request.layout, row, first, count, [&](auto offset, auto length, auto done) {
      for (std::uint64_t step = 0; step < length; ++step) {
        to[done + step] = runtime::load_as<Input>(operand.array, dtype, offset + step * stride);
      }
    });
  });
  if (operand.is_reciprocal) {
    std::transform(to, to + count, to, [](Input value) { return 1 / value; });
  }
}

/// Returns whether the output's type could hold the support of every element.
bool scatter(const ElementRequest& request, std::uint64_t first, unsigned count, const void* values) {
  const std::uint64_t stride = request.layout.stride[kOut][0];
  bool all_covered = true;
  const auto for_each = [&](const auto& store) {
    runtime::for_each_stretch(request.layout, kOut, first, count, [&](auto offset, auto length, auto done) {
      for (std::uint64_t step = 0; step < length; ++step) {
        store(done + step, offset + step * stride);
      }
    });
  };
  if (runtime::is_half(runtime::code_of(request.target.dtype))) {
    for_each([&](std::uint64_t k, std::uint64_t offset) {
      all_covered &= store_half(request, first + k, offset, static_cast<const float*>(values)[k]);
    });
  } else {
    with_width(request.draws.width, [&]<class T>(T) {
      auto* const out = static_cast<char*>(request.draws.out);
      for_each([&](std::uint64_t k, std::uint64_t offset) {
        __builtin_memcpy(out + static_cast<std::int64_t>(offset * sizeof(T)), static_cast<const T*>(values) + k,
                         sizeof(T));
      });
    });
  }
  return all_covered;
}

template <class Input>
class ElementFiller {
 public:
  ElementFiller(const Device& device, const ElementRequest& request)
      : device_(device), request_(request), layout_(request.layout), search_(count_edges(request)) {
    // A run is consecutive draws of one seed and stream.
    run_length_ = std::min({run_length(layout_, kIndex, 1), key_run(request.seeds, kSeeds),
                            key_run(request.streams, kStreams), key_run(request.offsets, kOffsets)});
    const bool is_half = runtime::is_half(runtime::code_of(request.target.dtype));
    stages_output_ = is_half || run_length(layout_, kOut, 1) < run_length_;
    const SamplerInfo& sampler = *request.sampler;
    const bool makes_counts = sampler.is_integer && !sampler.is_pick && !search_;
    bool uses_buffers = stages_output_ || makes_counts || sampler.is_compound;
    for (std::size_t k = 0; k < kMaxParameters; ++k) {
      const Operand& operand = request.operands[k];
      gathers_[k] = operand.array != nullptr && (operand.dtype != kDTypeOf<Input> || operand.is_reciprocal ||
                                                 run_length(layout_, kFirstParameter + k, 1) < run_length_);
      uses_buffers = uses_buffers || gathers_[k];
      job_.numbers[k] = operand.number;
    }
    chunk_size_ = uses_buffers ? kSmallChunkSize : kChunkSize;
    job_.target = request.target;
    job_.target.dtype = is_half ? DType::f32 : request.target.dtype;
    job_.width = is_half ? sizeof(float) : request.draws.width;
    job_.setup = &request.setup;
    job_.search = search_ ? &*search_ : nullptr;
  }

  void run() {
    // This many chunks cover a run wherever it starts, and the last may be empty.
    const std::uint64_t chunks_in_run = (run_length_ + chunk_size_ - 2) / chunk_size_ + 1;
    const std::uint64_t chunks = request_.draws.count / run_length_ * chunks_in_run;
    const auto fill_numbered = [&](std::uint64_t number) {
      fill_chunk(number / chunks_in_run, number % chunks_in_run);
    };
    runtime::for_each_interruptibly(threads_for(device_, chunks, request_.draws.count), chunks,
                                    std::cref(fill_numbered));
    if (first_fault_) {
      runtime::report(*first_fault_);
    }
  }

 private:
  [[nodiscard]] std::uint64_t key_run(const std::uint64_t* keys, LayoutRow row) const {
    return keys == nullptr ? request_.draws.count : run_length(layout_, row, 0);
  }

  void fill_chunk(std::uint64_t run, std::uint64_t number) {
    const runtime::Offsets at = runtime::locate(&layout_, 0, run * run_length_);
    const auto key = [&](const std::uint64_t* keys, LayoutRow row, std::uint64_t otherwise) {
      return keys == nullptr ? otherwise : keys[static_cast<std::int64_t>(at.of[row])];
    };
    const std::uint64_t run_index = request_.draws.offset + at.of[kIndex] + key(request_.offsets, kOffsets, 0);
    // Chunks end at multiples of their size, so that the upper half of Philox's counter is the same throughout one.
    const std::uint64_t end = (number + 1) * chunk_size_ - run_index % chunk_size_;
    const std::uint64_t skipped = end - std::min(end, chunk_size_);
    if (skipped >= run_length_) {
      return;
    }
    const auto count = static_cast<unsigned>(std::min(end, run_length_) - skipped);
    const std::uint64_t first = run * run_length_ + skipped;
    ChunkJob job = job_;
    job.seed = key(request_.seeds, kSeeds, request_.draws.seed);
    job.stream = key(request_.streams, kStreams, request_.draws.stream);
    job.chunk = {.first_index = run_index + skipped, .count = count};
    for (int k = 0; k < kMaxParameters; ++k) {
      const Operand& operand = request_.operands[k];
      if (gathers_[k]) {
        job.arrays[k] = own_buffers().parameters[k];
        gather(request_, k, first, count, reinterpret_cast<Input*>(own_buffers().parameters[k]));
      } else {
        job.arrays[k] = runtime::advanced(operand.array, operand.dtype, at.of[kFirstParameter + k] + skipped);
      }
    }
    job.out = stages_output_ ? own_buffers().values
                             : runtime::advanced(request_.draws.out, request_.target.dtype, at.of[kOut] + skipped);
    bool all_valid = with_sampler(request_.sampler->number,
                                  [&](auto tag) { return WARPDICE_FOR_ISA(device_.isa(), fill_chunk(tag, job)); });
    all_valid &= !stages_output_ || scatter(request_, first, count, job.out);
    if (!all_valid) {
      note_bad_element(job, first);
    }
  }

  [[nodiscard]] bool is_valid(const ChunkJob& job, std::uint64_t first, unsigned k) const {
    Number numbers[kMaxParameters];
    for (int p = 0; p < kMaxParameters; ++p) {
      numbers[p] = job.arrays[p] == nullptr ? job.numbers[p] : number_from(static_cast<const Input*>(job.arrays[p])[k]);
    }
    return request_.sampler->takes(numbers, job.target) &&
           (!has_varying_support(request_) ||
            runtime::half_covers(runtime::code_of(request_.target.dtype), support_at(request_, first + k)));
  }

  /// Keeps the first of all, so that the message does not depend on the threads.
  void note_bad_element(const ChunkJob& job, std::uint64_t first) {
    unsigned bad = 0;
    while (bad + 1 < job.chunk.count && is_valid(job, first, bad)) {
      ++bad;
    }
    const runtime::Fault fault = fault_at<Input>(request_, first + bad);
    const std::scoped_lock lock(fault_mutex_);
    if (!first_fault_ || fault.index < first_fault_->index) {
      first_fault_ = fault;
    }
  }

  const Device& device_;
  const ElementRequest& request_;
  const Layout& layout_;
  std::optional<CountEdges> search_;
  std::uint64_t run_length_ = 0;
  std::uint64_t chunk_size_ = 0;
  bool stages_output_ = false;
  bool gathers_[kMaxParameters]{};
  /// What all chunks have in common.
  ChunkJob job_{};
  std::mutex fault_mutex_;
  std::optional<runtime::Fault> first_fault_;
};

}  // namespace

void fill(const Device& device, std::string_view operation, const ElementRequest& request) {
  trace_fill(device, operation, request.draws.count);
  with_input_type(request, [&]<class Input>(Input) { ElementFiller<Input>(device, request).run(); });
}

}  // namespace warpdice::random::cpu
