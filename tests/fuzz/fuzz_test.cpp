// The fuzzer's seeds, among which are the inputs that it once broke the parsers with.
#include <gtest/gtest.h>

#include <filesystem>

#include "io/input.hpp"
#include "tests/fuzz/targets.hpp"

namespace warpdice {
namespace {

TEST(FuzzSeeds, AreAcceptedUnlessNamedAsBad) {
  const auto folder = std::filesystem::path(WARPDICE_KNOWN_ANSWERS).parent_path() / "fuzz/seeds";
  int count = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file()) {
      const std::filesystem::path& path = entry.path();
      EXPECT_EQ(fuzz::feed(path.parent_path().filename().string(), io::read_file(path, 1 << 20)),
                !path.filename().string().starts_with("bad"))
          << path;
      ++count;
    }
  }
  EXPECT_GE(count, 20);
}

}  // namespace
}  // namespace warpdice
