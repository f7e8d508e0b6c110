// The packer, and its compile-time kin, against a search through every offset.
#include "plan/effort.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

using namespace plan;
using Requests = std::vector<Request>;

/// The addresses that a buffer takes at one time.
std::pair<Bytes, Bytes> taken(const Request& request, Bytes offset, std::int64_t time) {
  for (const Gap& gap : request.gaps) {
    if (gap.lower <= time && time < gap.upper) {
      return {offset + gap.bottom, offset + gap.top};
    }
  }
  return {offset, offset + request.size};
}

/// Whether buffer k may lie there, beside those before it.
bool suits(const Requests& requests, const std::vector<Bytes>& offsets, std::size_t k) {
  const Request& own = requests[k];
  for (std::size_t other = 0; other < k; ++other) {
    for (std::int64_t time = std::max(own.lower, requests[other].lower);
         time < std::min(own.upper, requests[other].upper); ++time) {
      const auto [bottom, top] = taken(own, offsets[k], time);
      const auto [other_bottom, other_top] = taken(requests[other], offsets[other], time);
      if (std::max(bottom, other_bottom) < std::min(top, other_top)) {
        return false;
      }
    }
  }
  return offsets[k] % own.alignment == 0 && own.offset.value_or(offsets[k]) == offsets[k];
}

bool fits_rest(const Requests& requests, std::vector<Bytes>& offsets, std::size_t k, Bytes capacity) {
  if (k == requests.size()) {
    return true;
  }
  for (offsets[k] = 0; offsets[k] + requests[k].size <= capacity; ++offsets[k]) {
    if (suits(requests, offsets, k) && fits_rest(requests, offsets, k + 1, capacity)) {
      return true;
    }
  }
  return false;
}

bool can_fit(const Requests& requests, Bytes capacity) {
  std::vector<Bytes> offsets(requests.size());
  return fits_rest(requests, offsets, 0, capacity);
}

::testing::AssertionResult is_sound(const Requests& requests, const Packing& packing) {
  Bytes height = 0;
  for (std::size_t k = 0; k < requests.size(); ++k) {
    if (!suits(requests, packing.offsets, k)) {
      return ::testing::AssertionFailure() << "buffer " << k << " may not lie at " << packing.offsets[k];
    }
    height = std::max(height, packing.offsets[k] + requests[k].size);
  }
  return height == packing.height ? ::testing::AssertionSuccess()
                                  : ::testing::AssertionFailure() << "the height is " << height;
}

enum Feature : std::uint8_t { kAlignments = 1, kGaps = 2, kWindows = 4, kHints = 8, kFixed = 16 };

Requests random_requests(std::uint64_t seed, std::size_t count, std::uint64_t times, unsigned features) {
  Random rng(seed);
  const auto below = [&](std::uint64_t limit) { return rng.word() % limit; };
  const auto has = [&](Feature feature) { return (features & feature) != 0 && below(2) == 0; };
  Requests requests(count);
  for (Request& request : requests) {
    const std::uint64_t length = 1 + below(5);
    request.lower = static_cast<std::int64_t>(below(times)) - 2;
    request.upper = request.lower + static_cast<std::int64_t>(length);
    request.size = 1 + below(4);
    request.alignment = has(kAlignments) ? 1 + below(4) : 1;
    if (has(kGaps) || has(kWindows)) {
      const std::int64_t lower = request.lower + static_cast<std::int64_t>(below(length));
      const Bytes bottom = (features & kWindows) != 0 ? below(request.size) : 0;
      request.gaps = {{lower, std::min(request.upper, lower + 2), bottom, (features & kWindows) != 0 ? bottom + 1 : 0}};
    }
    request.hint = has(kHints) ? std::optional(below(12)) : std::nullopt;
  }
  requests[0].offset = (features & kFixed) != 0 ? std::optional(below(4) * requests[0].alignment) : std::nullopt;
  return requests;
}

