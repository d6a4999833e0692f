#include "browser/png.hpp"

#include <png.h>

#include "core/error.hpp"

namespace cs::browser {
namespace {

struct PngImage : png_image {
  PngImage() : png_image{} { version = PNG_IMAGE_VERSION; }
  PngImage(const PngImage&) = delete;
  PngImage& operator=(const PngImage&) = delete;
  ~PngImage() { png_image_free(this); }

  void require(int succeeded) const {
    if (succeeded == 0)
      fail(ErrorKind::conflict, "The screenshot is not a valid PNG: {}.", static_cast<const char*>(message));
  }
};

}  // namespace

visual::Image decode_png(std::string_view bytes) {
  PngImage png;
  png.require(png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()));
  if (png.width > static_cast<unsigned>(visual::viewports.front().width) || png.height > visual::max_page_height) {
    fail(ErrorKind::conflict, "The screenshot is {} by {} pixels, larger than any that we take.", png.width,
         png.height);
  }
  png.format = PNG_FORMAT_RGB;
  visual::Image image{static_cast<int>(png.width), static_cast<int>(png.height), {}};
  image.rgb.assign(PNG_IMAGE_SIZE(png), 255);
  png.require(png_image_finish_read(&png, nullptr, image.rgb.data(), 0, nullptr));
  return image;
}

std::string encode_png(const visual::Image& image) {
  PngImage png;
  png.width = image.width;
  png.height = image.height;
  png.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
  std::string bytes(size, '\0');
  png.require(png_image_write_to_memory(&png, bytes.data(), &size, 0, image.rgb.data(), 0, nullptr));
  bytes.resize(size);
  bytes.shrink_to_fit();
  return bytes;
}

}  // namespace cs::browser
