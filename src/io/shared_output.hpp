// One output that the ranks of a team write together.
#pragma once

#include <string>

#include "io/output.hpp"
#include "runtime/team.hpp"

namespace warpdice::io {

/// All bytes go through the root. Ranks on different hosts cannot write one file themselves: an NFS client writes back
/// whole pages, and so would erase its neighbours' bytes.
class SharedOutput final : public Sink {
 public:
  /// Only the root has an `output`, which it commits afterwards.
  SharedOutput(runtime::Team& team, Output* output) : team_(team), output_(output) {}

  void require_room(double bytes) const override;

  /// The root's bytes come first in each round, so they are written at once. The others' wait for the round's end.
  void write(std::string_view bytes) override;

  /// Drops the waiting bytes of all ranks but the root. It is for what all have written alike, such as a header.
  void keep_on_root_alone() { waiting_.clear(); }

  /// Collective: writes the waiting bytes, rank after rank.
  void end_round() { end_round(true); }

  /// Collective: takes part in rounds until all ranks have called this.
  void finish_rounds();

 private:
  /// Returns whether any rank has more to write.
  bool end_round(bool has_more);

  runtime::Team& team_;
  Output* output_;
  std::string waiting_;
};

}  // namespace warpdice::io
