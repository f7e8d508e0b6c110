// 3D cellular automata, on the CPU and CUDA. Every engine gives the same cells.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "warpdice/device.hpp"
#include "warpdice/kernel/philox.hpp"
#include "warpdice/life/pattern.hpp"

namespace warpdice::life {

/// Cell i of the box, with x running fastest, is alive if Bernoulli draw i of the seed and stream is 1.
struct Soup {
  double density = 0.5;
  Seed seed{};
  Stream stream{};
  /// Of a box in the middle of the space. None for all of it.
  std::optional<Point> size = std::nullopt;
};

enum class Engine : std::uint8_t {
  /// Switches between dense and sparse as the pattern grows or dies.
  automatic,
  /// The plain loop, on one CPU core.
  reference,
  /// Steps every cell, 32 to a word.
  dense,
  /// Steps only the bricks that changed, and their neighbours.
  sparse,
};

std::string_view to_string(Engine engine);

/// Whether CUDA's dense engine gets a kernel with the rule compiled in. That takes a second once, and is kept on disk.
enum class Compile : std::uint8_t { for_long_jobs, always, never };

struct Options {
  Engine engine = Engine::automatic;
  Compile compile = Compile::for_long_jobs;
};

/// How a pattern goes on for ever.
struct Fate {
  /// From when.
  std::uint64_t generation = 0;
  bool is_extinct = false;
  /// It is the same after so many generations, but moved. 1 for a still life or for none.
  std::uint64_t period = 1;
  Point displacement{};
  bool operator==(const Fate&) const = default;
};

/// Use one in one thread at a time. What is too large for the device's memory is refused, with the size that it needs.
class Life {
 public:
  Life(const Device& device, const World& world, Options options = {});
  Life(const Device& device, const Rule& rule, const Space& space, const Soup& soup, Options options = {});
  ~Life();
  Life(Life&&) noexcept;
  Life& operator=(Life&&) noexcept;

  /// It may return before a GPU has finished. What reads the cells waits.
  void step(std::uint64_t generations = 1);

  /// Steps until the cells are extinct or the same as they were since this call, up to a shift that the boundary
  /// allows, as told by their hash. None if that takes more than `most` generations. `each` is called after every one.
  std::optional<Fate> run_until_stable(std::uint64_t most, const std::function<void()>& each = {});

  [[nodiscard]] std::uint64_t generation() const;

  /// Worked out on the device.
  [[nodiscard]] Summary summary() const;

  /// Copies the cells to the host.
  [[nodiscard]] World world() const;

  [[nodiscard]] const Rule& rule() const;
  [[nodiscard]] const Space& space() const;
  [[nodiscard]] const Device& device() const;

  /// The one that holds the cells now.
  [[nodiscard]] Engine engine() const;

 private:
  friend struct Maker;

  class Run;
  explicit Life(std::unique_ptr<Run> run);
  [[nodiscard]] Run& run() const;

  std::unique_ptr<Run> run_;
};

}  // namespace warpdice::life
