// Checks a run, keeps its algorithm and that one's window, and switches algorithms.
#include "warpdice/life.hpp"

#include <limits>

#include "life/builder.hpp"
#include "life/cycles/fate.hpp"
#include "life/cycles/skipper.hpp"
#include "life/soup.hpp"
#include "life/steppers/chooser.hpp"
#include "life/steppers/slabs.hpp"
#include "runtime/fail.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/trace.hpp"

namespace warpdice::life {
namespace {

std::unique_ptr<Processor> processor_for(const Device& device, Options options) {
  if (device.backend() == Backend::cpu) {
    return cpu_processor(device);
  }
  if (options.algorithm == Algorithm::reference) {
    fail("life: the reference algorithm runs on the CPU only, got {}", device.name());
  }
  if (device.backend() != Backend::cuda) {
    fail("life: the device must be the CPU or a CUDA GPU, got {}", device.name());
  }
  return cuda_processor(device, options.compile);
}

/// The smallest window around these cells and a margin, clipped to the range of the coordinates.
Window window_around(const Box& box, std::int64_t margin) {
  const Point low = each_axis(box.low - cube(margin), kAllPlaces.low, [](auto a, auto b) { return std::max(a, b); });
  const Point high = each_axis(box.high + cube(margin), kAllPlaces.high, [](auto a, auto b) { return std::min(a, b); });
  const Point corner = corner_of(brick_with(low));
  return {.corner = corner, .size = size_of(Box{corner, high}), .wraps = false};
}

}  // namespace

void fail_at_edge() {
  fail<Error>("life: the pattern has reached the end of the coordinates, 2^24 cells from the origin");
}

class Life::Run {
 public:
  Run(const Device& device, const Rule& its_rule, const Space& its_space, Options options)
      : rule(its_rule),
        space(its_space),
        processor(processor_for(without_automatic_opencl(device), options)),
        wanted_(options.algorithm),
        chooser_(*processor, planes_for(rule.states())),
        skips_ahead_(options.skips_ahead && options.algorithm != Algorithm::reference) {}

  void start(const World& world) {
    const std::optional<Box> bounds = check_world(world).bounds;
    const Uploaded cells(*processor, slabs ? slabs->scatter(world.pattern) : world.pattern);
    hold(cells.view(), first_algorithm(bounds, static_cast<double>(cells.view().bricks)), bounds);
    stepped_ = world.generation;
  }

  void start(const Soup& soup) {
    const Box box = soup_box(space, soup);
    if (soup.symmetry != Symmetry::c1) {
      const std::vector<std::uint32_t> draws = symmetric_draws(rule, soup.symmetry, size_of(box));
      std::vector<std::uint8_t> cells(draws.size());
      draw_soup(Device::cpu(), soup, draws, cells);
      start(World{rule, space, pattern_of_grid(cells, box)});
      return;
    }
    const Window tight = window_around(box, 0);
    const Algorithm first = first_algorithm(box, static_cast<double>(grid_shape(tight, 1).bricks));
    if (first == Algorithm::reference) {
      require_reference_room(*processor, window_for(box));
    }
    const Window window = first == Algorithm::dense ? window_for(box) : tight;
    std::unique_ptr<Stepper> grid = empty_grid(window);
    pour_soup(*processor, soup, box, grid->cells());
    if (first == Algorithm::dense) {
      adopt(std::move(grid), first, window, box);
    } else {
      hold(grid->cells(), first, box);
    }
  }

  void step(std::uint64_t generations) {
    if (generations > std::numeric_limits<std::uint64_t>::max() - generation()) {
      fail("life: the generation must stay below 2^64, got {} more from {}", generations, generation());
    }
    const std::uint64_t goal = generation() + generations;
    while (generation() < goal) {
      if (!skipper_.is_settled()) {
        step_and_look(goal);
      } else if (promised_ = std::min(goal, skipper_.horizon()); promised_ < goal) {
        // Plain steps find the generation at which the first cell leaves the coordinates.
        catch_up();
        skipper_ = {};
      }
    }
  }

  /// Once the pattern has settled, step() only promises its generations. This makes them, before the cells are read.
  Run& catch_up() {
    if (stepped_ < promised_) {
      const auto [reached, cells] = skipper_.jump(stepped_, promised_, [this] { return world(); });
      if (cells) {
        start(World{rule, space, *cells, reached});
      }
      stepped_ = reached;
      step_plainly(promised_, promised_);
    }
    return *this;
  }

