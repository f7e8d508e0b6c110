#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

static_assert(std::is_convertible_v<std::vector<float>&, Span<float>>);
static_assert(!std::is_convertible_v<const std::vector<float>&, Span<float>>);
static_assert(!std::is_convertible_v<const Buffer<float>&, Span<float>>);
static_assert(!std::is_convertible_v<std::vector<double>&, Span<float>>);

class Memory : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(Memory);

TEST_P(Memory, CopiesInWithinAndOut) {
  Buffer<int> buffer(device(), std::vector{1, 2, 3, 4, 5});
  copy(buffer.span().subspan(0, 2), buffer.span().subspan(3, 2));
  EXPECT_EQ(buffer.to_vector(), (std::vector{1, 2, 3, 1, 2}));
  EXPECT_TRUE(refuses([&] { copy(std::vector{1}, buffer.span()); }, "sizes must be equal, got 1 and 5"));
  EXPECT_TRUE(refuses([&] { std::ignore = buffer.span().subspan(4, 2); }, "within 5 elements"));
}

TEST_P(Memory, RunningOutIsAnErrorThatLeavesTheDeviceUsable) {
  EXPECT_THROW(Buffer<char>(device(), std::size_t{1} << 60), DeviceError);
  EXPECT_TRUE(refuses([&] { Buffer<double>(device(), std::size_t{1} << 62); }, "size must be at most"));
  EXPECT_EQ(Buffer<int>(device(), std::vector{8}).to_vector(), std::vector{8});
}

TEST_P(Memory, TheTraceShowsAllocationsAndLaunchesAndAFillAllocatesNothing) {
  std::string trace;
  set_trace([&](std::string_view line) { trace.append(line).push_back('\n'); });
  Buffer<float> buffer(device(), 1000);
  EXPECT_NE(trace.find("allocate 4000 bytes"), std::string::npos) << trace;
  trace.clear();
  Generator(Seed{1}).fill(buffer, Gamma{.shape = 2});
  set_trace({});
  EXPECT_NE(trace.find(device().backend() != Backend::cpu ? "(kernel limit" : to_string(device().isa())),
            std::string::npos)
      << trace;
  EXPECT_EQ(trace.find("allocate"), std::string::npos) << trace;
}

TEST(Device, IsFoundByName) {
  EXPECT_EQ(Device::named("cpu").name(), "cpu");
  EXPECT_EQ(Device::named("auto").name() == "cuda:0", why_no_gpu().empty());
  for (const char* const name : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "opencl:", "opencl0"}) {
    EXPECT_TRUE(refuses([&] { Device::named(name); }, "must be auto, cpu, cuda, cuda:N, opencl or opencl:N")) << name;
  }
  EXPECT_THROW(Device::named("cuda:999"), DeviceError);
}

TEST(Device, RefusesBadOptionsAndViews) {
  EXPECT_TRUE(refuses([] { Device::cpu({.threads = -1}); }, "threads"));
  EXPECT_TRUE(refuses([] { Span<float>(Device::cpu(), nullptr, 3); }, "null"));
}

}  // namespace
}  // namespace warpdice::testing
