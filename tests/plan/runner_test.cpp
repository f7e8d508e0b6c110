// Running plans.
#include <array>
#include <numeric>

#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

using namespace plan;

constexpr std::size_t kCount = 1000;

/// Halves a double buffer three times, by solving diagonal systems.
struct Relay {
  Relay() {
    program.input(now);
    program.output(result);
    program.loop({.name = "relay", .trips = 3, .swaps = {{now, next}}}, [&] {
      program.add({"solve", {now, diag}, {next}, [this](const Context& context) {
                     const Span<const double> matrix = context.read(diag);
                     const Span<const double> off = matrix.subspan(kCount, kCount);
                     solver.solve(
                         {off, matrix.subspan(0, kCount), off, tridiagonal::Layout::contiguous(10, kCount / 10)},
                         context.read(now), context.write(next));
                   }});
    });
    program.input(diag);
    program.copy("keep", now, result);
  }

  std::vector<double> run(Runner& runner, double start) const {
    std::vector<double> matrix(kCount, 2);
    matrix.resize(2 * kCount);
    copy<double>(matrix, runner.input(diag));
    copy<double>(std::vector(kCount, start), runner.input(now));
    runner.run();
    return Buffer<double>(Device::cpu(), runner.output(result)).to_vector();
  }

  Program program;
  Array<double> diag = program.array<double>("diag", 2 * kCount);
  Array<double> now = program.array<double>("now", kCount);
  Array<double> next = program.array<double>("next", kCount);
  Array<double> result = program.array<double>("result", kCount, {.alignment = 4096});
  tridiagonal::Solver solver;
};

class Running : public OnEveryDevice {};
WARPDICE_RUN_ON_EVERY_DEVICE(Running);

TEST_P(Running, GivesTheSameResultsInEachModeAndAgainWithNewInputs) {
  Relay relay;
  const Plan plan(relay.program);
  for (const Mode mode : {Mode::direct, Mode::graph, Mode::checked}) {
    Runner runner(device(), plan, mode);
    EXPECT_EQ(relay.run(runner, 8), std::vector(kCount, 1.0));
    EXPECT_EQ(relay.run(runner, 24), std::vector(kCount, 3.0));
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(runner.output(relay.result).data()) % 4096, 0);
  }
}

TEST_P(Running, AllocatesOnceAndCallsARecordedActionOnce) {
  Program program;
  const auto xs = program.array<int>("xs", kCount);
  const auto ys = program.array<int>("ys", kCount);
  int calls = 0;
  program.input(xs);
  program.add({"move", {xs}, {ys}, [&](const Context& context) {
                 ++calls;
                 copy(context.read(xs), context.write(ys));
               }});
  int allocations = 0;
  set_trace([&](std::string_view line) { allocations += line.find("alloc") != std::string_view::npos ? 1 : 0; });
  Runner runner(device(), Plan(program), Mode::graph);
  copy<int>(std::vector(kCount, 1), runner.input(xs));
  runner.run();
  runner.run();
  device().synchronize();
  set_trace({});
  EXPECT_EQ(allocations, 1);
  EXPECT_EQ(calls, device().backend() == Backend::cuda ? 1 : 2);
}

TEST_P(Running, PassesOnAnActionsErrorAndRunsAgain) {
  Program program;
  const auto xs = program.array<int>("xs", 1);
  bool cheats = true;
  program.add({"f", {}, {}, [&](const Context& context) {
                 if (cheats) {
                   static_cast<void>(context.read(xs));
                 }
               }});
  Runner runner(device(), Plan(program), Mode::graph);
  EXPECT_TRUE(refuses([&] { runner.run(); }, "statement 'f' reads 'xs', which it did not declare"));
  cheats = false;
  runner.run();
  device().synchronize();
}

