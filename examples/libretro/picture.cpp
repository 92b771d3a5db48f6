#include "picture.hpp"

#include <SDL.h>
#include <stb_image_write.h>

#include <stdexcept>

namespace frontend {
namespace {

SDL_PixelFormatEnum to_sdl(retro_pixel_format format) {
  if (format == RETRO_PIXEL_FORMAT_XRGB8888) return SDL_PIXELFORMAT_XRGB8888;
  return format == RETRO_PIXEL_FORMAT_RGB565 ? SDL_PIXELFORMAT_RGB565 : SDL_PIXELFORMAT_XRGB1555;
}

}  // namespace

void Picture::assign(const void* pixels, unsigned columns, unsigned rows, std::size_t pitch_bytes,
                     retro_pixel_format format) {
  width = static_cast<int>(columns);
  height = static_cast<int>(rows);
  rgb.resize(std::size_t{columns} * rows * channels);
  SDL_ConvertPixels(width, height, to_sdl(format), pixels, static_cast<int>(pitch_bytes),
                    SDL_PIXELFORMAT_RGB24, rgb.data(), width * channels);
}

void Picture::save_png(const std::string& path) const {
  if (rgb.empty()) throw std::runtime_error("there is no frame to save yet");
  if (stbi_write_png(path.c_str(), width, height, channels, rgb.data(), width * channels) == 0) {
    throw std::runtime_error("cannot write " + path);
  }
}

}  // namespace frontend
