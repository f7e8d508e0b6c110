// An error that a kernel finds reaches the thread that launched it, and no other.
#include <atomic>
#include <thread>

#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

class Faults : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(Faults);

/// Whether filling with these scales, and waiting, throws.
bool throws(const Buffer<float>& scales, Buffer<float>& out) {
  try {
    Generator(Seed{1}).fill(out, Normal{.scale = scales});
    out.device().synchronize();
  } catch (const InvalidArgument&) {
    return true;
  }
  return false;
}

TEST_P(Faults, EachOfSeveralThreadsGetsItsOwn) {
  std::atomic<int> misdirected = 0;
  {
    std::vector<std::jthread> threads;
    for (const float scale : {1.0F, -1.0F, 2.0F, -2.0F}) {
      threads.emplace_back([&, scale] {
        const Buffer<float> scales(device(), std::vector<float>(256, scale));
        Buffer<float> out(device(), scales.size());
        for (int call = 0; call < 200; ++call) {
          misdirected += throws(scales, out) == (scale < 0) ? 0 : 1;
        }
      });
    }
  }
  EXPECT_EQ(misdirected, 0);
}

TEST_P(Faults, AnotherThreadsWaitLeavesItForItsCaller) {
  if (device().backend() == Backend::cpu) {
    GTEST_SKIP() << "the CPU throws in the call itself";
  }
  const Buffer<float> scales(device(), std::vector{-1.0F});
  Buffer<float> out(device(), 1);
  Generator(Seed{1}).fill(out, Normal{.scale = scales});
  std::jthread([&] { EXPECT_NO_THROW(device().synchronize()); }).join();
  EXPECT_TRUE(refuses([&] { device().synchronize(); }, "scale[0]"));
  EXPECT_NO_THROW(device().synchronize());
}

TEST_P(Faults, OneThatItsThreadNeverCollectedReachesNoLaterThread) {
  const Buffer<float> bad(device(), std::vector{-1.0F});
  const Buffer<float> good(device(), std::vector{1.0F});
  Buffer<float> out(device(), 1);
  for (int round = 0; round < 20; ++round) {
    std::jthread([&] {
      try {
        Generator(Seed{1}).fill(out, Normal{.scale = bad});
      } catch (const InvalidArgument&) {
        EXPECT_EQ(device().backend(), Backend::cpu);
      }
    }).join();
    std::jthread([&] { EXPECT_FALSE(throws(good, out)); }).join();
  }
}

}  // namespace
}  // namespace warpdice::testing
