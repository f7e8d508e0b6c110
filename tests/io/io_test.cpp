#include <grp.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>
#include <fstream>

#include "io/charts/histogram_svg.hpp"
#include "io/numbers.hpp"
#include "io/output.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

namespace fs = std::filesystem;

TEST(Numbers, CountsAreExact) {
  const std::vector<std::pair<std::string, std::uint64_t>> cases{{"0", 0},
                                                                 {"010", 10},
                                                                 {" +7 ", 7},
                                                                 {"1e9", 1000000000},
                                                                 {"2.5E+3", 2500},
                                                                 {"1500e-2", 15},
                                                                 {"0e-5", 0},
                                                                 {"0xfF", 255},
                                                                 {"2^63", 1ULL << 63},
                                                                 {"9.007199254740993e15", (1ULL << 53) + 1},
                                                                 {"18446744073709551615", ~0ULL}};
  for (const auto& [text, value] : cases) {
    EXPECT_EQ(io::parse_unsigned(text, "n"), value) << text;
  }
  for (const char* const text : {"", "-1", "1.5", "1.000", "1,000", "1e-1", "e5", ".e1", "1e", "2e19", "1e999999999999",
                                 "2^64", "0x", "nan", "18446744073709551616"}) {
    EXPECT_TRUE(refuses([&] { io::parse_unsigned(text, "n"); }, "n must be an integer")) << text;
  }
}

TEST(Numbers, RealsAndLists) {
  const auto parse_list = [](std::string_view text) {
    std::vector<double> values;
    for (const std::string_view item : io::split_list(text)) {
      values.push_back(io::parse_real(item, "x"));
    }
    return values;
  };
  EXPECT_EQ(parse_list("+1, -2.5e-1,.5"), (std::vector{1.0, -0.25, 0.5}));
  EXPECT_EQ(io::parse_integer("-9223372036854775807", "x"), 1 - 0x1p63L);
  EXPECT_EQ(io::parse_integer("2^64", "x"), 0x1p64L);
  EXPECT_TRUE(refuses([] { io::parse_integer("--1", "x"); }, "x must be an integer"));
  for (const char* const text : {"", "1,", "1x", "+-1", "1 2"}) {
    EXPECT_TRUE(refuses([&] { parse_list(text); }, "x must be a number")) << text;
  }
  EXPECT_TRUE(refuses([] { io::parse_real("1e999", "x"); }, "range of f64"));
}

TEST(Svg, TitlesStayText) {
  const std::string svg = io::to_svg({.title = "<script>&", .subtitle = "", .bars = {1}, .curve = {1}});
  EXPECT_EQ(svg.find("<script"), std::string::npos);
  EXPECT_NE(svg.find("&#60;script&#62;&#38;"), std::string::npos);
}

class Output : public ::testing::TestWithParam<io::Staging> {
 protected:
  void SetUp() override {
    fs::create_directories(folder_);
    std::ofstream(path()) << "old";
  }
  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] fs::path path(const std::string& name = "file") const { return folder_ / name; }
  [[nodiscard]] std::ptrdiff_t entries() const { return std::distance(fs::directory_iterator(folder_), {}); }
  [[nodiscard]] std::string content() const {
    std::ifstream file(path());
    return {std::istreambuf_iterator<char>(file), {}};
  }

 private:
  fs::path folder_ = fs::path(::testing::TempDir()) / ("warpdice-output-" + std::to_string(getpid()));
};
INSTANTIATE_TEST_SUITE_P(, Output, ::testing::Values(io::Staging::unnamed, io::Staging::named),
                         [](const auto& test) { return test.param == io::Staging::named ? "named" : "unnamed"; });

TEST_P(Output, ReplacesTheOldFileOnlyOnCommitAndKeepsItsModeAndLinks) {
  fs::permissions(path(), fs::perms::owner_read | fs::perms::owner_write);
  fs::create_symlink("file", path("link"));
  io::Output output(path("link"), GetParam());
  output.write("new");
  EXPECT_EQ(content(), "old");
  output.commit();
  EXPECT_EQ(content(), "new");
  EXPECT_TRUE(fs::is_symlink(path("link")));
  EXPECT_EQ(fs::status(path()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  EXPECT_EQ(entries(), 2);
}

TEST_P(Output, KeepsTheGroupOrRefuses) {
  constexpr uid_t kUser = 60001;
  constexpr gid_t kShared = 60002;
  if (chown(path().c_str(), 0, kShared) != 0) {
    GTEST_SKIP() << "only root can act as other users";
  }
  fs::permissions(path().parent_path(), fs::perms::all);
  const auto replace_as_user = [&](std::size_t groups) {
    if (setgroups(groups, &kShared) == 0 && setgid(kUser) == 0 && setuid(kUser) == 0) {
      try {
        io::Output output(path(), GetParam());
        output.write("new");
        output.commit();
        std::_Exit(0);
      } catch (const Error& error) {
        std::fputs(error.what(), stderr);
      }
    }
    std::_Exit(1);
  };
  chmod(path().c_str(), 0660);
  EXPECT_EXIT(replace_as_user(1), ::testing::ExitedWithCode(0), "");
  struct stat now{};
  stat(path().c_str(), &now);
  EXPECT_EQ(std::tuple(content(), now.st_gid, now.st_mode & ACCESSPERMS), std::tuple("new", kShared, 0660U));
  EXPECT_EXIT(replace_as_user(0), ::testing::ExitedWithCode(1), "keep its group");
  EXPECT_EQ(entries(), 1);
}

TEST_P(Output, KeepsTheAccessControlList) {
  constexpr const char* kName = "system.posix_acl_access";
  // Linux's format: a version, and then a tag with permissions, and an id. One other user may read, and the group not.
  const std::vector<std::uint32_t> list{2, 0x60001, ~0U, 0x40002, 60001, 0x00004, ~0U, 0x40010, ~0U, 0x00020, ~0U};
  const std::size_t bytes = list.size() * sizeof(std::uint32_t);
  if (setxattr(path().c_str(), kName, list.data(), bytes, 0) != 0) {
    GTEST_SKIP() << "this file system has no access control lists";
  }
  io::Output(path(), GetParam()).commit();
  std::vector<std::uint32_t> kept(list.size());
  getxattr(path().c_str(), kName, kept.data(), bytes);
  EXPECT_EQ(kept, list);
}

TEST_P(Output, NeverTakesThePlaceOfAClosedStandardStream) {
  const auto write_beside_message = [&] {
    close(STDERR_FILENO);
    io::Output output(path(), GetParam());
    std::fputs("message", stderr);
    output.write("new");
    output.commit();
    std::_Exit(0);
  };
  EXPECT_EXIT(write_beside_message(), ::testing::ExitedWithCode(0), "");
  EXPECT_EQ(content(), "new");
}

TEST_P(Output, LeavesNothingWithoutACommit) {
  io::Output(path(), GetParam()).write("new");
  EXPECT_EQ(content(), "old");
  EXPECT_EQ(entries(), 1);
}

TEST_P(Output, LeavesNothingAfterASignal) {
  const auto interrupted = [&] {
    io::prepare_process();
    io::Output output(path(), GetParam());
    output.write("new");
    std::raise(SIGTERM);
  };
  EXPECT_EXIT(interrupted(), ::testing::KilledBySignal(SIGTERM), "");
  EXPECT_EQ(content(), "old");
  EXPECT_EQ(entries(), 1);
}

}  // namespace
}  // namespace warpdice::testing
