// The arena does not depend on the order in which a graph was written, for wide graphs too.
#include <gtest/gtest.h>

#include <map>
#include <numeric>

#include "plan/effort.hpp"
#include "warpdice/plan.hpp"

namespace warpdice::plan {
namespace {

/// Each node makes an array from those of earlier nodes.
struct DagNode {
  std::vector<std::size_t> reads;
  Bytes bytes;
};

using Dag = std::vector<DagNode>;
using Numbers = std::vector<std::size_t>;

enum class Family : std::uint8_t {
  /// Each node reads two of the last few.
  window,
  /// Each reads two of the layer before its own.
  layers,
  /// Each reads two registers, and replaces one. As it is written, its load is even.
  registers,
};

Dag random_dag(Family family, std::size_t size, std::size_t width, Random& rng) {
  Dag dag;
  Numbers registers(width);
  std::iota(registers.begin(), registers.end(), 0);
  for (std::size_t k = 0; k < size; ++k) {
    const std::uint64_t limit = std::uint64_t{2} << rng.word() % 8;
    DagNode& node = dag.emplace_back(DagNode{{}, 256 * (1 + rng.word() % limit)});
    const std::size_t one = rng.word() % width;
    const std::size_t other = rng.word() % width;
    if (k >= width && family == Family::registers) {
      node = {{registers[one], registers[other]}, dag[registers[one]].bytes};
      registers[one] = k;
    } else if (k >= width) {
      const std::size_t first = family == Family::window ? k - width : (k / width - 1) * width;
      node.reads = {first + one, first + other};
    }
  }
  return dag;
}

Numbers shuffled_order(const Dag& dag, Random& rng) {
  std::vector<std::uint64_t> times(dag.size());
  for (std::size_t k = 0; k < dag.size(); ++k) {
    std::ranges::for_each(dag[k].reads, [&](std::size_t read) { times[k] = std::max(times[k], times[read]); });
    times[k] += 1 + rng.word() % 1000;
  }
  Numbers order(dag.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t k) { return std::pair(times[k], k); });
  return order;
}

Plan plan_in(const Dag& dag, const Numbers& order) {
  Program program;
  std::map<std::size_t, AnyArray> arrays;
  for (const std::size_t k : order) {
    const AnyArray made = arrays.emplace(k, program.array(std::to_string(k), dag[k].bytes)).first->second;
    std::vector<AnyArray> reads;
    std::ranges::for_each(dag[k].reads, [&](std::size_t read) { reads.push_back(arrays.at(read)); });
    program.add({.name = std::to_string(k), .reads = reads, .writes = {made}});
  }
  program.output(arrays.at(dag.size() - 1));
  return Plan(program);
}

TEST(WideGraphs, GetOneArenaInAnyWrittenOrder) {
  Random rng(5);
  for (const auto& [family, size] :
       {std::pair{Family::window, 200U}, {Family::layers, 200U}, {Family::registers, 200U}}) {
    const Dag dag = random_dag(family, size, 30, rng);
    const Plan shuffled = plan_in(dag, shuffled_order(dag, rng));
    EXPECT_LT(shuffled.arena_bytes(), shuffled.written_order_bytes());
    Numbers order(size);
    std::iota(order.begin(), order.end(), 0);
    EXPECT_NEAR(static_cast<double>(plan_in(dag, order).arena_bytes()) / static_cast<double>(shuffled.arena_bytes()), 1,
                0.02);
    // The planner's own order is as good a written one as it knows.
    std::ranges::transform(shuffled.order(), order.begin(), [](const std::string& name) { return std::stoul(name); });
    EXPECT_EQ(plan_in(dag, order).arena_bytes(), shuffled.arena_bytes()) << size;
  }
}

}  // namespace
}  // namespace warpdice::plan