  [[nodiscard]] std::uint64_t generation() const { return std::max(stepped_, promised_); }
  [[nodiscard]] runtime::Team& team() const { return slabs ? slabs->team() : runtime::Team::alone(); }

  Summary summary(bool with_hash) {
    const Summary own = summarize(*processor, stepper->cells(), with_hash);
    return slabs ? slabs->total(own) : own;
  }

  World world() {
    const Pattern own = download(*processor, stepper->cells());
    return {rule, space, slabs ? slabs->gather(own) : own, stepped_};
  }

  const Rule rule;
  const Space space;
  const std::unique_ptr<Processor> processor;
  /// It is set if a team shares the grid.
  std::optional<Slabs> slabs;
  std::unique_ptr<Stepper> stepper;
  Algorithm algorithm = Algorithm::dense;

 private:
  /// Without bounds, a grid is a window around the cells. They spread by one a generation at most.
  static constexpr std::int64_t kMargin = 24;

  [[nodiscard]] bool is_unbounded() const { return space.boundary == Boundary::unbounded; }

  void step_and_look(std::uint64_t goal) {
    if (!skips_ahead_) {
      step_plainly(goal, goal);
      return;
    }
    step_plainly(stepped_ + std::min(goal - stepped_, Skipper::kStride - stepped_ % Skipper::kStride), goal);
    if (stepped_ % Skipper::kStride == 0) {
      skipper_.look(stepped_, summary(true), [this] { return world(); }, space, team());
    }
  }

  /// Steps to `end`, on the way to `goal`.
  void step_plainly(std::uint64_t end, std::uint64_t goal) {
    for (; stepped_ < end; ++stepped_) {
      runtime::allow_interrupt();
      if (algorithm == Algorithm::sparse && stepper->activity() == 0) {
        stepped_ = end;
        return;
      }
      const std::uint64_t ahead = goal - stepped_;
      if (wanted_ == Algorithm::automatic && has_stepped_ && chooser_.wants_look(algorithm, window_, is_unbounded())) {
        reconsider(ahead);
      }
      if (is_unbounded() && algorithm != Algorithm::sparse && room_ == 0) {
        make_room();
      }
      stepper->step(ahead);
      has_stepped_ = true;
      --room_;
    }
  }

  [[nodiscard]] Window window_for(const std::optional<Box>& bounds) const {
    if (slabs) {
      return slabs->window();
    }
    return is_unbounded() ? window_around(bounds.value_or(Box{}), kMargin)
                          : Window{{}, space.size, space.boundary == Boundary::torus};
  }

  [[nodiscard]] std::unique_ptr<Stepper> empty_grid(const Window& window) const {
    return slabs ? slabs->stepper(*processor, rule) : dense_stepper(*processor, rule, window);
  }

  [[nodiscard]] Algorithm first_algorithm(const std::optional<Box>& bounds, double bricks) const {
    if (wanted_ != Algorithm::automatic) {
      return wanted_;
    }
    return rule.birth() % 2 == 1 ? Algorithm::dense : chooser_.first(window_for(bounds), bricks);
  }

  static std::int64_t room_in(const Window& window, const std::optional<Box>& bounds) {
    const Box all = box_at(window.corner, window.size);
    return bounds ? std::min(min_of(bounds->low - all.low), min_of(all.high - bounds->high))
                  : std::numeric_limits<std::int64_t>::max();
  }

  void adopt(std::unique_ptr<Stepper> next, Algorithm kind, const Window& window, const std::optional<Box>& bounds) {
    stepper = std::move(next);
    algorithm = kind;
    window_ = window;
    room_ = room_in(window, bounds);
    has_stepped_ = false;
    if (runtime::tracing()) {
      runtime::trace(fmt::format("{}: generation {}: {}", processor->device().name(), generation(),
                                 kind == Algorithm::sparse ? "sparse bricks" : "a grid of " + size_text(window.size)));
    }
  }

