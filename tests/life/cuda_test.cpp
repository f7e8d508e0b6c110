// Rules that are compiled into CUDA's kernel.
#include "runtime/cuda/compile.hpp"
#include "tests/life/cases.hpp"

namespace warpdice::life {
namespace {

TEST(CompiledRules, CompileWithoutAGpu) {
  for (const auto& [rule, capability] : {std::pair{"4555", 90}, {"3/3/200/H", 75}}) {
    const auto code = runtime::cuda::compile_for(capability, kFixedRuleFile,
                                                 fixed_rule_defines(KernelRule(Rule::parse(rule)), capability == 90));
    if (!code) {
      GTEST_SKIP() << "NVRTC is not installed";
    }
    EXPECT_TRUE(code->starts_with("\177ELF"));
  }
}

TEST(CompiledRules, GiveTheReferencesCells) {
  if (const std::string why = testing::why_no_gpu(); !why.empty()) {
    GTEST_SKIP() << why;
  }
  RandomWorlds worlds(4);
  for (int round = 0; round < 30; ++round) {
    World world = worlds.next();
    world.space.size =
        each_axis(world.space.size, {round % 2 == 0 ? 128 : 1, 4, 1}, [](auto a, auto b) { return std::max(a, b); });
    ASSERT_TRUE(after(Device::cuda(), world, 3, {Algorithm::dense, Compile::always}) == by_reference(world, 3))
        << describe(world);
  }
}

}  // namespace
}  // namespace warpdice::life
