// Which rows each work-item of a GPU's tree owns.

/// A work-item's share of a Task.
struct ThreadSlot {
  /// The group takes the jobs of one band, which has the task's width.
  uint32_t band;
  uint64_t job;
  struct Place place;
  bool is_wanted;
  /// The job's number in the group, and the item's among the job's.
  uint32_t member, part;
  /// From the slot of one part to that of the next.
  uint32_t step;
  /// The tile, its first row or run in the job, and how many it has.
  uint32_t tile;
  uint64_t first;
  uint32_t length;
  /// That length, and the parts of the tile that are not empty, even if the job is not wanted.
  uint32_t tile_length, parts;
  /// The item's own rows in the tile.
  uint32_t own_first, own_rows;
};

struct Piece {
  uint64_t first;
  uint32_t length;
};

/// One of the pieces that `total` rows or runs are cut into. A run needs kReach rows, so a last piece with fewer takes
/// one from the piece before.
WARPDICE_STEP struct Piece piece_of(uint64_t total, uint32_t size, uint32_t number, bool of_rows) {
  const uint64_t first = (uint64_t)number * size;
  const uint64_t left = total > first ? total - first : 0;
  const uint32_t takes = of_rows && kReach == 2 && left == 1 ? 1 : 0;
  const uint32_t gives = of_rows && kReach == 2 && left == size + 1 ? 1 : 0;
  const struct Piece piece = {first - takes, (left < size ? (uint32_t)left : size) + takes - gives};
  return piece;
}

WARPDICE_STEP uint32_t quotient_of(uint32_t item, uint32_t inverse) { return item * inverse >> kInverseBits; }

WARPDICE_STEP bool is_wanted(const struct Task* task, const struct Arrays* arrays, struct Place place) {
  return task->wanted == kEveryJob || arrays->status[place.status] == task->wanted;
}

WARPDICE_STEP struct ThreadSlot thread_slot_of(const struct Task* task, const struct Arrays* arrays, uint32_t group,
                                               uint32_t part_length) {
  struct ThreadSlot slot;
  uint32_t band = group;
  slot.tile = 0;
  if (task->tiles > 1) {
    const bool by_tiles = task->tiles_are_adjacent != 0;
    const uint32_t groups_in_line = by_tiles ? (uint32_t)task->tiles : task->groups / (uint32_t)task->tiles;
    slot.tile = by_tiles ? group % groups_in_line : group / groups_in_line;
    band = by_tiles ? group / groups_in_line : group % groups_in_line;
  }
  const bool along_rows = task->along_rows != 0;
  const uint32_t items_in_line = along_rows ? task->parts : task->width;
  // The spare items that fill a dense group's last warp have empty parts of its last job.
  const uint32_t line = min(quotient_of(item_number(), along_rows ? task->parts_inverse : task->width_inverse),
                            (along_rows ? task->width : task->parts) - 1);
  const uint32_t in_line = item_number() - line * items_in_line;
  slot.member = along_rows ? line : in_line;
  slot.part = along_rows ? in_line : line;
  slot.step = along_rows ? 1 : task->width;
  slot.band = band;
  slot.job = (uint64_t)band * task->width + slot.member;
  slot.place = place_of(&task->jobs, slot.job);
  slot.is_wanted = slot.job < task->jobs.count && is_wanted(task, arrays, slot.place);
  const struct Piece tile = piece_of(task->length, task->parts * part_length, slot.tile, part_length > 1);
  const struct Piece own = piece_of(tile.length, part_length, slot.part, part_length > 1);
  slot.first = tile.first;
  slot.length = slot.is_wanted ? tile.length : 0;
  slot.tile_length = tile.length;
  slot.parts = (tile.length + part_length - 1) / part_length;
  slot.own_first = (uint32_t)own.first;
  slot.own_rows = slot.is_wanted ? own.length : 0;
  return slot;
}

WARPDICE_STEP bool has_side(const struct Task* task, const struct ThreadSlot* slot, uint32_t side) {
  return side == 0 || slot->job + side * task->jobs.count < task->all_jobs;
}
