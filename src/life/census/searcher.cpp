#include "life/census/searcher.hpp"

#include <atomic>
#include <cstring>

#include "life/builder.hpp"
#include "life/cpu/kernels.hpp"
#include "life/cycles/watch.hpp"
#include "life/objects/ash.hpp"
#include "life/soup.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"

namespace warpdice::life {
namespace {

Point checked_soup_size(const CensusOptions& options) {
  constexpr std::int64_t kUsualSide = 16;
  constexpr double kMaxCells = 1 << 24;
  const Point size =
      options.soup.size.value_or(Point{kUsualSide, kUsualSide, options.rule.is_planar() ? 1 : kUsualSide});
  const Space space{size, Boundary::unbounded};
  check_space(options.rule, space);
  soup_box(space, options.soup);
  if (volume_of(size) > kMaxCells) {
    fail("census: a soup may have at most 2^24 cells, got {}", size_text(size));
  }
  // Within these, no cell can leave the range of the coordinates.
  if (options.max_generations == 0 || options.max_generations > kReach / 2 || max_of(size) > kReach / 4) {
    fail("census: the limit of generations must be from 1 to 2^23, and a soup's sides at most 2^22, got {} and {}",
         options.max_generations, size_text(size));
  }
  if (options.max_population == 0U) {
    fail("census: the limit of cells must be at least 1");
  }
  return size;
}

/// A bit for each of the bytes, which are 0 or 1. It may read up to 7 bytes more.
std::uint32_t bits_of_row(const std::uint8_t* bytes, unsigned count) {
  std::uint32_t bits = 0;
  for (unsigned k = 0; k < count; k += 8) {
    std::uint64_t eight = 0;
    std::memcpy(&eight, bytes + k, sizeof eight);
    bits |= static_cast<std::uint32_t>((eight * 0x0102040810204080) >> 56) << k;
  }
  return bits & ((1U << count) - 1);
}

}  // namespace

bool fits_arena(Point soup_size) { return max_of(soup_size) <= kMaxArenaSoupSide; }

/// One thread's memory and counts.
class Searcher::Worker {
 public:
  Worker(Searcher& searcher, const Device& cpu)
      : searcher_(searcher), options_(searcher.options_), cpu_(Device::cpu({.threads = 1, .isa_limit = cpu.isa()})) {}

  void run_soup(Stream stream) {
    const auto volume = static_cast<std::size_t>(volume_of(searcher_.size_));
    bytes_.resize(volume + sizeof(std::uint64_t));
    draw_soup(cpu_, {options_.soup.density, options_.soup.seed, stream}, searcher_.draws_, {bytes_.data(), volume});
    if (!searcher_.uses_arena_) {
      follow(stream, pattern_of_grid(bytes_, box_at({}, searcher_.size_)), 0);
      return;
    }
    pour();
    const ArenaRun run = cpu::run_arena(cpu_.isa(), searcher_.kernel_rule_, *arena_, searcher_.arena_generations_);
    if (run.ending == ArenaEnding::extinct) {
      ++counts.extinct;
    } else {
      finish(stream, run, drained());
    }
  }

  /// Goes on from what an arena held at its end.
  void finish(Stream stream, ArenaRun run, std::span<std::uint32_t> arena_cells) {
    std::ranges::sort(arena_cells);
    cells_.clear();
    // A plane steps fastest as the first layer of its bricks.
    const std::int64_t floor = options_.rule.is_planar() ? corner().z : 0;
    for (const std::uint32_t cell : arena_cells) {
      const std::int64_t place = cell >> 8;
      cells_.push_back({{place % kArenaSide, place / kArenaSide % kArenaSide, place / kArenaSide / kArenaSide - floor},
                        static_cast<std::uint8_t>(cell)});
    }
    // Where a few cells have reached a face, they are most often a glider that leaves the rest behind.
    constexpr std::size_t kFewCells = 64;
    constexpr std::uint64_t kShortPeriod = 4;
    const bool repeats = run.ending == ArenaEnding::repeats;
    const bool may_be_ash = (repeats || cells_.size() <= kFewCells) && cells_.size() <= searcher_.max_population_;
    if (!may_be_ash || !count_ash(stream, cells_, repeats ? kArenaHistory : kShortPeriod)) {
      follow(stream, Pattern(cells_), run.generations);
    }
  }

  Counts counts;

