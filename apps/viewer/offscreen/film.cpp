#include "offscreen/film.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <system_error>
#include <utility>

#include "io/input.hpp"
#include "runtime/fail.hpp"

namespace warpdice::viewer {
namespace {

/// ffmpeg's name for the format.
std::string format_of(const std::string& path) {
  constexpr std::pair<std::string_view, std::string_view> kFormats[] = {
      {".mp4", "mp4"}, {".webm", "webm"}, {".mkv", "matroska"}, {".mov", "mov"}, {".gif", "gif"}};
  for (const auto& [extension, format] : kFormats) {
    if (io::same_letters(std::filesystem::path(path).extension().string(), extension)) {
      return std::string(format);
    }
  }
  fail("--film takes a .mp4, .webm, .mkv, .mov or .gif file, got '{}'", path);
}

/// The pictures come with their bottom row first. Players need 4:2:0 colours, and those need even sides.
std::vector<std::string> encoder_arguments(const std::string& format, PictureSize size, int frames_per_second) {
  const char* const filters = format == "gif"
                                  ? "vflip,split[a][b];[a]palettegen=stats_mode=single[p];[b][p]paletteuse=new=1"
                                  : "vflip,pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p";
  return {"ffmpeg",
          "-loglevel",
          "error",
          "-y",
          "-f",
          "rawvideo",
          "-pixel_format",
          "rgb24",
          "-video_size",
          fmt::format("{}x{}", size.width, size.height),
          "-framerate",
          std::to_string(frames_per_second),
          "-i",
          "-",
          "-vf",
          filters,
          "-f",
          format,
          "/dev/stdout"};
}

}  // namespace

Film::Film(const std::string& path, PictureSize size, int frames_per_second) : format_(format_of(path)), output_(path) {
  std::vector<std::string> words = encoder_arguments(format_, size, frames_per_second);
  std::vector<char*> arguments(words.size() + 1);
  std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) {
    fail<Error>("cannot make a pipe to ffmpeg: {}", std::generic_category().message(errno));
  }
  // ffmpeg writes the staged file through its standard output, so it never sees the user's name for it.
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output_.descriptor(), STDOUT_FILENO);
  const int error = posix_spawnp(&encoder_, "ffmpeg", &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  if (error != 0) {
    close(ends[1]);
    fail<Error>("--film needs ffmpeg, which could not be started ({}); install it, or write pictures with --frames DIR",
                std::generic_category().message(error));
  }
  pipe_ = ends[1];
}

Film::~Film() {
  if (pipe_ >= 0) {
    kill(encoder_, SIGKILL);
    wait_for_encoder();
  }
}

bool Film::wait_for_encoder() {
  close(std::exchange(pipe_, -1));
  int status = -1;
  while (waitpid(encoder_, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

void Film::add(const Picture& picture) {
  for (std::span rest(picture.pixels); !rest.empty();) {
    const ssize_t written = write(pipe_, rest.data(), rest.size());
    if (written < 0 && errno != EINTR) {
      wait_for_encoder();
      fail<Error>("ffmpeg stopped before the end of the film");
    }
    rest = rest.subspan(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
}

void Film::finish() {
  if (!wait_for_encoder()) {
    fail<Error>("ffmpeg could not write the film as {}", format_);
  }
  output_.commit();
}

}  // namespace warpdice::viewer
