// The screen, speakers, keyboard and gamepad, through SDL2.
#pragma once

#include <SDL.h>

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "pads.hpp"
#include "picture.hpp"

namespace frontend {

class Window {
 public:
  // Throws if there is no display. Without a sound device it is silent.
  Window(const std::string& title, const retro_system_av_info& av_info);

  // Takes the waiting events. Returns false once the user has asked to quit.
  bool poll();
  [[nodiscard]] Buttons buttons() const;

  void show(const Picture& picture);
  void play(std::span<const std::int16_t> sound) const;

 private:
  struct Sdl {
    Sdl();
    Sdl(const Sdl&) = delete;
    Sdl& operator=(const Sdl&) = delete;
    ~Sdl() { SDL_Quit(); }
  };
  template <class T>
  using Owned = std::unique_ptr<T, void (*)(T*)>;

  void open_speakers(int sample_rate);

  Sdl sdl_;
  Owned<SDL_Window> window_{nullptr, SDL_DestroyWindow};
  Owned<SDL_Renderer> renderer_{nullptr, SDL_DestroyRenderer};
  Owned<SDL_Texture> texture_{nullptr, SDL_DestroyTexture};
  Owned<SDL_GameController> gamepad_{nullptr, SDL_GameControllerClose};
  SDL_Rect texture_area_{};
  SDL_AudioDeviceID speakers_ = 0;
  std::uint32_t max_queued_bytes_ = 0;
  bool open_ = true;
};

}  // namespace frontend
