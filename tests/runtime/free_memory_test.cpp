// Memory limits, read from a copy of the files that Linux shows.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "runtime/cpu/cpu.hpp"
#include "tests/support/scratch_folder.hpp"

namespace warpdice::testing {
namespace {

class FreeMemory : public InScratchFolder {
 protected:
  void SetUp() override { write("proc/meminfo", "MemTotal: 9000 kB\nMemAvailable: 8000 kB\n"); }

  void write(const std::string& name, const std::string& text) {
    const std::filesystem::path file = path(name);
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << text;
  }

  std::uint64_t free_bytes() { return runtime::cpu::free_memory(path("")); }
};

TEST_F(FreeMemory, WithoutAGroupIsWhatTheSystemHas) { EXPECT_EQ(free_bytes(), 8000U * 1024); }

TEST_F(FreeMemory, IsTheLeastOfAllGroupsAboveTheProcess) {
  write("proc/self/cgroup", "0::/slurm/job/step\n");
  write("proc/self/mountinfo", "30 24 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw\n");
  write("sys/fs/cgroup/slurm/job/step/memory.max", "max\n");
  write("sys/fs/cgroup/slurm/job/memory.max", "5000\n");
  write("sys/fs/cgroup/slurm/job/memory.current", "3000\n");
  write("sys/fs/cgroup/slurm/job/memory.stat", "anon 2300\ninactive_file 500\nactive_file 200\n");
  write("sys/fs/cgroup/slurm/memory.max", "90000\n");
  EXPECT_EQ(free_bytes(), 2700U);
}

TEST_F(FreeMemory, FollowsVersion1InAContainerThatMountsPartOfTheTree) {
  write("proc/self/cgroup", "5:cpu,cpuacct:/other\n4:memory:/docker/abc/service\n");
  write("proc/self/mountinfo", "40 30 0:35 /docker/abc /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n");
  write("sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
  write("sys/fs/cgroup/memory/service/memory.limit_in_bytes", "4000\n");
  write("sys/fs/cgroup/memory/service/memory.usage_in_bytes", "1000\n");
  EXPECT_EQ(free_bytes(), 3000U);
}

}  // namespace
}  // namespace warpdice::testing
