// OpenGL without a display, through EGL.
#pragma once

namespace warpdice::viewer {

/// Current on this thread while it lives. It is on the first GPU that works, or else in software.
class OffscreenContext {
 public:
  OffscreenContext();
  ~OffscreenContext();
  OffscreenContext(const OffscreenContext&) = delete;
  OffscreenContext& operator=(const OffscreenContext&) = delete;

 private:
  void* display_ = nullptr;
};

}  // namespace warpdice::viewer
