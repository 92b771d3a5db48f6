#include "window/speaker.hpp"

#include <string>

namespace window {
namespace {

auto no_device() {
  return tl::make_unexpected(retcon::Error{
      RETCON_INVALID_ARGUMENT, std::string("cannot open an audio device: ") + SDL_GetError()});
}

void fill_from_mixer(void* mixer, Uint8* buffer, int bytes) {
  static_cast<Mixer*>(mixer)->render({reinterpret_cast<float*>(buffer), bytes / sizeof(float)});
}

}  // namespace

retcon::Result<std::unique_ptr<Speaker>> Speaker::open(Mixer& mixer) {
  if (SDL_InitSubSystem(SDL_INIT_AUDIO) != 0) return no_device();
  SDL_AudioSpec format = {};
  format.freq = sample_rate_hz;
  format.format = AUDIO_F32SYS;
  format.channels = 2;
  format.samples = 512;  // less than a frame
  format.callback = fill_from_mixer;
  format.userdata = &mixer;
  const SDL_AudioDeviceID device = SDL_OpenAudioDevice(nullptr, 0, &format, nullptr, 0);
  if (device == 0) {
    auto error = no_device();
    SDL_QuitSubSystem(SDL_INIT_AUDIO);
    return error;
  }
  SDL_PauseAudioDevice(device, 0);
  return std::unique_ptr<Speaker>(new Speaker(device));
}

Speaker::~Speaker() {
  SDL_CloseAudioDevice(device_);
  SDL_QuitSubSystem(SDL_INIT_AUDIO);
}

}  // namespace window
