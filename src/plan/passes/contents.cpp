#include "plan/passes/contents.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "plan/byte_set.hpp"
#include "plan/passes/aliases.hpp"
#include "runtime/fail.hpp"

namespace warpdice::plan {
namespace {

class Contents {
 public:
  Contents(const Listing& listing, const SkippedLoops& skipped)
      : listing_(listing),
        skipped_(skipped),
        bindings_(listing),
        data_(listing.arrays.size()),
        holders_(listing.storages.size()) {}

  void check() {
    walk(listing_, 0, bindings_, [this](Index step) { visit(step); }, [this](Index loop) { leave(loop); });
    for (const Index array : listing_.outputs) {
      check_read({listing_.step_count(), array}, data_[listing_.arrays[array].root], "");
    }
  }

 private:
  struct Access {
    Index step = kNone;
    Index array = kNone;
  };

  /// Of a root.
  struct Data {
    ByteSet written;
    /// The step since which it has had data, or that last wrote all of it.
    Index since = 0;
    Access destroyer;
    /// Of a double buffer: its writes, by step.
    std::vector<std::pair<Index, Range>> log = {};

    /// Takes them from the log.
    ByteSet writes_in(Index loop) {
      ByteSet bytes;
      for (; !log.empty() && log.back().first >= loop; log.pop_back()) {
        bytes.add(log.back().second);
      }
      return bytes;
    }

    void add(const ByteSet& bytes, Index step) {
      bytes.for_each([&](Range range) {
        since = written.is_empty() ? step : since;
        written.add(range);
        log.emplace_back(step, range);
      });
    }
  };

  struct Read {
    Access access;
    /// Its array's, or the partner of that if they have traded places since.
    Index root;
  };

  struct OpenLoop {
    Index step;
    /// Reads of what was there before the loop, which each trip must leave for the next.
    std::vector<Read> carried = {};
    /// For each root: whether inner loops have left it in its partner's place.
    std::map<Index, bool> is_turned = {};
  };

  [[nodiscard]] bool is_in_skipped_body(Index step) const { return skipping_ != kNone && step > skipping_; }

  void visit(Index number) {
    if (is_in_skipped_body(number)) {
      return;
    }
    const Step& step = listing_.steps[number];
    const bool has_no_trip = step.kind == Kind::loop && listing_.repetition_of(number).trips == 0;
    skipping_ = has_no_trip || std::ranges::binary_search(skipped_.loops, number) ? number : kNone;
    if (step.kind == Kind::loop) {
      open_.push_back({number});
    }
    for (const Index array : step.reads) {
      read({{number, array}, listing_.arrays[array].root}, "");
    }
    if (step.kind == Kind::copy) {
      check_copy(number);
    }
    for (const Index array : step.writes) {
      write({number, array});
    }
  }

  void read(const Read& what, std::string_view when) {
    check_read(what.access, data_[what.root], when);
    Index root = what.root;
    for (auto loop = open_.rbegin(); loop->step > data_[what.root].since; ++loop) {
      const auto turn = loop->is_turned.find(root);
      root = turn != loop->is_turned.end() && turn->second ? listing_.arrays[root].partner : root;
      loop->carried.push_back({what.access, root});
    }
  }

  void check_read(Access read, const Data& data, std::string_view when) const {
    if (read.step >= skipped_.end || data.written.holds(listing_.arrays[read.array].range)) {
      return;
    }
    const std::string why =
        data.destroyer.step != kNone
            ? fmt::format("{} destroyed it by writing {}, of the same block", listing_.step_name(data.destroyer.step),
                          listing_.array_name(data.destroyer.array))
            : (data.written.is_empty() ? "nothing wrote it, and it is no input" : "only a part of it was written");
    fail("plan: {} reads {}{}, but {}", listing_.step_name(read.step), listing_.array_name(read.array), when, why);
  }

  [[nodiscard]] bool may_share_storage(Index a, Index b) const {
    const auto [storage, other] = bindings_.places_of(a);
    const auto is_of_b = [places = bindings_.places_of(b)](Index place) {
      return place != kNone && (place == places.first || place == places.second);
    };
    return listing_.arrays[a].partner != b && (is_of_b(storage) || is_of_b(other));
  }

  void check_copy(Index step) const {
    const Declared& from = listing_.arrays[listing_.steps[step].reads[0]];
    const Declared& to = listing_.arrays[listing_.steps[step].writes[0]];
    if (may_share_storage(from.root, to.root) && from.range != to.range && from.range.meets(to.range)) {
      fail("plan: {} copies between ranges that overlap", listing_.step_name(step));
    }
  }