/// Its second statement is given the memory of the first's array, behind the planner's back.
template <class T>
::testing::AssertionResult catches(const Device& device, const std::function<void(Span<T>, Span<T>)>& cheat,
                                   const std::string& words) {
  Program program;
  const auto secret = program.array<T>("secret", kCount);
  const auto result = program.array<T>("result", kCount);
  std::optional<Span<T>> kept;
  program.output(result);
  program.add({"make", {}, {secret}, [&](const Context& context) {
                 copy<T>(std::vector<T>(kCount, 1), kept.emplace(context.write(secret)));
               }});
  program.add({"cheat", {}, {result}, [&](const Context& context) { cheat(kept.value(), context.write(result)); }});
  const Plan plan(program, kUnplanned);
  Runner(device, plan).run();
  return refuses([&] { Runner(device, plan, Mode::checked).run(); }, words);
}

TEST_P(Running, InCheckingModeCatchesUndeclaredReadsAndWrites) {
  const auto read = []<class T>(Span<T> secret, Span<T> result) { copy<T>(secret, result); };
  const auto write = [](Span<int> secret, Span<int>) { copy<int>(std::vector{7}, secret.subspan(2, 1)); };
  EXPECT_TRUE(catches<int>(device(), read, "statement 'cheat' wrote poison or NaN to element 0 of 'result'"));
  EXPECT_TRUE(catches<double>(device(), read, "statement 'cheat' wrote poison"));
  EXPECT_TRUE(catches<int>(device(), write, "statement 'cheat' changed byte 8"));
}

TEST(Runner, InCheckingModeCatchesArithmeticOnWhatIsOnlyToBeWritten) {
  const auto add = [](Span<float>, Span<float> result) { result.data()[5] += 1; };
  EXPECT_TRUE(catches<float>(Device::cpu(), add, "element 5 of 'result'"));
}

/// An inner loop that writes 'step' makes a trip in each outer trip whose bit is set in `trips`.
void run_with_inner_trips(unsigned trips, bool has_start_value, bool is_read_inside) {
  Program program;
  const auto step = program.array<int>("step", 1);
  const auto nothing = [](const Context&) {};
  unsigned outer_trip = 0;
  const auto goes_on = [&](const Context& context) { return context.trip() == 0 && (trips >> outer_trip++) % 2 == 1; };
  if (has_start_value) {
    program.input(step);
  }
  program.loop({.name = "outer", .trips = 2}, [&] {
    program.loop({.name = "inner", .goes_on = goes_on}, [&] { program.add({"improve", {}, {step}, nothing}); });
    if (is_read_inside) {
      program.add({"use", {step}, {}, nothing});
    }
  });
  if (!is_read_inside) {
    program.output(step);
  }
  Runner runner(Device::cpu(), Plan(program));
  if (has_start_value) {
    *runner.input(step).data() = 0;
  }
  runner.run();
}

TEST(Runner, RefusesToReadWhatALoopWithoutATripLeftUnwritten) {
  for (unsigned trips = 0; trips < 4; ++trips) {
    for (const bool is_read_inside : {false, true}) {
      EXPECT_NO_THROW(run_with_inner_trips(trips, true, is_read_inside));
      const auto run = [&] { run_with_inner_trips(trips, false, is_read_inside); };
      if (is_read_inside ? trips == 3 : trips != 0) {
        EXPECT_NO_THROW(run());
      } else {
        EXPECT_TRUE(refuses(run, "loop 'inner' made no trip, and then")) << trips;
      }
    }
  }
}

/// A chain of copies that the planner cannot see through. The first array's memory is reused by the third.
struct Chain {
  explicit Chain(std::size_t links) {
    for (std::size_t k = 0; k <= links; ++k) {
      arrays.push_back(program.array<int>(std::to_string(k), kCount));
    }
    program.input(arrays.front());
    program.output(arrays.back());
    for (std::size_t k = 0; k < links; ++k) {
      // It turns the array by one element, so that no array equals an earlier one.
      const auto turn = [from = arrays[k], to = arrays[k + 1]](const Context& context) {
        copy(context.read(from).subspan(1, kCount - 1), context.write(to).subspan(0, kCount - 1));
        copy(context.read(from).subspan(0, 1), context.write(to).subspan(kCount - 1, 1));
      };
      program.add({std::to_string(k), {arrays[k]}, {arrays[k + 1]}, turn});
    }
    std::iota(values.begin(), values.end(), 0);
  }