TEST(Pack, FindsAndProvesTheMinimumOfSmallProblems) {
  int above_load = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    SCOPED_TRACE(seed);
    const Requests requests = random_requests(seed, 2 + seed / 32 % 5, 6, seed % 32);
    const Packing packing = pack(requests);
    ASSERT_TRUE(is_sound(requests, packing));
    ASSERT_TRUE(packing.is_optimal());
    ASSERT_FALSE(can_fit(requests, packing.height - 1));
    ASSERT_EQ(pack(requests, {.capacity = packing.height}).outcome, Outcome::fits);
    ASSERT_EQ(pack(requests, {.capacity = packing.height - 1}).outcome, Outcome::impossible);
    above_load += pack(requests, {.time_limit = std::chrono::seconds(0)}).lower_bound < packing.height ? 1 : 0;
  }
  EXPECT_GT(above_load, 50);
}

TEST(Pack, KeepsLargerProblemsApartWithEveryFeatureAndRepeatsItself) {
  for (const unsigned features : {0, 1, 2, 4, 8, 16, 31}) {
    SCOPED_TRACE(features);
    const Requests requests = random_requests(features, 400, 150, features);
    const Packing packing = pack(requests);
    EXPECT_TRUE(is_sound(requests, packing));
    EXPECT_LE(packing.lower_bound, packing.height);
    EXPECT_LE(packing.height, packing.lower_bound * 3 / 2);
    EXPECT_EQ(pack(requests).offsets, packing.offsets);
  }
}

/// Cuts a full rectangle of time and memory in two, again and again.
void cut_up(const Request& whole, std::size_t pieces, Random& rng, Requests& requests) {
  const auto length = static_cast<std::uint64_t>(whole.upper - whole.lower);
  if (pieces == 1 || length < 4 || whole.size < 4) {
    requests.push_back(whole);
    return;
  }
  Request first = whole;
  Request second = whole;
  if (rng.word() % 2 == 0) {
    first.upper = second.lower = whole.lower + static_cast<std::int64_t>(length / 4 + rng.word() % (length / 2));
  } else {
    first.size = whole.size / 4 + rng.word() % (whole.size / 2);
    second.size -= first.size;
  }
  cut_up(first, pieces / 2, rng, requests);
  cut_up(second, pieces - pieces / 2, rng, requests);
}

TEST(Pack, FillsARectangleThatWasCutUp) {
  int too_hard_for_greed = 0;
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    Random rng(seed);
    Requests requests;
    cut_up({.upper = 500, .size = 1024}, 300, rng, requests);
    const Packing packing = pack(requests, {.capacity = 1024});
    EXPECT_EQ(packing.outcome, Outcome::fits) << seed;
    EXPECT_TRUE(is_sound(requests, packing)) << seed;
    const Packing hasty = pack(requests, {.capacity = 1024, .time_limit = std::chrono::seconds(0)});
    EXPECT_TRUE(is_sound(requests, hasty)) << seed;
    EXPECT_EQ(hasty.outcome, hasty.height == 1024 ? Outcome::fits : Outcome::timed_out) << seed;
    too_hard_for_greed += hasty.outcome == Outcome::timed_out ? 1 : 0;
  }
  EXPECT_GT(too_hard_for_greed, 0);
}

TEST(Pack, TakesHintsThatAreAsGoodAsAny) {
  const Requests requests{{.upper = 2, .size = 3, .hint = 1}, {.upper = 1, .size = 1, .hint = 0}};
  EXPECT_EQ(pack(requests).offsets, (std::vector<Bytes>{1, 0}));
}

TEST(Pack, TakesNothingAndEmptyBuffers) {
  EXPECT_EQ(pack({}).height, 0);
  const Requests requests{{.upper = 2, .size = 0}, {.lower = 1, .upper = 1, .size = 5}, {.upper = 2, .size = 7}};
  EXPECT_EQ(pack(requests).height, 7);
}

TEST(Pack, TakesTheWidestTimesAndSizes) {
  using Limits = std::numeric_limits<std::int64_t>;
  const Requests requests{{.lower = Limits::min(), .upper = Limits::max(), .size = kMaxBytes / 2},
                          {.upper = 1, .size = kMaxBytes / 4 + 1}};
  EXPECT_EQ(pack(requests).height, kMaxBytes / 4 * 3 + 1);
}

