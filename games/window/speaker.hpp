// The default audio device, which plays a Mixer from a thread of its own.
#pragma once

#include <SDL.h>

#include <memory>

#include "retcon/result.hpp"
#include "window/mixer.hpp"

namespace window {

class Speaker {
 public:
  // Fails where there is no device. The mixer and the Window must outlive it.
  static retcon::Result<std::unique_ptr<Speaker>> open(Mixer& mixer);

  Speaker(const Speaker&) = delete;
  Speaker& operator=(const Speaker&) = delete;
  ~Speaker();

 private:
  explicit Speaker(SDL_AudioDeviceID device) : device_(device) {}

  SDL_AudioDeviceID device_;
};

}  // namespace window
