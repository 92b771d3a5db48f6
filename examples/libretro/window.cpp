#include "window.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <stdexcept>
#include <string_view>

namespace frontend {
namespace {

struct Binding {
  int id;
  SDL_Scancode key;
  SDL_GameControllerButton button;
};

// libretro names the face buttons as Nintendo does and SDL as Microsoft does, so they cross.
constexpr std::array<Binding, 12> bindings{{
    {RETRO_DEVICE_ID_JOYPAD_UP, SDL_SCANCODE_UP, SDL_CONTROLLER_BUTTON_DPAD_UP},
    {RETRO_DEVICE_ID_JOYPAD_DOWN, SDL_SCANCODE_DOWN, SDL_CONTROLLER_BUTTON_DPAD_DOWN},
    {RETRO_DEVICE_ID_JOYPAD_LEFT, SDL_SCANCODE_LEFT, SDL_CONTROLLER_BUTTON_DPAD_LEFT},
    {RETRO_DEVICE_ID_JOYPAD_RIGHT, SDL_SCANCODE_RIGHT, SDL_CONTROLLER_BUTTON_DPAD_RIGHT},
    {RETRO_DEVICE_ID_JOYPAD_A, SDL_SCANCODE_X, SDL_CONTROLLER_BUTTON_B},
    {RETRO_DEVICE_ID_JOYPAD_B, SDL_SCANCODE_Z, SDL_CONTROLLER_BUTTON_A},
    {RETRO_DEVICE_ID_JOYPAD_X, SDL_SCANCODE_S, SDL_CONTROLLER_BUTTON_Y},
    {RETRO_DEVICE_ID_JOYPAD_Y, SDL_SCANCODE_A, SDL_CONTROLLER_BUTTON_X},
    {RETRO_DEVICE_ID_JOYPAD_L, SDL_SCANCODE_Q, SDL_CONTROLLER_BUTTON_LEFTSHOULDER},
    {RETRO_DEVICE_ID_JOYPAD_R, SDL_SCANCODE_W, SDL_CONTROLLER_BUTTON_RIGHTSHOULDER},
    {RETRO_DEVICE_ID_JOYPAD_START, SDL_SCANCODE_RETURN, SDL_CONTROLLER_BUTTON_START},
    {RETRO_DEVICE_ID_JOYPAD_SELECT, SDL_SCANCODE_RSHIFT, SDL_CONTROLLER_BUTTON_BACK},
}};

constexpr int zoom = 3;

[[noreturn]] void throw_sdl_error() {
  throw std::runtime_error(
      fmt::format("cannot use a window ({}); --headless needs none", SDL_GetError()));
}

template <class T>
T* checked(T* created) {
  if (created == nullptr) throw_sdl_error();
  return created;
}

}  // namespace

Window::Sdl::Sdl() {
  // Two copies on one desktop should both follow their gamepad.
  SDL_SetHint(SDL_HINT_JOYSTICK_ALLOW_BACKGROUND_EVENTS, "1");
  if (SDL_Init(SDL_INIT_VIDEO | SDL_INIT_GAMECONTROLLER) != 0) throw_sdl_error();
  // Without a display SDL settles for a driver that shows nothing.
  const std::string_view driver = SDL_GetCurrentVideoDriver();
  if ((driver == "offscreen" || driver == "dummy") && SDL_getenv("SDL_VIDEODRIVER") == nullptr) {
    SDL_SetError("there is no display");
    throw_sdl_error();
  }
}

Window::Window(const std::string& title, const retro_system_av_info& av_info) {
  const retro_game_geometry& geometry = av_info.geometry;
  const int height = zoom * static_cast<int>(geometry.base_height);
  const int width = geometry.aspect_ratio > 0
                        ? static_cast<int>(static_cast<float>(height) * geometry.aspect_ratio)
                        : zoom * static_cast<int>(geometry.base_width);
  window_.reset(
      checked(SDL_CreateWindow(title.c_str(), SDL_WINDOWPOS_UNDEFINED, SDL_WINDOWPOS_UNDEFINED,
                               width, height, SDL_WINDOW_RESIZABLE)));
  renderer_.reset(checked(SDL_CreateRenderer(window_.get(), -1, 0)));
  SDL_RenderSetLogicalSize(renderer_.get(), width, height);
  open_speakers(static_cast<int>(std::lround(av_info.timing.sample_rate)));
}

void Window::open_speakers(int sample_rate) {
  const SDL_AudioSpec format{
      .freq = sample_rate, .format = AUDIO_S16SYS, .channels = 2, .samples = 1024};
  if (SDL_InitSubSystem(SDL_INIT_AUDIO) == 0) {
    speakers_ = SDL_OpenAudioDevice(nullptr, 0, &format, nullptr, 0);
  }
  if (speakers_ == 0) {
    fmt::print(stderr, "no sound: {}\n", SDL_GetError());
    return;
  }
  const auto bytes_per_second = static_cast<std::uint32_t>(sizeof(std::int16_t) * 2 * sample_rate);
  max_queued_bytes_ = bytes_per_second / 10;
  SDL_PauseAudioDevice(speakers_, 0);
}

bool Window::poll() {
  for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
    if (event.type == SDL_QUIT ||
        (event.type == SDL_KEYDOWN && event.key.keysym.scancode == SDL_SCANCODE_ESCAPE)) {
      open_ = false;
    } else if (event.type == SDL_CONTROLLERDEVICEADDED) {
      gamepad_.reset(SDL_GameControllerOpen(event.cdevice.which));
    }
  }
  return open_;
}

Buttons Window::buttons() const {
  const Uint8* keys = SDL_GetKeyboardState(nullptr);
  Buttons held = 0;
  for (const Binding& binding : bindings) {
    if (keys[binding.key] != 0 ||
        (gamepad_ && SDL_GameControllerGetButton(gamepad_.get(), binding.button) != 0)) {
      held |= static_cast<Buttons>(1 << binding.id);
    }
  }
  return held;
}

void Window::show(const Picture& picture) {
  if (picture.rgb.empty()) return;
  if (texture_area_.w != picture.width || texture_area_.h != picture.height) {
    texture_area_ = {0, 0, picture.width, picture.height};
    texture_.reset(
        checked(SDL_CreateTexture(renderer_.get(), SDL_PIXELFORMAT_RGB24,
                                  SDL_TEXTUREACCESS_STREAMING, picture.width, picture.height)));
  }
  SDL_UpdateTexture(texture_.get(), nullptr, picture.rgb.data(), picture.width * Picture::channels);
  SDL_RenderClear(renderer_.get());
  SDL_RenderCopy(renderer_.get(), texture_.get(), nullptr, nullptr);
  SDL_RenderPresent(renderer_.get());
}

void Window::play(std::span<const std::int16_t> sound) const {
  // Ticks and the sound card keep different time, and a growing queue would be a growing lag.
  if (speakers_ == 0 || SDL_GetQueuedAudioSize(speakers_) > max_queued_bytes_) return;
  SDL_QueueAudio(speakers_, sound.data(), static_cast<Uint32>(sound.size_bytes()));
}

}  // namespace frontend