  void write(Access access) {
    const Index root = listing_.arrays[access.array].root;
    const auto [storage, other] = bindings_.places_of(root);
    for (const Index place : {storage, other}) {
      if (place != kNone) {
        std::erase_if(holders_[place], [&](Access holder) { return holder.array == root || destroy(holder, access); });
      }
    }
    Data& data = data_[root];
    const bool is_whole = listing_.arrays[access.array].range == listing_.arrays[root].range;
    data.since = is_whole || data.written.is_empty() ? access.step : data.since;
    data.destroyer = is_whole ? Access() : data.destroyer;
    data.written.add(listing_.arrays[access.array].range);
    if (listing_.arrays[root].partner != kNone) {
      data.log.emplace_back(access.step, listing_.arrays[access.array].range);
    }
    hold({access.step, root});
  }

  /// False if the holder lies elsewhere now.
  bool destroy(Access holder, Access by) {
    if (!may_share_storage(holder.array, listing_.arrays[by.array].root)) {
      return false;
    }
    if (holder.step == by.step) {
      fail("plan: {} writes both {} and {}, which share a block", listing_.step_name(by.step),
           listing_.array_name(holder.array), listing_.array_name(by.array));
    }
    data_[holder.array] = {.written = {}, .since = 0, .destroyer = by};
    return true;
  }

  /// Notes that a root has data, in each storage that it can ever lie in.
  void hold(Access holder) {
    for (const Index root : {holder.array, listing_.arrays[holder.array].partner}) {
      if (root != kNone && listing_.storages[listing_.arrays[root].storage].arrays > 1) {
        std::vector<Access>& holders = holders_[listing_.arrays[root].storage];
        std::erase_if(holders, [&](Access old) { return old.array == holder.array; });
        holders.push_back(holder);
      }
    }
  }

  void leave(Index loop) {
    if (is_in_skipped_body(loop)) {
      return;
    }
    if (std::exchange(skipping_, kNone) == loop) {
      open_.pop_back();
      return;
    }
    const Repetition& repetition = listing_.repetition_of(loop);
    for (const Index root : repetition.swaps) {
      std::swap(data_[root], data_[listing_.arrays[root].partner]);
    }
    const std::vector<Read> carried = std::move(open_.back().carried);
    open_.pop_back();
    if (repetition.trips.value_or(2) > 1) {
      const std::string when = fmt::format(" in the second trip of {}", listing_.step_name(loop));
      for (const Read& again : carried) {
        check_read(again.access, data_[again.root], when);
      }
    }
    for (const auto& [root, parity] : bindings_.swaps_in_trip(loop)) {
      const Index partner = listing_.arrays[root].partner;
      if (parity == Bindings::Parity::odd && repetition.trips != 1) {
        add_later_trips(loop, data_[root], data_[partner]);
      }
      if (parity == Bindings::Parity::odd && repetition.trips.value_or(0) % 2 == 1) {
        open_.back().is_turned[partner] = open_.back().is_turned[root] ^= true;
      }
      hold({loop, root});
      hold({loop, partner});
    }
  }

  /// Adds what the trips after the first write to a pair that trades places in each trip.
  void add_later_trips(Index loop, Data& a, Data& b) const {
    const ByteSet into_a = a.writes_in(loop);
    const ByteSet into_b = b.writes_in(loop);
    const std::optional<std::uint64_t> trips = listing_.repetition_of(loop).trips;
    if (!trips) {
      a.written = b.written = a.written.common_with(b.written);
    } else {
      if (*trips % 2 == 0) {
        std::swap(a, b);
      }
      a.add(into_b, loop);
      b.add(into_a, loop);
    }
    a.add(into_a, loop);
    b.add(into_b, loop);
  }

  const Listing& listing_;
  const SkippedLoops& skipped_;
  /// The skipped loop whose body is being passed, if there is one.
  Index skipping_ = kNone;
  Bindings bindings_;
  std::vector<Data> data_;
  /// For each block: the roots that may have data there, and who wrote them.
  std::vector<std::vector<Access>> holders_;
  std::vector<OpenLoop> open_;
};

}  // namespace

void check_contents(const Listing& listing, const SkippedLoops& skipped) { Contents(listing, skipped).check(); }

}  // namespace warpdice::plan
