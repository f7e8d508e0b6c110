// A tree of joins on a GPU. A work-item reduces a part in its registers, and its group joins the parts of a tile.
// Each item makes at most one join, and keeps that link in its registers for the way down.

// The planner includes this on the host, where it needs only a family's types.
#if defined(WARPDICE_STEP)

// clang-format off
#include "reading.inc"
#include "thread_slots.inc"
#include "transfers.inc"
// clang-format on

/// A group's memory.
struct Shared {
  WARPDICE_LOCAL union SharedSlot* slots;
  WARPDICE_LOCAL uint32_t* vote;
};

/// A tree takes nodes in strides of powers of two. Shuffling each eight of them keeps those in different banks.
WARPDICE_STEP WARPDICE_LOCAL union Node* node_at(struct Shared shared, uint32_t item) {
  return &((WARPDICE_LOCAL union SpacedNode*)shared.slots)[item ^ ((item >> 3 ^ item >> 6) & 7)].node;
}

/// Expanding starts where reducing ended, which is still in the cache.
WARPDICE_STEP uint32_t turn_of_group(const struct Task* task) {
  return (uint32_t)(task->phase == kExpand ? group_count() - 1 - group_number() : group_number());
}

/// Whether any of these groups has a job to work on. It may say so when they have none.
WARPDICE_STEP bool have_work(const struct Task* task, const struct Arrays* arrays, uint32_t first_group,
                             uint32_t last_group, struct Shared shared) {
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

WARPDICE_STEP WARPDICE_LOCAL union Node* node_of(const struct Task* task, const struct ThreadSlot* slot,
                                                 uint32_t member, uint32_t part, struct Shared shared) {
  return node_at(shared, member * (task->along_rows != 0 ? task->parts : 1) + part * slot->step);
}

/// The join that a work-item makes, in a tree over each job's first `count` items.
struct Join {
  WARPDICE_LOCAL union Node *left, *right;
  uint32_t count, reach;
  struct Link link;
};

/// The joins of one level go to consecutive items, so that each level keeps as few warps busy as it can.
WARPDICE_STEP struct Join join_of(const struct Task* task, const struct ThreadSlot* slot, uint32_t count,
                                  struct Shared shared) {
  const uint32_t line = quotient_of(item_number(), task->width_inverse);
  uint32_t number = line;
  uint32_t level = 0;
  for (; (1U << level) < count && number >= (count + (1U << level) - 1) >> (level + 1); ++level) {
    number -= (count + (1U << level) - 1) >> (level + 1);
  }
  struct Join join;
  WARPDICE_UNDEFINED(join);
  join.count = count;
  join.reach = 1U << level;
  join.left = node_of(task, slot, item_number() - line * task->width, 2 * number * join.reach, shared);
  join.right = node_of(task, slot, item_number() - line * task->width, (2 * number + 1) * join.reach, shared);
  return join;
}

/// Goes up the tree. The joined run of a job's items ends up in its first item's node.
WARPDICE_STEP struct Join join_up(const struct Task* task, const struct ThreadSlot* slot, struct Run run,
                                  uint32_t count, struct Shared shared) {
  node_at(shared, item_number())->run = run;
  struct Join join = join_of(task, slot, count, shared);
  for (uint32_t level = 1; level < count; level *= 2) {
    group_barrier();
    if (level == join.reach) {
      join.left->run = joined(join.left->run, join.right->run, &join.link);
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
      split(join->link, join->left, join->right);
    }
  }
  group_barrier();
}

WARPDICE_STEP WARPDICE_GLOBAL union Node* node_above(const struct Task* task, const struct Arrays* arrays,
                                                     const struct ThreadSlot* slot, uint32_t tile) {
  return (WARPDICE_GLOBAL union Node*)arrays->workspace + task->nodes_above + slot->job * task->tiles + tile;
}

WARPDICE_STEP WARPDICE_GLOBAL unsigned char* status_of(const struct Task* task, const struct Arrays* arrays,
                                                       const struct ThreadSlot* slot, uint32_t side) {
  return arrays->status + slot->place.status + side * task->share_stride.status;
}

/// `statuses` has a byte for each side.
WARPDICE_STEP void store_statuses(const struct Task* task, const struct Arrays* arrays, const struct ThreadSlot* slot,
                                  uint32_t statuses, bool only_failures) {
  WARPDICE_UNROLL
  for (uint32_t s = 0; s < kSides; ++s) {
    const uint32_t status = statuses >> 8 * s & 0xff;
    if (has_side(task, slot, s) && (!only_failures || status != kSolved)) {
      *status_of(task, arrays, slot, s) = (unsigned char)(status == kSolved ? task->success : status);
    }
  }
}

/// Turns a whole job's run into its ends. Returns the statuses.
WARPDICE_STEP uint32_t close_job(WARPDICE_LOCAL union Node* node) {
  struct Edge edge;
  const uint32_t statuses = closed(node->run, &edge);
  const struct Ends ends = {edge, edge, statuses};
  node->ends = ends;
  return statuses;
}

/// What a tile's first item does with the tile's run.
WARPDICE_STEP void at_root(const struct Task* task, const struct Arrays* arrays, const struct ThreadSlot* slot,
                           WARPDICE_LOCAL union Node* node) {
  if (task->phase == kReduce) {
    node_above(task, arrays, slot, slot->tile)->run = node->run;
  } else if (task->phase > kReduce) {
    node->ends = node_above(task, arrays, slot, slot->tile)->ends;
  } else {
    store_statuses(task, arrays, slot, close_job(node), false);
  }
}

/// Replaces at_root for kSolveTogether: the groups of a cluster read each other's runs, and each solves for the ends of
/// all. A run waits for its readers in a node past those of the items, and its group must outlive them.
WARPDICE_STEP void with_cluster(const struct Task* task, const struct Arrays* arrays, const struct ThreadSlot* slot,
                                struct Shared shared) {
  WARPDICE_LOCAL union Node* const own = node_at(shared, item_number());
  WARPDICE_LOCAL union Node* const offered = node_at(shared, group_size() + slot->member);
  const bool is_root = slot->is_wanted && slot->part == 0;
  if (is_root) {
    offered->run = own->run;
  }
  cluster_barrier();
  struct Run run;
  if (slot->is_wanted && slot->part < task->tiles) {
    run = ((WARPDICE_LOCAL union Node*)in_group_of_cluster(offered, slot->part))->run;
  }
  const struct Join join = join_up(task, slot, run, (uint32_t)task->tiles, shared);
  arrive_in_cluster();
  if (is_root) {
    store_statuses(task, arrays, slot, close_job(own), true);
  }
  split_down(&join);
  if (is_root) {
    own->ends = node_of(task, slot, slot->member, slot->tile, shared)->ends;
  }
}

/// Marks the jobs whose unknowns are at fault, and returns the statuses that then hold. A family that checks its
/// unknowns declines such a job. In a solve in place, all the job's items must learn of that before they write.
WARPDICE_STEP uint32_t after_checks(const struct Task* task, const struct Arrays* arrays, const struct ThreadSlot* slot,
                                    bool is_together, uint32_t statuses, bool do_pass, Side* x, struct Shared shared) {
  WARPDICE_UNROLL
  for (uint32_t s = 0; s < kSides; ++s) {
    Real probe = 0;
    WARPDICE_UNROLL
    for (uint32_t k = 0; k < kPartRows; ++k) {
      const Value own = values_in(&x[k])[s];
      probe = probed_value(probe, value_of(narrowed(real_part(own)), narrowed(imaginary_part(own))));
    }
    if ((statuses >> 8 * s & 0xff) == kSolved && slot->own_rows > 0 && has_side(task, slot, s) &&
        (probe != 0 || !do_pass)) {
      *status_of(task, arrays, slot, s) = kChecksUnknowns ? kUntrusted : kNotFinite;
    }
  }
  if (!kChecksUnknowns || (kSkipsBarriers && arrays->x != arrays->rhs)) {
    return statuses;
  }
  if (is_together) {
    wait_for_cluster();
    cluster_barrier();
    arrive_in_cluster();
  } else {
    in_any_item(false, shared.vote);
  }
  return statuses == kSolved && *status_of(task, arrays, slot, 0) == kUntrusted ? (uint32_t)kUntrusted : statuses;
}

/// The tree's lowest level. `is_together` is a constant, which spares other launches its registers. Where `is_dense` is
/// one too, so are the offsets of a dense group's rows.
WARPDICE_STEP void tree_of_rows(const struct Task* task, const struct Arrays* arrays, uint32_t group, bool is_together,
                                bool is_dense, struct Shared shared) {
  const struct ThreadSlot slot = thread_slot_of(task, arrays, group, kPartRows);
  WARPDICE_LOCAL Value* const stage = (WARPDICE_LOCAL Value*)shared.slots;
  WARPDICE_LOCAL union Node* const own = node_at(shared, item_number());
  if (is_together && slot.is_wanted && slot.tile == 0 && slot.part == 0) {
    // Any group may overrule this after the cluster's barrier, which by then need not wait for it.
    store_statuses(task, arrays, &slot, kSolved, false);
  }
  struct Part part;
  WARPDICE_UNDEFINED(part);
  load_part(task, arrays, &slot, is_dense, &part, stage);
  part.first = (uint32_t)slot.first + slot.own_first;
  clear_corners(task, &slot, &part);
  struct PartLinks links;
  WARPDICE_UNDEFINED(links);
  const struct Join join = join_up(task, &slot, run_of_part(&part, slot.own_rows, &links), slot.parts, shared);
  if (is_together) {
    with_cluster(task, arrays, &slot, shared);
  } else if (slot.is_wanted && slot.part == 0) {
    at_root(task, arrays, &slot, own);
  }
  if (kSkipsBarriers && task->phase == kReduce) {
    return;
  }
  split_down(&join);

  Side x[kPartRows];
  const bool do_pass = unknowns_of_part(&links, slot.own_rows, own->ends.left, own->ends.right, x);
  // An item with no rows of its own may still store rows for others.
  uint32_t statuses =
      slot.is_wanted && task->phase != kReduce ? node_of(task, &slot, slot.member, 0, shared)->ends.statuses : ~0U;
  statuses = after_checks(task, arrays, &slot, is_together, statuses, do_pass, x, shared);
  statuses = task->phase == kCheck ? ~0U : statuses;
  const bool stores_densely = !in_any_item(statuses != kSolved, shared.vote) && is_dense;
  if (kSkipsBarriers && stores_densely) {
    store_part(task, arrays, &slot, true, x, statuses, stage);
  } else {
    store_part(task, arrays, &slot, !kSkipsBarriers && stores_densely, x, statuses, stage);
  }
  if (is_together) {
    wait_for_cluster();
  }
}

/// A higher level, with a run of the level below for each item.
WARPDICE_STEP void tree_of_runs(const struct Task* task, const struct Arrays* arrays, uint32_t group,
                                struct Shared shared) {
  const struct ThreadSlot slot = thread_slot_of(task, arrays, group, 1);
  const bool has_run = slot.own_rows > 0;
  WARPDICE_LOCAL union Node* const own = node_at(shared, item_number());
  WARPDICE_GLOBAL union Node* const node = (WARPDICE_GLOBAL union Node*)arrays->workspace + task->nodes +
                                           (has_run ? slot.job * task->length + slot.first + slot.part : 0);
  struct Run run;
  if (has_run) {
    run = node->run;
  }
  const struct Join join = join_up(task, &slot, run, slot.parts, shared);
  if (has_run && slot.part == 0) {
    at_root(task, arrays, &slot, own);
  }
  split_down(&join);
  if (has_run && task->phase != kReduce) {
    node->ends = own->ends;
  }
}

#endif
