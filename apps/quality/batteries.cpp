#include "batteries.hpp"

#include <algorithm>
#include <array>

#include "runtime/fail.hpp"

extern "C" {
#include <bbattery.h>
#include <scomp.h>
#include <swrite.h>
}

namespace warpdice::quality {
namespace {

unif01_Gen generator_of(Words& words) {
  // TestU01 reads on past the first zero.
  static char name[16] = "warpdice";
  swrite_Basic = FALSE;
  return {.state = &words,
          .param = nullptr,
          .name = name,
          .GetU01 = [](void* /*param*/, void* state) { return static_cast<Words*>(state)->next() * 0x1p-32; },
          .GetBits = [](void* /*param*/, void* state) -> unsigned long { return static_cast<Words*>(state)->next(); },
          .Write = [](void* /*state*/) {}};
}

/// Without TestU01's padding, and without commas, which the results file keeps for itself.
std::string tidied(std::string name) {
  std::erase(name, ',');
  name.erase(std::ranges::unique(name, [](char a, char b) { return a == ' ' && b == ' '; }).begin(), name.end());
  return name.substr(0, name.find_last_not_of(' ') + 1);
}

template <void (*Repeat)(unif01_Gen*, int*)>
std::vector<Statistic> run_one(const Subject& subject, unsigned test) {
  Words words(subject, test);
  unif01_Gen generator = generator_of(words);
  std::array<int, 201> repeats{};
  repeats.at(test) = 1;
  Repeat(&generator, repeats.data());
  std::vector<Statistic> statistics;
  for (int k = 0; k < bbattery_NTests; ++k) {
    // TestU01 gives -1 for a statistic that the sample does not allow.
    if (bbattery_pVal[k] >= 0) {
      statistics.push_back({.test = test, .name = tidied(bbattery_TestNames[k]), .p_value = bbattery_pVal[k]});
    }
  }
  return statistics;
}

std::vector<Statistic> run_low_bit(const Subject& subject, unsigned test) {
  // Over twice the complexity of 32 interleaved lanes of a linear engine of 2048 bits.
  constexpr long kBits = 200'000;
  Words words(subject, test);
  unif01_Gen generator = generator_of(words);
  const std::unique_ptr<scomp_Res, void (*)(scomp_Res*)> result(scomp_CreateRes(), scomp_DeleteRes);
  scomp_LinearComp(&generator, result.get(), 1, kBits, static_cast<int>(subject.engine->word_bits) - 1, 1);
  return {{.test = test, .name = "LinearComp of bit 0 (jumps)", .p_value = result->JumpNum->pVal2[gofw_Mean]},
          {.test = test, .name = "LinearComp of bit 0 (sizes)", .p_value = result->JumpSize->pVal2[gofw_Mean]}};
}

constexpr std::array<Battery, 4> kBatteries{{{"low-bit", 1, run_low_bit},
                                             {"smallcrush", 10, run_one<bbattery_RepeatSmallCrush>},
                                             {"crush", 96, run_one<bbattery_RepeatCrush>},
                                             {"bigcrush", 106, run_one<bbattery_RepeatBigCrush>}}};

}  // namespace

const Battery& battery_named(std::string_view name) {
  const auto* const found = std::ranges::find(kBatteries, name, &Battery::name);
  if (found == kBatteries.end()) {
    fail("the battery must be low-bit, smallcrush, crush or bigcrush, got '{}'", name);
  }
  return *found;
}

}  // namespace warpdice::quality
