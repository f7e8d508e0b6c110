// Shares jobs, tiles and bricks among threads.
#include "life/processor.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

#include "life/cpu/kernels.hpp"
#include "runtime/cpu/cpu.hpp"
#include "runtime/cpu/parallel.hpp"

namespace warpdice::life {

namespace cpu {
namespace {

std::uint64_t parts_of(std::uint64_t size, std::uint64_t each) { return (size + each - 1) / each; }

/// So many items of a job are worth a turn of a thread.
template <class AnyJob>
constexpr std::uint64_t kItemsInTurn = std::is_same_v<AnyJob, Activate> || std::is_same_v<AnyJob, PackRows> ? 4096
                                       : std::is_same_v<AnyJob, CopyBricks>                                 ? 1024
                                                                                                            : 256;

class CpuProcessor : public Processor {
 public:
  using Processor::Processor;

  [[nodiscard]] Costs costs() const override {
    // In the seconds of one core, since the threads serve both algorithms alike.
    const unsigned lanes = device().isa() == Isa::avx512 ? 16 : device().isa() == Isa::avx2 ? 8 : 4;
    return {.dense_step = 0.3e-6,
            .dense_word = 19e-9 / lanes,
            .row_unit = lanes,
            .sparse_step = 0.2e-6,
            .sparse_brick = 0.9e-6 + 6e-6 / lanes,
            .look = 3e-6,
            .change_over = 50e-6};
  }

  [[nodiscard]] std::uint64_t free_bytes() const override { return runtime::cpu::free_memory(); }

  void clear(void* data, std::size_t bytes) override {
    constexpr std::size_t kPiece = std::size_t{2} << 20;
    share_out(parts_of(bytes, kPiece), [&](std::uint64_t piece) {
      std::memset(static_cast<char*>(data) + piece * kPiece, 0, std::min(kPiece, bytes - piece * kPiece));
    });
  }

  Tally run(const Job& job) override {
    return std::visit([&](const auto& one) { return run_one(one); }, job);
  }

  void step(const KernelRule& rule, const Slab& slab, double /*cells_ahead*/) override {
    // A tile's first two layers only start its sums, so it is as deep as leaves each thread several.
    constexpr std::uint64_t kMinWords = 16384;
    const std::uint64_t across = parts_of(slab.pitch, kTileWords);
    const std::uint64_t in_layer = across * parts_of(slab.rows, kTileRows);
    const std::uint64_t words = std::uint64_t{std::max(slab.pitch, 8U)} * slab.rows * slab.layers;
    const int threads = words < kMinWords ? 1 : device().threads();
    const std::uint64_t cuts = threads == 1 ? 1 : parts_of(16 * static_cast<std::uint64_t>(threads), in_layer);
    const auto depth = static_cast<unsigned>(std::max<std::uint64_t>(parts_of(slab.layers, cuts), 32));
    const auto step_numbered = [&](std::uint64_t number) {
      const auto first = static_cast<unsigned>(number / in_layer * depth);
      const Tile tile{.first_word = static_cast<unsigned>(number % across * kTileWords),
                      .first_row = static_cast<unsigned>(number % in_layer / across * kTileRows),
                      .first_layer = first,
                      .layers = std::min(depth, slab.layers - first)};
      WARPDICE_FOR_ISA(device().isa(), step_tile(rule, slab, tile));
    };
    runtime::in_parallel(threads, in_layer * parts_of(slab.layers, depth), step_numbered);
  }

  void step(const KernelRule& rule, const BrickStep& bricks) override {
    constexpr std::uint64_t kInTurn = 32;
    share_out(parts_of(bricks.count, kInTurn), [&](std::uint64_t turn) {
      for (std::uint64_t entry = turn * kInTurn; entry < std::min(bricks.count, (turn + 1) * kInTurn); ++entry) {
        WARPDICE_FOR_ISA(device().isa(), step_brick(rule, bricks, entry));
      }
    });
  }

 private:
  void share_out(std::uint64_t turns, const auto& work) const { runtime::in_parallel(device().threads(), turns, work); }

  template <class AnyJob>
  Tally run_one(const AnyJob& job) const {
    // Few turns, so that threads seldom meet at the total.
    const std::uint64_t items = job.items();
    const std::uint64_t each =
        std::max(kItemsInTurn<AnyJob>, items / (16 * static_cast<std::uint64_t>(device().threads())));
    Tally total{};
    // An OpenMP critical section is global, so a fork could leave it locked for good.
    std::mutex mutex;
    share_out(parts_of(items, each), [&](std::uint64_t turn) {
      Tally own{};
      for (std::uint64_t item = turn * each, end = std::min(items, item + each); item < end; ++item) {
        if constexpr (std::is_same_v<AnyJob, Summarize>) {
          WARPDICE_FOR_ISA(device().isa(), summarize_brick(job, item, own));
        } else {
          job(item, own, &total);
        }
      }
      const std::scoped_lock lock(mutex);
      total.add(own);
    });
    return total;
  }
};

}  // namespace

ArenaRun run_arena(Isa isa, const KernelRule& rule, Arena& arena, unsigned max_generations) {
  return WARPDICE_FOR_ISA(isa, run_arena(rule, arena, max_generations));
}

}  // namespace cpu

std::unique_ptr<Processor> cpu_processor(const Device& device) { return std::make_unique<cpu::CpuProcessor>(device); }

}  // namespace warpdice::life