TEST(Pack, NamesABadBuffer) {
  const auto refused = [](const Request& request, const std::string& words) {
    return refuses([&] { pack(Requests{{.name = "fine", .upper = 9, .size = 4, .offset = 0}, request}); }, words);
  };
  EXPECT_TRUE(refused({.name = "b", .lower = 3, .upper = 2}, "'b'"));
  EXPECT_TRUE(refused({.name = "b", .upper = 2, .size = ~Bytes{0}}, "'b'"));
  EXPECT_TRUE(refused({.name = "b", .upper = 2, .alignment = 0}, "alignment"));
  EXPECT_TRUE(refused({.name = "b", .upper = 2, .size = 1, .alignment = 4, .offset = 6}, "alignment"));
  EXPECT_TRUE(refused({.name = "b", .upper = 2, .size = 1, .gaps = {{1, 3}}}, "gap"));
  EXPECT_TRUE(refused({.name = "b", .upper = 2, .size = 1, .gaps = {{0, 1, 0, 2}}}, "gap"));
  EXPECT_TRUE(refused({.name = "b", .upper = 2, .size = 1, .offset = 3}, "'fine'"));
}

TEST(Scratch, SharesRoomAtCompileTime) {
  constexpr auto kLayout = [] {
    Scratch<3> scratch;
    scratch.array<char>(0, 3);
    scratch.array<double>(1, 4);
    scratch.array<float>(2, 2);
    scratch.stage({}, {0});
    scratch.stage({0}, {1});
    scratch.stage({1}, {2});
    return scratch.pack();
  }();
  static_assert(kLayout.bytes == 40 && kLayout.unplanned_bytes == 48);
  EXPECT_EQ(kLayout.offsets[0], kLayout.offsets[2]);
}

TEST(Scratch, KeepsWhatALoopReadsThroughAllOfIt) {
  Scratch<3> scratch;
  for (const std::size_t number : {0, 1, 2}) {
    scratch.array<char>(number, 10);
  }
  scratch.stage({}, {0});
  scratch.loop([&] {
    scratch.stage({0}, {1});
    scratch.stage({1}, {2});
  });
  EXPECT_EQ(scratch.pack().bytes, 30);
}

TEST(Scratch, IsAsSmallAsThePackersAnswer) {
  constexpr std::size_t kArrays = 6;
  for (std::uint64_t seed = 0; seed < 1000; ++seed) {
    const Requests requests = random_requests(seed, kArrays, 7, seed % 2);
    Scratch<kArrays> scratch;
    for (std::size_t k = 0; k < kArrays; ++k) {
      scratch.array<char>(k, requests[k].size, requests[k].alignment);
    }
    for (std::int64_t time = -2; time < 10; ++time) {
      for (const bool ends : {false, true}) {
        for (std::size_t k = 0; k < kArrays; ++k) {
          if (time == (ends ? requests[k].upper - 1 : requests[k].lower)) {
            scratch.stage({}, {k});
          }
        }
      }
    }
    const auto layout = scratch.pack();
    ASSERT_TRUE(is_sound(requests, {.offsets = {layout.offsets, layout.offsets + kArrays}, .height = layout.bytes}))
        << seed;
    ASSERT_EQ(layout.bytes, pack(requests).height) << seed;
  }
}

TEST(Scratch, RefusesMistakes) {
  Scratch<2> scratch;
  scratch.array<double>(0, 1);
  EXPECT_THROW(scratch.array<double>(0, 1), std::invalid_argument);
  EXPECT_THROW(scratch.array<double>(2, 1), std::invalid_argument);
  EXPECT_THROW(scratch.array<double>(1, 1, 4), std::invalid_argument);
  EXPECT_THROW(scratch.stage({0}, {}), std::invalid_argument);
  EXPECT_THROW(static_cast<void>(scratch.pack()), std::invalid_argument);
}

}  // namespace
}  // namespace warpdice::testing
