// What `life` keeps of the generations on its way: their counts, their plot, and the recording.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "cli/life/options.hpp"
#include "io/charts/line_chart.hpp"
#include "life/formats/formats.hpp"
#include "warpdice/life.hpp"

namespace warpdice::cli {

/// A series of any length in bounded memory. Each stretch keeps its lowest and highest point, so that no peak is lost.
class ThinnedSeries {
 public:
  void add(std::uint64_t generation, std::uint64_t count);
  [[nodiscard]] io::Series series(const std::string& name) const;

 private:
  using Point = std::pair<double, double>;
  struct Stretch {
    Point lowest, highest;
    void join(const Stretch& later);
  };

  std::vector<Stretch> stretches_;
  std::uint64_t points_ = 0;
  std::uint64_t points_in_stretch_ = 1;
};

/// Every rank of a team makes its calls, and the root writes the files.
class LifeHistory {
 public:
  /// Opens all files but the recording, which needs the first generation.
  explicit LifeHistory(const LifeOptions& options);

  /// Takes note of the run's generation, if it is one to keep.
  void note(const life::Life& run);

  /// How many generations may pass until the next note.
  [[nodiscard]] std::uint64_t gap(const life::Life& run) const;

  /// Whether the reader of the statistics has closed its pipe.
  [[nodiscard]] bool is_closed() const { return stats_file_ && stats_file_->is_closed(); }

  /// Makes the statistics and the plot appear, with the generations so far. It is not collective.
  void save_counts(const life::Life& run);

  /// Adds the last generation to the recording, and closes it.
  void finish_recording(const life::Life& run);

 private:
  void record(const life::Life& run);

  const LifeOptions& options_;
  std::optional<io::Output> stats_file_;
  std::optional<io::BufferedOutput> stats_;
  std::optional<io::Output> plot_file_;
  ThinnedSeries living_;
  ThinnedSeries decaying_;
  std::optional<life::Recorder> recorder_;
  std::optional<std::uint64_t> last_recorded_;
};

}  // namespace warpdice::cli