  [[nodiscard]] int first_result(const Runner& runner) const {
    return Buffer<int>(Device::cpu(), runner.output(arrays.back())).to_vector().front();
  }

  Program program;
  std::vector<Array<int>> arrays;
  std::vector<int> values = std::vector<int>(kCount);
};

TEST_P(Running, RefusesOverwrittenInputsUnlessTheyAreFilledAgain) {
  // With two links the output lies in the input's place, and with three a dead array does.
  for (const int links : {2, 3}) {
    for (const Mode mode : {Mode::direct, Mode::graph, Mode::checked}) {
      const Chain chain(static_cast<std::size_t>(links));
      Runner runner(device(), Plan(chain.program), mode);
      EXPECT_TRUE(refuses([&] { runner.run(); }, "input '0' was never filled"));
      const Span<int> kept = runner.input(chain.arrays[0]);
      for (int round = 0; round < 4; ++round) {
        copy<int>(chain.values, round < 3 ? kept : runner.input(chain.arrays[0]));
        runner.run();
        EXPECT_TRUE(refuses([&] { runner.run(); }, "the last run overwrote input '0'"));
        EXPECT_EQ(chain.first_result(runner), links);
      }
    }
  }
}

TEST_P(Running, RefusesAnOutputOnceAnInputIsFilledOverIt) {
  const Chain chain(2);
  Runner runner(device(), Plan(chain.program));
  copy<int>(chain.values, runner.input(chain.arrays[0]));
  runner.run();
  const Span<int> next = runner.input(chain.arrays[0]);
  EXPECT_EQ(chain.first_result(runner), 2);
  copy<int>(chain.values, next);
  EXPECT_TRUE(refuses([&] { static_cast<void>(chain.first_result(runner)); }, "output '2' shares memory with input"));
}

TEST_P(Running, RecomputesAndWorksInPlaceInEachMode) {
  // Each level halves the last, and the way back divides by each level in turn.
  constexpr std::size_t kLevels = 8;
  Program program;
  tridiagonal::Solver solver;
  const auto zeros = program.array<double>("zeros", kCount);
  std::vector levels{program.array<double>("twos", kCount), program.array<double>("start", kCount)};
  const auto quotient = [&](const std::string& name, Array<double> above, Array<double> below) {
    const auto result = program.array<double>(name, kCount);
    const auto divide = [=, &solver](const Context& context) {
      solver.solve({context.read(zeros), context.read(below), context.read(zeros),
                    tridiagonal::Layout::contiguous(10, kCount / 10)},
                   context.read(above), context.write(result));
    };
    program.add({.name = name,
                 .reads = {above, below, zeros},
                 .writes = {result},
                 .action = divide,
                 .may_overwrite = {above},
                 .cost = 1});
    return result;
  };
  for (std::size_t k = 0; k < kLevels; ++k) {
    levels.push_back(quotient("down " + std::to_string(k), levels.back(), levels[0]));
  }
  Array<double> result = levels.back();
  for (std::size_t k = kLevels; k > 1; --k) {
    result = quotient("up " + std::to_string(k), result, levels[k]);
  }
  std::ranges::for_each(std::array{zeros, levels[0], levels[1]}, [&](AnyArray array) { program.input(array); });
  program.output(result);
  const Plan plan(program, {.capacity = 6 * 8192});
  EXPECT_GT(plan.added_cost(), 0);
  for (const Mode mode : {Mode::direct, Mode::graph, Mode::checked}) {
    Runner runner(device(), plan, mode);
    for (const double start : {1.0, 2.0}) {
      copy<double>(std::vector(kCount, 0.0), runner.input(zeros));
      copy<double>(std::vector(kCount, 2.0), runner.input(levels[0]));
      copy<double>(std::vector(kCount, start), runner.input(levels[1]));
      runner.run();
      EXPECT_EQ(Buffer<double>(Device::cpu(), runner.output(result)).to_vector(),
                std::vector(kCount, start == 1 ? 0x1p20 : 0x1p14));
    }
  }
}

