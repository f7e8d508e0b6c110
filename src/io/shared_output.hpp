// One output that the ranks of a team write together.
#pragma once

#include <cstdint>
#include <string>

#include "io/output.hpp"
#include "runtime/team.hpp"

namespace warpdice::io {

/// If all ranks can open the root's hidden file, each writes its own bytes there. Otherwise they go through the root.
class SharedOutput final : public Sink {
 public:
  /// Collective. Only the root has an `output`, which it commits afterwards. `path` is for messages.
  SharedOutput(runtime::Team& team, Output* output, std::string path);
  ~SharedOutput() override;

  void require_room(double bytes) const override;

  /// The bytes wait for the next round.
  void write(std::string_view bytes) override { waiting_ += bytes; }

  /// For what all ranks have written alike, such as a header.
  void keep_on_root_alone();

  /// Collective: puts out what waits, rank after rank.
  void take_round() { take_round(true); }

  /// Collective: takes part in rounds until all ranks have called this.
  void sit_out();

  /// Collective: after it, all bytes are in the output.
  void close();

 private:
  /// Returns whether any rank goes on.
  bool take_round(bool goes_on);
  void write_at(std::uint64_t place, std::string_view bytes) const;
  [[noreturn]] void fail_to_write() const;

  runtime::Team& team_;
  Output* output_;
  std::string path_;
  int descriptor_ = -1;
  std::string waiting_;
  std::uint64_t size_ = 0;
};

}  // namespace warpdice::io
