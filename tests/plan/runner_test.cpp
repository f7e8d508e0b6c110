// Running plans.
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
  Runner(Device::cpu(), Plan(program)).run();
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
