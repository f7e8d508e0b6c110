// A film, which ffmpeg encodes from the pictures that it is sent.
#pragma once

#include <sys/types.h>

#include <optional>
#include <string>

#include "gl/picture.hpp"

namespace warpdice::viewer {

class Film {
 public:
  /// Starts ffmpeg. The extension picks the format. The file appears complete or not at all.
  Film(const std::string& path, PictureSize size, int frames_per_second);
  ~Film();
  Film(const Film&) = delete;
  Film& operator=(const Film&) = delete;

  void add(const Picture& picture);
  void finish();

 private:
  /// Ends ffmpeg's input, and returns whether it then succeeded.
  bool wait_for_encoder();

  std::string format_;
  io::Output output_;
  pid_t encoder_ = -1;
  int pipe_ = -1;
};

}  // namespace warpdice::viewer
