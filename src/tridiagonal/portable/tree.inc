// A tree of joins on a GPU. A work-item reduces a part in its registers, and its group joins the parts of a tile.
// Each item but a tile's first makes one join, and keeps that link in its registers for the way down.

#include "thread_slots.inc"

/// A group's memory.
struct Shared {
  WARPDICE_LOCAL union SharedSlot* slots;
  WARPDICE_LOCAL uint32_t* vote;
};

/// Expanding starts where reducing ended, which is still in the cache.
WARPDICE_STEP uint32_t turn_of_group(const struct Task* task) {
  return (uint32_t)(task->phase == kExpand ? group_count() - 1 - group_number() : group_number());
}

/// Whether any of these groups has a job to work on. It may say so when they have none.
WARPDICE_STEP bool have_work(const struct Task* task, const Arrays* arrays, uint32_t first_group, uint32_t last_group,
                             struct Shared shared) {
  if (!kSkipsBarriers || task->wanted == kEveryJob || task->tiles_are_adjacent == 0) {
    return true;
  }
  const uint64_t end = (uint64_t)(last_group / (uint32_t)task->tiles + 1) * task->width;
  bool has_work = false;
  for (uint64_t job = (uint64_t)(first_group / (uint32_t)task->tiles) * task->width + item_number();
       job < end && job < task->jobs.count; job += group_size()) {
    has_work = has_work || is_wanted(task, arrays, place_of(&task->jobs, job));
  }
  return in_any_item(has_work, shared.vote);
}

/// The join that a work-item makes, in a tree over its job's first `count` items.
struct Join {
  WARPDICE_LOCAL union Node *own, *partner;
  uint32_t count, reach;
  struct Link link;
};

/// Goes up the tree. The joined run of all items ends up in the first item's node.
WARPDICE_STEP struct Join join_up(const struct ThreadSlot* slot, struct Run run, bool has_run, uint32_t count,
                                  struct Shared shared) {
  struct Join join;
  join.count = count;
  join.reach = has_run ? slot->part & (0U - slot->part) : 0;
  join.own = &shared.slots[item_number()].node;
  join.partner = &shared.slots[item_number() - join.reach * slot->step].node;
  join.own->run = run;
  for (uint32_t level = 1; level < count; level *= 2) {
    group_barrier();
    if (level == join.reach) {
      join.partner->run = joined(join.partner->run, join.own->run, &join.link);
    }
  }
  group_barrier();
  return join;
}

/// Goes down the tree, from the ends in the first item's node to those of each item's own run.
WARPDICE_STEP void split_down(const struct Join* join) {
  for (uint32_t level = join->count > 1 ? 1U << (31 - leading_zeros(join->count - 1)) : 0; level > 0; level /= 2) {
    group_barrier();
    if (level == join->reach) {
      split(join->link, join->partner, join->own);
    }
  }
  group_barrier();
}

WARPDICE_STEP WARPDICE_GLOBAL union Node* node_above(const struct Task* task, const Arrays* arrays,
                                                     const struct ThreadSlot* slot, uint32_t tile) {
  return (WARPDICE_GLOBAL union Node*)arrays->workspace + task->nodes_above + slot->job * task->tiles + tile;
}

/// Turns a whole job's run into its ends. Returns the status.
WARPDICE_STEP unsigned char close_job(WARPDICE_LOCAL union Node* node) {
  struct Edge edge;
  const uint32_t status = closed(node->run, &edge);
  const struct Ends ends = {edge, edge, status == kSuccess};
  node->ends = ends;
  return (unsigned char)status;
}

/// What a tile's first item does with the tile's run.
WARPDICE_STEP void at_root(const struct Task* task, const Arrays* arrays, const struct ThreadSlot* slot,
                           WARPDICE_LOCAL union Node* node) {
  if (task->phase == kReduce) {
    node_above(task, arrays, slot, slot->tile)->run = node->run;
  } else if (task->phase == kExpand) {
    node->ends = node_above(task, arrays, slot, slot->tile)->ends;
  } else {
    arrays->status[slot->place.status] = close_job(node);
  }
}

