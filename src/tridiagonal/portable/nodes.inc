// What a tree keeps for a run of rows.

/// The unknowns at both ends of a run, once they are solved.
struct Ends {
  struct Edge left, right;
  /// A byte for each side, which is kSolved unless its job has failed.
  uint32_t statuses;
};

/// A node holds its run on the way up the tree, and that run's ends on the way down.
union __attribute__((aligned(16))) Node {
  struct Run run;
  struct Ends ends;
};

/// A GPU moves 16 aligned bytes at once. An odd number of those spreads the nodes over the banks of a group's memory.
union SpacedNode {
  union Node node;
  unsigned char bytes[(sizeof(union Node) / 16 | 1) * 16];
};

/// See Task::padding. Where a work-item holds more, the registers for it would cost more than the conflicts do.
enum { kHasPadding = sizeof(Value) == 4 || (sizeof(Side) == 8 && kReach == 1) };

/// A work-item's share of its group's memory, which holds either nodes or rows.
union SharedSlot {
  unsigned char node[sizeof(union SpacedNode)];
  /// The padding of dense jobs takes less than two further rows.
  Value rows[kPartRows + (kHasPadding ? 2 : 0)];
};

/// Undoes a join: the ends of the whole, which are in `left`, become those of its halves.
WARPDICE_FORMULA void split(struct Link link, WARPDICE_LOCAL union Node* left, WARPDICE_LOCAL union Node* right) {
  struct Ends ends = left->ends;
  ends.left = between(link, ends.left, ends.right);
  left->ends.right = ends.left;
  right->ends = ends;
}
