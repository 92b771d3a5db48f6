// One video frame, in a form that does not depend on the core's pixel format or row padding.
#pragma once

#include <libretro.h>

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

namespace frontend {

struct Picture {
  static constexpr int channels = 3;

  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> rgb;

  void assign(const void* pixels, unsigned columns, unsigned rows, std::size_t pitch_bytes,
              retro_pixel_format format);
  // Throws if the file cannot be written.
  void save_png(const std::string& path) const;
};

}  // namespace frontend
