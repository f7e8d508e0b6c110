// The algorithms, as the run that switches between them sees them.
#pragma once

#include <memory>
#include <optional>

#include "life/cells.hpp"
#include "life/geometry.hpp"

namespace warpdice::life {

class Stepper {
 public:
  Stepper() = default;
  virtual ~Stepper() = default;
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;

  /// Steps one generation. `generations_ahead` is how many the caller expects to step in all.
  virtual void step(std::uint64_t generations_ahead) = 0;

  /// The view is valid until the next step.
  virtual CellView cells() = 0;

  /// About how many bricks the sparse algorithm would step next. Only that one says zero, and then nothing will ever
  /// change.
  virtual double activity() = 0;
};

/// The cells that a grid holds. Its corner is that of a brick. Unless it wraps, all outside it is empty.
struct Window {
  Point corner;
  Point size;
  bool wraps;
};

/// The layout of a window's grid, as a view with no memory behind it.
CellView grid_shape(const Window& window, unsigned planes);

/// Kernels count a plane's words, and jobs a grid's bricks, in 32 bits.
inline bool can_index(const CellView& grid) {
  return std::uint64_t{grid.pitch} * grid.rows < 1U << 31 && grid.bricks >> 32 == 0;
}

/// The bytes that a dense algorithm needs for the window.
double dense_bytes(const Window& window, unsigned planes);

/// Throws if the device has too little memory for a dense algorithm.
void require_dense_room(const Processor& processor, const Window& window, unsigned planes);

/// The padding before and after a grid, in words. A SIMD load may read into it.
inline constexpr std::size_t kMarginWords = 64;

/// The living cells of the layers past the ends of a grid that is part of a larger one.
struct Beyond {
  const std::uint32_t *below, *above;
};

/// An empty grid. `spare_layers`, for tests, are those beside the grid's own.
std::unique_ptr<Stepper> dense_stepper(Processor& processor, const Rule& rule, const Window& window,
                                       std::optional<std::uint32_t> spare_layers = std::nullopt,
                                       std::optional<Beyond> beyond = std::nullopt);

void require_reference_room(const Processor& processor, const Window& window);
std::unique_ptr<Stepper> reference_stepper(Processor& processor, const Rule& rule, const Window& window,
                                           const Pattern& start);
std::unique_ptr<Stepper> sparse_stepper(Processor& processor, const Rule& rule, const Space& space,
                                        const CellView& start);

[[noreturn]] void fail_at_edge();

}  // namespace warpdice::life
