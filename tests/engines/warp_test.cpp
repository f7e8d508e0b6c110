// Warp generators through the library: known answers, skipping, seeding and saving.
#include <algorithm>
#include <numeric>
#include <set>

#include "engines/catalogue.hpp"
#include "tests/engines/warp_reference.hpp"
#include "tests/support/known_answers.hpp"
#include "tests/support/support.hpp"
#include "warpdice/kernel/warp_compat.hpp"

namespace warpdice::testing {
namespace {

WordList words_of(WarpGenerators& generators, std::size_t steps) {
  Buffer<std::uint32_t> out(generators.device(), generators.size() * steps * generators.engine().lanes);
  generators.fill(out);
  return out.to_vector();
}

WarpGenerators all_ones(const Device& device, const WarpParameters& engine) {
  return WarpGenerators::from_words(device, engine, WordList(engine.state_words(), ~0U));
}

void expect_starts_with_rest_of(std::istringstream& line, const WordList& words) {
  WordList expected(4);
  line >> std::hex >> expected[0] >> expected[1] >> expected[2] >> expected[3];
  EXPECT_EQ(WordList(words.begin(), words.begin() + 4), expected) << line.str();
}

class Warps : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(Warps);

TEST_P(Warps, ReachThePublishedStates) {
  const auto expect = [&](const WarpParameters& engine, const auto& published) {
    WarpGenerators generator = all_ones(device(), engine);
    words_of(generator, 32);
    EXPECT_EQ(states_of(generator), WordList(std::begin(published), std::end(published)));
  };
  expect(kWarpStandard, WarpStandard_TEST_DATA);
  expect(kWarpCorrelated, WarpCorrelated_TEST_DATA);
  expect(kWarpBuffered, WarpBuffered_TEST_DATA);
}

TEST_P(Warps, GiveTheKnownAnswers) {
  for (const std::string& text : known_answer_lines("warp.txt")) {
    std::istringstream line(text);
    std::string name;
    std::string steps;
    std::string what;
    line >> name >> steps >> what;
    WarpGenerators generator = all_ones(device(), *engines::engine_named(name).warp);
    generator.discard(Distance::parse(steps));
    expect_starts_with_rest_of(line, what == "state" ? states_of(generator) : words_of(generator, 1));
  }
}

TEST_P(Warps, SeedsGiveTheKnownAnswers) {
  for (const std::string& text : known_answer_lines("warp_seeds.txt")) {
    std::istringstream line(text);
    std::string name;
    Position at;
    line >> name >> at.seed >> at.stream >> at.offset;
    WarpGenerators generator(device(), *engines::engine_named(name).warp, 1, Seed{at.seed}, Stream{at.stream},
                             at.offset);
    expect_starts_with_rest_of(line, words_of(generator, 1));
  }
}

TEST_P(Warps, FillsAndSkipsMatchPlainSteps) {
  for (const WarpParameters& engine : kAllWarpEngines) {
    SCOPED_TRACE(engines::name_of(engine));
    WarpGenerators generators(device(), engine, 11, Seed{5});
    WordList states = states_of(generators);
    for (const std::size_t steps : {1, 0, 7, 2500}) {
      EXPECT_TRUE(same_bits(words_of(generators, steps), stepped(engine, states, steps)));
      generators.discard(steps);
      stepped(engine, states, steps);
      EXPECT_TRUE(same_bits(states_of(generators), states));
    }
  }
}

TEST_P(Warps, AGeneratorDependsOnItsNumberAlone) {
  for (const WarpParameters& engine : kAllWarpEngines) {
    const WordList many = states_of(WarpGenerators(device(), engine, 37, Seed{9}, Stream{2}, 100));
    for (const std::ptrdiff_t k : {0, 1, 15, 16, 31, 36}) {
      const auto state = many.begin() + k * engine.state_words();
      EXPECT_EQ(WordList(state, state + engine.state_words()),
                states_of(WarpGenerators(Device::cpu(), engine, 1, Seed{9}, Stream{2}, 100 + k)));
    }
  }
}

TEST_P(Warps, SavedStatesCarryOn) {
  for (const WarpParameters& engine : kAllWarpEngines) {
    WarpGenerators generators = WarpGenerators::from_system(device(), engine, 3);
    WarpGenerators restored = WarpGenerators::restore(Device::cpu(), engine, generators.save());
    const WordList words = words_of(generators, 5);
    EXPECT_EQ(words, words_of(restored, 5));
    EXPECT_GT(std::set(words.begin(), words.end()).size(), words.size() - 3);
    EXPECT_NE(states_of(WarpGenerators::from_system(device(), engine, 1)),
              states_of(WarpGenerators::from_system(device(), engine, 1)));
  }
}

TEST_P(Warps, ThereMayBeNone) {
  WarpGenerators none(device(), kWarp, 0, Seed{1});
  none.discard(5);
  EXPECT_EQ(WarpGenerators::restore(device(), kWarp, none.save()).size(), 0);
  Buffer<std::uint32_t> out(device(), 32);
  EXPECT_TRUE(refuses([&] { none.fill(out); }, "0 generators"));
}

TEST(WarpSeeds, GeneratorsStreamsAndSeedsFollowOneAnotherAtTheSpacing) {
  const auto next_of = [](std::uint64_t seed, std::uint64_t stream, std::uint64_t number) {
    WarpGenerators generator(Device::cpu(), kWarp, 1, Seed{seed}, Stream{stream}, number);
    generator.discard(Distance::parse("71563446777022297856526126342750658392501306254664949883333486863006233104021"));
    return states_of(generator);
  };
  EXPECT_EQ(next_of(3, 4, 5), states_of(WarpGenerators(Device::cpu(), kWarp, 1, Seed{3}, Stream{4}, 6)));
  EXPECT_EQ(next_of(3, 4, ~0ULL), states_of(WarpGenerators(Device::cpu(), kWarp, 1, Seed{3}, Stream{5})));
  EXPECT_EQ(next_of(3, ~0ULL, ~0ULL), states_of(WarpGenerators(Device::cpu(), kWarp, 1, Seed{4})));
}

TEST(WarpSkips, DistancesWrapAtThePeriod) {
  const auto after = [](const Distance& steps) {
    WarpGenerators generator = all_ones(Device::cpu(), kWarp);
    generator.discard(steps);
    return states_of(generator);
  };
  EXPECT_EQ(after(Distance::power_of_two(1024)), after(1));
  EXPECT_EQ(after(Distance::parse("2^18446744073709550597")), after(32));
  EXPECT_EQ(after(Distance::parse("1.5e400")), after(Distance::parse("015" + std::string(399, '0'))));
  EXPECT_NE(after(Distance::power_of_two(1023)), after(1));
  for (const char* const bad :
       {"", "-1", "2^", "2^-1", "3^4", "1.5", "1.55e1", "e5", "1 000", "2^18446744073709551616"}) {
    EXPECT_TRUE(refuses([&] { Distance::parse(bad); }, "integer")) << bad;
  }
}

TEST(WarpOutput, OnlyTheMixedOneIsFreeOfTheLanesRelation) {
  const auto steps_with_equal_sums = [](const WarpParameters& engine) {
    WarpGenerators generator(Device::cpu(), engine, 1, Seed{1});
    int count = 0;
    for (int step = 0; step < 1000; ++step) {
      const WordList w = words_of(generator, 1);
      const std::uint32_t difference =
          (w[1] + w[10] + w[14] + w[17] + w[23] + w[26]) - (w[3] + w[4] + w[7] + w[13] + w[28] + w[31]);
      count += difference % 4 == 0 ? 1 : 0;
    }
    return count;
  };
  EXPECT_EQ(steps_with_equal_sums(kWarpStandard), 1000);
  EXPECT_NEAR(steps_with_equal_sums(kWarp), 250, 60);
}

TEST(HostWarpEngine, GivesTheLanesInTurn) {
  static_assert(std::uniform_random_bit_generator<kernel::HostWarpEngine<kWarp>>);
  WarpGenerators generators(Device::cpu(), kWarpBuffered, 2, Seed{1});
  WordList states = states_of(generators);
  kernel::HostWarpEngine<kWarpBuffered> second(states.data(), 1);
  WordList words = words_of(generators, 3);
  for (std::size_t k = 96; k < 192; ++k) {
    ASSERT_EQ(second(), words[k]);
  }
  second.save(states.data(), 1);
  EXPECT_TRUE(std::equal(states.begin() + 64, states.end(), generators.states().data() + 64));
}

const std::string kFormat1 =
    "warpdice-generator format=1 engine=custom-1cc2ff496f5d4ac7 words=8\n"
    "00000001 00000002 00000003 00000004 00000005 00000006 00000007 fffffffe\nend";

TEST(WarpStates, Format1StaysAsItIs) {
  const WordList state{1, 2, 3, 4, 5, 6, 7, 0xfffffffe};
  EXPECT_EQ(WarpGenerators::from_words(Device::cpu(), kWarp8, state).save(), kFormat1);
  EXPECT_EQ(states_of(WarpGenerators::restore(Device::cpu(), kWarp8, kFormat1)), state);
}

TEST(WarpStates, BadOnesAreRefused) {
  const Device cpu = Device::cpu();
  for (std::size_t length = 0; length < kFormat1.size(); ++length) {
    EXPECT_TRUE(refuses([&] { WarpGenerators::restore(cpu, kWarp8, kFormat1.substr(0, length)); }, "cut short"));
  }
  EXPECT_TRUE(refuses([&] { WarpGenerators::restore(cpu, kWarp, kFormat1); }, "expected 'engine=warp'"));
  WordList words(64);
  words[31] = 1;
  EXPECT_TRUE(refuses([&] { WarpGenerators::from_words(cpu, kWarp, words); }, "generator 1"));
  EXPECT_TRUE(refuses([&] { WarpGenerators::from_words(cpu, kWarp, WordList(33, 1)); }, "32 words, got 33"));
}

TEST(WarpArguments, BadOnesAreRefused) {
  const Device cpu = Device::cpu();
  WordList out(96);
  EXPECT_TRUE(refuses([&] { WarpGenerators(cpu, kWarp, 2, Seed{1}).fill(out); }, "multiple of 2 generators"));
  EXPECT_TRUE(refuses([&] { WarpGenerators(cpu, kWarp, 2, Seed{1}, {}, ~0ULL); }, "2^64 generators"));
  EXPECT_TRUE(refuses([&] { WarpGenerators(cpu, kWarp, ~0ULL, Seed{1}); }, "at most 2^48"));
  WarpParameters engine = kWarp;
  engine.right[0] = 1;
  EXPECT_TRUE(refuses([&] { WarpGenerators(cpu, engine, 1, Seed{1}); }, "period must be 2^1024 - 1"));
  engine.a[3] = 32;
  EXPECT_TRUE(refuses([&] { WarpGenerators(cpu, engine, 1, Seed{1}); }, "tables of its lanes"));
  EXPECT_TRUE(refuses([&] { WarpGenerators(cpu, WarpParameters{.lanes = 100}, 1, Seed{1}); }, "100 lanes"));
}

}  // namespace
}  // namespace warpdice::testing
