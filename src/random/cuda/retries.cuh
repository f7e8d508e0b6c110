// Gathers a block's unsettled values into a queue in shared memory, so that full warps retry them.
#pragma once

#include <cstdint>

namespace warpdice::random::cuda {

/// A thread's values, with a bit for each. Made says what the two masks mean.
struct Marks {
  std::uint32_t unsettled = 0, undecided = 0;

  template <class Made>
  __device__ __forceinline__ void add(const Made& made, unsigned first_bit) {
    unsettled |= made.unsettled << first_bit;
    undecided |= made.undecided << first_bit;
  }
};

enum class Outcome : unsigned { settled, rejected, undecided };

/// For an exact attempt, or for an Estimate of estimates.cuh.
template <class Attempt>
__device__ __forceinline__ Outcome outcome_of(const Attempt& attempt) {
  if constexpr (requires { attempt.excess; }) {
    return attempt.is_accepted() ? Outcome::settled : attempt.is_undecided() ? Outcome::undecided : Outcome::rejected;
  } else {
    return attempt.accepted ? Outcome::settled : Outcome::rejected;
  }
}

inline constexpr unsigned kMaxRounds = 2;

/// The entries that the first attempts have queued, and then each round.
struct alignas(16) QueueCounts {
  unsigned from[kMaxRounds + 1];

  /// A barrier must follow.
  __device__ __forceinline__ void clear() {
    if (threadIdx.x == 0) {
      *this = {};
    }
  }
};

/// An entry of the queue is a bit, a thread and an attempt, from its lowest digits up.
inline constexpr unsigned kMaskBits = 32;
inline constexpr unsigned kAttemptUnit = 256 * kMaskBits;

template <unsigned Capacity>
__device__ __forceinline__ std::uint16_t* shared_queue() {
  static_assert(Capacity <= kAttemptUnit);
  __shared__ std::uint16_t queue[Capacity];
  return queue;
}

/// Calls entry_of(bit) for each bit of the mask, and appends what it gives.
template <class EntryOf>
__device__ __forceinline__ void enqueue(std::uint16_t* queue, unsigned& queued, std::uint32_t mask,
                                        const EntryOf& entry_of) {
  if (mask != 0) {
    unsigned end = atomicAdd(&queued, static_cast<unsigned>(__popc(mask)));
    do {
      const auto bit = static_cast<unsigned>(31 - __clz(static_cast<int>(mask)));
      queue[end++] = static_cast<std::uint16_t>(entry_of(bit));
      mask ^= 1U << bit;
    } while (mask != 0);
  }
  // This also orders the first attempts' stores before those that replace them.
  __syncthreads();
}

/// All threads of the block call it, with `queued` cleared. retry(thread, bit, attempt) makes an attempt at the value
/// that this bit of that thread's marks stands for, stores it if it is accepted, and returns the Outcome.
template <unsigned Capacity, std::uint32_t FirstRetry, class Retry>
__device__ __forceinline__ void settle_block(Marks marks, QueueCounts& queued, const Retry& retry) {
  std::uint16_t* const queue = shared_queue<Capacity>();
  enqueue(queue, queued.from[0], marks.unsettled, [](unsigned bit) { return threadIdx.x * kMaskBits + bit; });
  // One attempt a turn: a lane whose value is settled goes on to its next, and does not wait for the others'.
  std::uint32_t attempt = FirstRetry;
  for (unsigned entry = threadIdx.x; entry < queued.from[0];) {
    __builtin_assume(attempt != 0 || FirstRetry == 0);
    const bool settled = retry(queue[entry] / kMaskBits, queue[entry] % kMaskBits, attempt) == Outcome::settled;
    entry += settled ? blockDim.x : 0;
    attempt = settled ? FirstRetry : attempt + 1;
  }
}

/// Undecided values start at attempt 0, and the others at 1.
__device__ __forceinline__ void enqueue_estimated(std::uint16_t* queue, unsigned& queued, Marks marks) {
  enqueue(queue, queued, marks.unsettled, [&](unsigned bit) {
    return threadIdx.x * kMaskBits + bit + ((marks.undecided >> bit & 1U) != 0 ? 0 : kAttemptUnit);
  });
}

/// Settles entries that each say at which attempt they start.
template <class Retry>
__device__ __forceinline__ void settle_entries(const std::uint16_t* queue, unsigned begin, unsigned end,
                                               const Retry& retry) {
  std::uint32_t failures = 0;
  for (unsigned entry = begin + threadIdx.x; entry < end;) {
    const unsigned item = queue[entry];
    const bool settled =
        retry(item % kAttemptUnit / kMaskBits, item % kMaskBits, item / kAttemptUnit + failures) == Outcome::settled;
    entry += settled ? blockDim.x : 0;
    failures = settled ? 0 : failures + 1;
  }
}

/// settle_block for first attempts that may have been estimated.
template <unsigned Capacity, class Retry>
__device__ __forceinline__ void settle_estimated(Marks marks, QueueCounts& queued, const Retry& retry) {
  enqueue_estimated(shared_queue<Capacity>(), queued.from[0], marks);
  settle_entries(shared_queue<Capacity>(), 0, queued.from[0], retry);
}

/// The same, but round k first makes attempt k by `quick`, which may leave it undecided. A round queues what is left
/// again, so that a few values do not keep every warp for another turn.
template <unsigned Capacity, unsigned Rounds, class Quick, class Retry>
__device__ __forceinline__ void settle_in_rounds(Marks marks, QueueCounts& queued, const Quick& quick,
                                                 const Retry& retry) {
  static_assert(Rounds <= kMaxRounds);
  // Fewer would not repay the barrier.
  constexpr unsigned kMinEntries = 64;
  std::uint16_t* const queue = shared_queue<Capacity>();
  enqueue_estimated(queue, queued.from[0], marks);
  unsigned begin = 0;
  unsigned end = queued.from[0];
  // A round needs room to queue every entry again.
#pragma unroll 1
  for (unsigned round = 1; round <= Rounds && end - begin >= kMinEntries && 2 * end - begin <= Capacity; ++round) {
    for (unsigned entry = begin + threadIdx.x; entry < end; entry += blockDim.x) {
      // An entry that is still at an earlier attempt waits for the exact one.
      const unsigned item = queue[entry] - round * kAttemptUnit;
      const Outcome outcome =
          item < kAttemptUnit ? quick(item / kMaskBits, item % kMaskBits, round) : Outcome::undecided;
      if (outcome != Outcome::settled) {
        queue[end + atomicAdd(&queued.from[round], 1U)] =
            static_cast<std::uint16_t>(item + (outcome == Outcome::rejected ? round + 1 : round) * kAttemptUnit);
      }
    }
    __syncthreads();
    begin = end;
    end += queued.from[round];
  }
  settle_entries(queue, begin, end, retry);
}

}  // namespace warpdice::random::cuda
