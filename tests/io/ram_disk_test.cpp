// Large writes to a RAM disk, which go through a mapping.
#include <sched.h>
#include <sys/mount.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <random>

#include "io/input.hpp"
#include "io/output.hpp"
#include "tests/support/support.hpp"

namespace warpdice::testing {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20;

class RamDisk : public ::testing::Test {
 protected:
  void SetUp() override {
    std::error_code error;
    if (!std::filesystem::create_directory(folder_, error)) {
      GTEST_SKIP() << "there is no /dev/shm";
    }
    std::minstd_rand engine(1);
    std::ranges::generate(bytes_, [&] { return static_cast<char>(engine() >> 8); });
  }
  void TearDown() override { std::filesystem::remove_all(folder_); }

  /// Writes so many of the bytes in pieces, short and long, that straddle huge pages. Returns what went wrong.
  [[nodiscard]] std::string fault_in_writing(std::size_t size) const {
    const std::string path = folder_ / "file";
    const std::string_view all = std::string_view(bytes_).substr(0, size);
    try {
      io::Output output(path);
      output.use_threads(3);
      std::string_view rest = all;
      for (const std::size_t piece :
           {std::size_t{128}, 9 * kMebibyte, std::size_t{5}, kMebibyte - 133, kMebibyte, size}) {
        output.write(rest.substr(0, piece));
        rest.remove_prefix(std::min(piece, rest.size()));
      }
      output.commit();
    } catch (const Error& error) {
      return std::filesystem::is_empty(folder_) ? error.what() : "a file was left";
    }
    const bool is_right = io::read_file(path, 2 * size) == all;
    std::filesystem::remove(path);
    return is_right ? "" : "the bytes differ";
  }

  /// Ends the process, with status 0 if a file of `room` bytes can be written and a longer one gives the message.
  [[noreturn]] void exit_after_filling(std::size_t room, std::string_view message) const {
    const std::string fitting = fault_in_writing(room);
    const std::string too_long = fault_in_writing(room + kMebibyte);
    std::fprintf(stderr, "'%s' and '%s'", fitting.c_str(), too_long.c_str());
    _exit(fitting.empty() && too_long.ends_with(message) ? 0 : 1);
  }

  /// Puts a RAM disk of 13 MiB over the folder, for this process alone.
  [[nodiscard]] bool mount_small_disk() const {
    return unshare(CLONE_NEWNS) == 0 && mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0 &&
           mount("tmpfs", folder_.c_str(), "tmpfs", 0, "size=13m") == 0;
  }

 private:
  std::filesystem::path folder_ = "/dev/shm/warpdice-ram-disk-" + std::to_string(getpid());
  std::string bytes_ = std::string(17 * kMebibyte, '\0');
};

TEST_F(RamDisk, HoldsExactlyTheBytesWritten) {
  for (const std::size_t size : {9 * kMebibyte + 130, 16 * kMebibyte, 17 * kMebibyte - 1}) {
    EXPECT_EQ(fault_in_writing(size), "") << size;
  }
}

TEST_F(RamDisk, ALimitOnTheSizeOfFilesIsMetExactly) {
  const auto fill = [&] {
    io::prepare_process();
    const rlimit limit{13 * kMebibyte, 13 * kMebibyte};
    setrlimit(RLIMIT_FSIZE, &limit);
    exit_after_filling(13 * kMebibyte, "File too large");
  };
  EXPECT_EXIT(fill(), ::testing::ExitedWithCode(0), "");
}

TEST_F(RamDisk, AFullDiskIsAnErrorAndNoSignal) {
  const pid_t child = fork();
  if (child == 0) {
    _exit(mount_small_disk() ? 0 : 1);
  }
  if (int status = 1; waitpid(child, &status, 0) != child || status != 0) {
    GTEST_SKIP() << "this user may not mount a disk";
  }
  const auto fill = [&] {
    if (mount_small_disk()) {
      exit_after_filling(13 * kMebibyte, "No space left on device");
    }
  };
  EXPECT_EXIT(fill(), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace warpdice::testing
