// A game's one window: a canvas with Dear ImGui on top, scaled to fit.
#pragma once

#include <SDL.h>

#include <memory>
#include <string>

#include "retcon/result.hpp"
#include "window/canvas.hpp"
#include "window/controls.hpp"
#include "window/gui.hpp"
#include "window/owned.hpp"

namespace window {

inline constexpr int width = 1280;
inline constexpr int height = 720;

class Window {
 public:
  // Fails where there is no display.
  static retcon::Result<std::unique_ptr<Window>> open(const std::string& title);

  // Takes the waiting events. Returns false once the user has closed the window. Clicks from
  // `gui_top` down are for Dear ImGui alone.
  bool poll(int gui_top);
  [[nodiscard]] const Controls& controls() const { return controls_; }

  // Draw on the canvas and call ImGui between these two.
  Canvas& begin_frame();
  void end_frame();

  // Writes the last frame as a PNG.
  retcon::Result<> save_screenshot(const std::string& path);

 private:
  // First among the members, so that the libraries close after all that uses them.
  struct Libraries {
    ~Libraries();
  };

  Window(SDL_Window* window, SDL_Renderer* renderer);
  void compose();

  Libraries libraries_;
  Owned<SDL_Window, SDL_DestroyWindow> window_;
  Owned<SDL_Renderer, SDL_DestroyRenderer> renderer_;
  Owned<SDL_Texture, SDL_DestroyTexture> texture_;
  Canvas canvas_{width, height};
  Gui gui_;
  Controls controls_;
  bool closed_ = false;
};

}  // namespace window