TEST(Runner, WatchesInputsInTheCallersArena) {
  const Chain chain(3);
  const Plan plan(chain.program);
  alignas(256) std::array<std::byte, 2 * 4096> arena{};
  Runner runner(std::span(arena.data(), arena.size()), plan);
  for (int round = 0; round < 2; ++round) {
    std::ranges::copy(std::as_bytes(std::span(chain.values)), &arena.at(plan.offset_of(chain.arrays[0])));
    runner.run();
    EXPECT_EQ(chain.first_result(runner), 3);
  }
  EXPECT_TRUE(refuses([&] { runner.run(); }, "the last run overwrote input '0'"));
}

TEST(Runner, CarriesAnInputThatIsAnOutputUnlessARunFailedOrSwappedIt) {
  for (const std::uint64_t trips : {2, 3}) {
    Program program;
    const auto now = program.array<int>("now", 1);
    const auto next = program.array<int>("next", 1);
    bool fails = false;
    program.input(now);
    program.output(now);
    program.loop({.name = "count", .trips = trips, .swaps = {{now, next}}}, [&] {
      program.add({"add", {now}, {next}, [&](const Context& context) {
                     *context.write(next).data() = *context.read(now).data() + 1;
                     if (fails) {
                       throw InvalidArgument("it failed");
                     }
                   }});
    });
    Runner runner(Device::cpu(), Plan(program));
    *runner.input(now).data() = 0;
    runner.run();
    if (trips == 2) {
      runner.run();
      EXPECT_EQ(*runner.output(now).data(), 4);
      fails = true;
      EXPECT_TRUE(refuses([&] { runner.run(); }, "it failed"));
    }
    EXPECT_TRUE(refuses([&] { runner.run(); }, "the last run overwrote input 'now'"));
  }
}

TEST(Runner, KeepsTheOrderOfActionsThatAreNotDeclaredPure) {
  const auto calls_with = [](std::optional<bool> is_pure) {
    Program program;
    std::string calls;
    const auto add = [&](const std::string& name, std::vector<AnyArray> reads, std::vector<AnyArray> writes) {
      program.add({name, std::move(reads), std::move(writes), [&, name](const Context&) { calls += name; }, is_pure});
    };
    const auto xs = program.array("xs", 4096);
    const auto ys = program.array("ys", 4096);
    add("a", {}, {xs});
    add("b", {}, {ys});
    add("B", {ys}, {});
    add("A", {xs}, {});
    Runner(Device::cpu(), Plan(program)).run();
    return calls;
  };
  EXPECT_EQ(calls_with(std::nullopt), "abBA");
  EXPECT_TRUE(calls_with(true) == "aAbB" || calls_with(true) == "bBaA");
}

TEST(Runner, RefusesWhatItCannotRun) {
  Relay relay;
  const Plan plan(relay.program);
  std::vector<std::byte> small(10);
  EXPECT_TRUE(refuses([&] { Runner(small, plan).run(); }, "the arena must have"));
  const Runner runner(Device::cpu(), plan);
  EXPECT_TRUE(refuses([&] { static_cast<void>(runner.input(relay.next)); }, "'next' is no input"));
  EXPECT_TRUE(refuses([&] { static_cast<void>(runner.output(relay.result)); }, "before a run has ended"));
  relay.program.loop({.name = "open", .goes_on = [](const Context&) { return false; }}, [] {});
  EXPECT_TRUE(
      refuses([&] { Runner(Device::cpu(), Plan(relay.program), Mode::graph).run(); }, "count of trips of loop 'open'"));
  relay.program.add({"idle"});
  EXPECT_TRUE(refuses([&] { Runner(Device::cpu(), Plan(relay.program)).run(); }, "statement 'idle' has no action"));
}

}  // namespace
}  // namespace warpdice::testing