 private:
  /// Where a soup starts, in the middle of the arena.
  [[nodiscard]] Point corner() const { return each_axis(cube(kArenaSide) - searcher_.size_, cube(2), std::divides{}); }

  /// Puts the soup in the empty arena.
  void pour() {
    if (!arena_) {
      arena_ = std::make_unique<Arena>();
    }
    const auto [width, height, depth] = searcher_.size_;
    const Point start = corner();
    const std::uint8_t* row = bytes_.data();
    for (std::int64_t z = start.z; z < start.z + depth; ++z) {
      for (std::int64_t y = start.y; y < start.y + height; ++y, row += width) {
        arena_->words[0][z + 1][y + 1] = bits_of_row(row, static_cast<unsigned>(width)) << start.x;
      }
    }
    arena_->rows = ((1U << height) - 1) << start.y;
    arena_->layers = ((1U << depth) - 1) << start.z;
  }

  /// Takes the cells out of the arena.
  std::span<std::uint32_t> drained() {
    const unsigned planes = planes_for(options_.rule.states());
    arena_cells_.clear();
    for (std::uint32_t layers = arena_->layers; layers != 0; layers &= layers - 1) {
      for (std::uint32_t rows = arena_->rows; rows != 0; rows &= rows - 1) {
        const unsigned z = low_bit(layers);
        const unsigned y = low_bit(rows);
        list_arena_row(
            y, z, planes, [&](unsigned plane) { return arena_->words[plane][z + 1][y + 1]; },
            [&](std::uint32_t cell) { arena_cells_.push_back(cell); });
        for (unsigned plane = 0; plane < planes; ++plane) {
          arena_->words[plane][z + 1][y + 1] = 0;
        }
      }
    }
    return arena_cells_;
  }

  /// Counts the objects, if the cells have settled.
  bool count_ash(Stream stream, std::span<const Cell> cells, std::uint64_t max_period) {
    const std::optional<Ash> ash = ash_of(cells, searcher_.catalogue_, max_period);
    for (const PlacedCluster& placed : ash ? std::span(*ash) : std::span<const PlacedCluster>()) {
      for (const Cluster::Part& part : placed.cluster->parts(searcher_.catalogue_.stepper())) {
        counts.add(part.object, {1, stream});
      }
    }
    return ash.has_value();
  }

  /// Runs the cells in open space, to whatever end.
  void follow(Stream stream, const Pattern& start, std::uint64_t generation) {
    Life run(cpu_, {options_.rule, {.boundary = Boundary::unbounded}, start, generation}, {.skips_ahead = false});
    PopulationWatch watch;
    // The largest populations in each half of the time.
    std::uint64_t peaks[2]{};
    for (;;) {
      const Summary now = run.summary();
      const std::uint64_t cells = now.population + now.decaying;
      const std::uint64_t left = options_.max_generations - run.generation();
      if (cells == 0) {
        ++counts.extinct;
        return;
      }
      if (cells > searcher_.max_population_) {
        add_to(counts.growing, {1, stream});
        return;
      }
      if (const std::optional<std::uint64_t> samples = watch.add(now, left == 0); samples && cells <= kMaxAshCells) {
        const std::uint64_t max_period = period_to_try(*samples * PopulationWatch::kStride, run.generation());
        if (count_ash(stream, run.world().pattern.cells(), max_period)) {
          return;
        }
      }
      std::uint64_t& peak = peaks[left < run.generation() ? 1 : 0];
      peak = std::max(peak, cells);
      if (left == 0) {
        add_to(peaks[0] > 0 && 4 * peaks[1] > 5 * peaks[0] ? counts.growing : counts.unsettled, {1, stream});
        return;
      }
      run.step(std::min(left, PopulationWatch::kStride));
    }
  }