/// Replaces at_root for kSolveTogether: the groups of a cluster swap their runs, and each solves for the ends of all.
WARPDICE_STEP void with_cluster(const struct Task* task, const Arrays* arrays, const struct ThreadSlot* slot,
                                struct Shared shared) {
  WARPDICE_LOCAL union Node* const own = &shared.slots[item_number()].node;
  const bool is_root = slot->is_wanted && slot->part == 0;
  if (is_root) {
    node_above(task, arrays, slot, slot->tile)->run = own->run;
    // Any group may overrule this later, so it comes before the barrier.
    arrays->status[slot->place.status] = kSuccess;
  }
  cluster_barrier();
  const bool has_run = slot->is_wanted && slot->part < task->tiles;
  struct Run run;
  if (has_run) {
    run = node_above(task, arrays, slot, slot->part)->run;
  }
  const struct Join join = join_up(slot, run, has_run, (uint32_t)task->tiles, shared);
  if (is_root) {
    const unsigned char status = close_job(own);
    if (status != kSuccess) {
      arrays->status[slot->place.status] = status;
    }
  }
  split_down(&join);
  if (is_root) {
    own->ends = shared.slots[item_number() + slot->tile * slot->step].node.ends;
  }
}

/// The tree's lowest level. `is_together` is a constant, which spares other launches its registers.
WARPDICE_STEP void tree_of_rows(const struct Task* task, const Arrays* arrays, uint32_t group, bool is_together,
                                struct Shared shared) {
  const struct ThreadSlot slot = thread_slot_of(task, arrays, group, kPartRows);
  const uint32_t rows = rows_owned(&slot);
  struct Part part;
  load_part(task, arrays, &slot, &part, (WARPDICE_LOCAL Real*)shared.slots);
  struct PartLinks links;
  const struct Join join = join_up(&slot, run_of_part(&part, rows, &links), rows > 0, task->parts, shared);
  if (is_together) {
    with_cluster(task, arrays, &slot, shared);
  } else if (slot.is_wanted && slot.part == 0) {
    at_root(task, arrays, &slot, join.own);
  }
  if (kSkipsBarriers && task->phase == kReduce) {
    return;
  }
  split_down(&join);

  const struct Ends ends = join.own->ends;
  // An item with no rows of its own may still store rows for others.
  const bool is_solved = slot.is_wanted && task->phase != kReduce &&
                         shared.slots[item_number() - slot.part * slot.step].node.ends.are_solved != 0;
  const bool all_are_solved = !in_any_item(!is_solved, shared.vote);
  Real x[kPartRows];
  unknowns_of_part(&links, rows, ends.left, ends.right, x);
  Real probe = 0;
  WARPDICE_UNROLL
  for (uint32_t k = 0; k < kPartRows; ++k) {
    probe = probed(probe, (Element)x[k]);
  }
  if (is_solved && rows > 0 && probe != 0) {
    arrays->status[slot.place.status] = kNotFinite;
  }
  store_part(task, arrays, &slot, x, is_solved, all_are_solved, (WARPDICE_LOCAL Real*)shared.slots);
}

/// A higher level, with a run of the level below for each item.
WARPDICE_STEP void tree_of_runs(const struct Task* task, const Arrays* arrays, uint32_t group, struct Shared shared) {
  const struct ThreadSlot slot = thread_slot_of(task, arrays, group, 1);
  const bool has_run = slot.part < slot.length;
  WARPDICE_GLOBAL union Node* const node = (WARPDICE_GLOBAL union Node*)arrays->workspace + task->nodes +
                                           (has_run ? slot.job * task->length + slot.first + slot.part : 0);
  struct Run run;
  if (has_run) {
    run = node->run;
  }
  const struct Join join = join_up(&slot, run, has_run, task->parts, shared);
  if (has_run && slot.part == 0) {
    at_root(task, arrays, &slot, join.own);
  }
  split_down(&join);
  if (has_run && task->phase != kReduce) {
    node->ends = join.own->ends;
  }
}
