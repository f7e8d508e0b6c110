// What a tree keeps for a run of rows.

/// The unknowns at both ends of a run, once they are solved.
struct Ends {
  struct Edge left, right;
  /// A byte for each side, which is kSolved unless its job has failed.
  uint32_t statuses;
};

/// A node holds its run on the way up the tree, and that run's ends on the way down.
union Node {
  struct Run run;
  struct Ends ends;
};

/// A work-item's share of its group's memory. An odd size spreads the items over the banks of that memory.
union SharedSlot {
  union Node node;
  Value rows[(sizeof(union Node) > kPartRows * sizeof(Value) ? (sizeof(union Node) - 1) / sizeof(Value) + 1
                                                             : (uint32_t)kPartRows) |
             1];
};

/// Undoes a join: the ends of the whole, which are in `left`, become those of its halves.
WARPDICE_FORMULA void split(struct Link link, WARPDICE_LOCAL union Node* left, WARPDICE_LOCAL union Node* right) {
  struct Ends ends = left->ends;
  ends.left = between(link, ends.left, ends.right);
  left->ends.right = ends.left;
  right->ends = ends;
}