  /// Moves the cells into a new algorithm. If that fails, the old one stays.
  void hold(const CellView& cells, Algorithm kind, const std::optional<Box>& bounds) {
    const Window window = window_for(bounds);
    std::unique_ptr<Stepper> next;
    if (kind == Algorithm::dense) {
      next = empty_grid(window);
      Occupied(*processor, cells).copy_to(*processor, next->cells());
    } else {
      next = kind == Algorithm::sparse ? sparse_stepper(*processor, rule, space, cells)
                                       : reference_stepper(*processor, rule, window, download(*processor, cells));
    }
    adopt(std::move(next), kind, window, bounds);
  }

  void make_room() {
    const std::optional<Box> bounds = summary(false).bounds;
    room_ = room_in(window_, bounds);
    const Window fitting = window_for(bounds);
    if (room_ < kMargin / 3 || volume_of(window_.size) > 3 * volume_of(fitting.size)) {
      const bool stays =
          wanted_ != Algorithm::automatic || chooser_.first(fitting, 2 * stepper->activity()) == Algorithm::dense;
      hold(stepper->cells(), stays ? algorithm : Algorithm::sparse, bounds);
    }
    if (room_ == 0 && algorithm != Algorithm::sparse) {
      fail_at_edge();
    }
  }

  void reconsider(std::uint64_t generations_ahead) {
    const bool needs_bounds = is_unbounded() && algorithm == Algorithm::sparse;
    const std::optional<Box> bounds = needs_bounds ? summary(false).bounds : std::nullopt;
    if (!chooser_.wants_switch(algorithm, needs_bounds ? window_for(bounds) : window_, stepper->activity(),
                               generations_ahead)) {
      return;
    }
    try {
      hold(stepper->cells(), algorithm == Algorithm::sparse ? Algorithm::dense : Algorithm::sparse, bounds);
    } catch (const InvalidArgument&) {
      // There is no room for both at once. This one still works.
      wanted_ = algorithm;
    }
  }

  Algorithm wanted_;
  Chooser chooser_;
  bool skips_ahead_;
  Skipper skipper_;
  /// The generation of the cells that the stepper holds, and the one that step() has gone on to without it.
  std::uint64_t stepped_ = 0;
  std::uint64_t promised_ = 0;
  Window window_{};
  /// The generations until cells could leave the window.
  std::int64_t room_ = 0;
  bool has_stepped_ = false;
};

Life::Life(const Device& device, const World& world, Options options)
    : run_(std::make_unique<Run>(device, world.rule, world.space, options)) {
  run_->start(world);
}

Life::Life(const Device& device, const Rule& rule, const Space& space, const Soup& soup, Options options)
    : run_(std::make_unique<Run>(device, rule, space, options)) {
  check_space(rule, space);
  run_->start(soup);
}

struct Maker {
  static Life shared(runtime::Team& team, const Device& device, const World& world, const std::optional<Soup>& soup,
                     Compile compile) {
    auto run = std::make_unique<Life::Run>(device, world.rule, world.space, Options{Algorithm::dense, compile});
    run->slabs.emplace(team, world.space);
    soup ? run->start(*soup) : run->start(world);
    return Life(std::move(run));
  }
};

Life share_life(runtime::Team& team, const Device& device, const World& world, const std::optional<Soup>& soup,
                Compile compile) {
  return Maker::shared(team, device, world, soup, compile);
}

Life::Life(std::unique_ptr<Run> run) : run_(std::move(run)) {}
Life::~Life() = default;
Life::Life(Life&&) noexcept = default;
Life& Life::operator=(Life&&) noexcept = default;

Life::Run& Life::run() const {
  if (!run_) {
    fail("Life: it has been moved from");
  }
  return *run_;
}

void Life::step(std::uint64_t generations) { run().step(generations); }

std::optional<Fate> Life::run_until_stable(std::uint64_t max_generations, const std::function<void()>& after_step) {
  return find_fate(*this, run().team(), max_generations, after_step);
}

std::uint64_t Life::generation() const { return run().generation(); }
Summary Life::summary() const { return run().catch_up().summary(true); }
World Life::world() const { return run().catch_up().world(); }
const Rule& Life::rule() const { return run().rule; }
const Space& Life::space() const { return run().space; }
const Device& Life::device() const { return run().processor->device(); }
Algorithm Life::algorithm() const { return run().algorithm; }

}  // namespace warpdice::life