  Searcher& searcher_;
  const CensusOptions& options_;
  Device cpu_;
  std::vector<std::uint8_t> bytes_;
  std::unique_ptr<Arena> arena_;
  std::vector<std::uint32_t> arena_cells_;
  std::vector<Cell> cells_;
};

Searcher::Searcher(const CensusOptions& options, bool uses_arena)
    : options_(options),
      size_(checked_soup_size(options)),
      max_population_(options.max_population.value_or(
          std::max<std::uint64_t>(8 * static_cast<std::uint64_t>(volume_of(size_)), 1 << 14))),
      uses_arena_(uses_arena && fits_arena(size_)),
      arena_generations_(static_cast<unsigned>(std::min<std::uint64_t>(options.max_generations, kMaxArenaGenerations))),
      kernel_rule_(options.rule),
      draws_(symmetric_draws(options.rule, options.soup.symmetry, size_)),
      catalogue_(options.rule) {
  options_.soup.size = size_;
  options_.max_population = max_population_;
}

Counts Searcher::in_parallel(const Device& cpu, std::uint64_t count,
                             const std::function<void(Worker&, std::uint64_t)>& work) {
  const auto threads = static_cast<std::uint64_t>(cpu.threads());
  // Some soups take a thousand times as long as others, so the turns are short.
  const std::uint64_t in_turn = std::clamp<std::uint64_t>(count / threads / 64, 1, 32);
  std::atomic<std::uint64_t> next = 0;
  std::mutex mutex;
  Counts counts;
  runtime::for_each_interruptibly(cpu.threads(), std::min(threads, count), [&](std::uint64_t) {
    Worker worker(*this, cpu);
    for (std::uint64_t first = next.fetch_add(in_turn); first < count; first = next.fetch_add(in_turn)) {
      runtime::allow_interrupt();
      for (std::uint64_t k = first; k < std::min(first + in_turn, count); ++k) {
        work(worker, k);
      }
    }
    const std::scoped_lock lock(mutex);
    counts.add(worker.counts);
  });
  return counts;
}

Counts Searcher::search_on_gpu(const Device& gpu, const Device& cpu, std::uint64_t first, std::uint64_t count) {
  constexpr std::uint64_t kMaxBatch = 1 << 17;
  constexpr std::uint64_t kCellsForEach = 128;
  const std::uint64_t batch_size = std::min(count, kMaxBatch);
  Buffer<std::uint32_t> draws(gpu, draws_.size());
  copy(draws_, draws.span());
  Buffer<unsigned long long> totals(gpu, 2);
  Buffer<Survivor> survivors(gpu, batch_size);
  Buffer<std::uint32_t> cells(gpu, batch_size * kCellsForEach);
  const auto launch = [&](std::uint64_t done) {
    const auto soups = static_cast<std::uint32_t>(std::min(batch_size, count - done));
    launch_soups(
        gpu, kernel_rule_,
        {options_.soup.seed, first + done, soups, options_.soup.density, size_, draws_.empty() ? nullptr : draws.data(),
         arena_generations_, totals.data(), survivors.data(), cells.data(), static_cast<std::uint32_t>(cells.size())});
  };
  Counts counts;
  std::vector<unsigned long long> own_totals(2);
  std::vector<Survivor> own_survivors;
  std::vector<std::uint32_t> own_cells;
  launch(0);
  for (std::uint64_t done = 0; done < count; done += batch_size) {
    copy(totals, Span<unsigned long long>(own_totals));
    own_survivors.resize(own_totals[0]);
    own_cells.resize(std::min<std::size_t>(own_totals[1], cells.size()));
    copy(survivors.span().subspan(0, own_survivors.size()), Span<Survivor>(own_survivors));
    copy(cells.span().subspan(0, own_cells.size()), Span<std::uint32_t>(own_cells));
    // The GPU runs the next batch while the host takes this one apart.
    if (count - done > batch_size) {
      launch(done + batch_size);
    }
    // The slow ones go first, so that no thread is left with one at the end.
    std::ranges::partition(own_survivors, [](const Survivor& each) { return each.ending == ArenaEnding::goes_on; });
    counts.extinct += std::min(batch_size, count - done) - own_survivors.size();
    counts.add(in_parallel(cpu, own_survivors.size(), [&](Worker& worker, std::uint64_t k) {
      const Survivor& survivor = own_survivors[k];
      const Stream stream{first + done + survivor.soup};
      if (survivor.cells == 0) {
        worker.run_soup(stream);
      } else {
        worker.finish(stream, {survivor.ending, survivor.generations},
                      std::span(own_cells).subspan(survivor.first_cell, survivor.cells));
      }
    }));
  }
  return counts;
}

Counts Searcher::search(const Device& device, const Device& cpu, std::uint64_t first, std::uint64_t count) {
  Counts counts = device.backend() == Backend::cuda && uses_arena_ && count > 0
                      ? search_on_gpu(device, cpu, first, count)
                      : in_parallel(cpu, count, [&](Worker& worker, std::uint64_t k) { worker.run_soup({first + k}); });
  counts.soups = count;
  return counts;
}

}  // namespace warpdice::life
