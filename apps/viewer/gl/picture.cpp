#include "gl/picture.hpp"

#include <png.h>

#include "runtime/fail.hpp"

namespace warpdice::viewer {

void write_png(io::Output& output, const Picture& picture) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = static_cast<png_uint_32>(picture.size.width);
  image.height = static_cast<png_uint_32>(picture.size.height);
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  const png_int_32 bottom_up = -3 * picture.size.width;
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, picture.pixels.data(), bottom_up, nullptr) == 0) {
    fail<Error>("making a PNG failed: {}", static_cast<const char*>(image.message));
  }
  output.write({bytes.data(), size});
  output.commit();
}

}  // namespace warpdice::viewer
