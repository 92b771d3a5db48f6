// Joins Dear ImGui to SDL's mouse and renderer. Debian ships ImGui's own backends only as sources
// under /usr/share/doc, which slim images leave out.
#pragma once

#include <SDL.h>
#include <imgui.h>

#include <optional>

#include "window/owned.hpp"

namespace window {

class Gui {
 public:
  Gui(SDL_Renderer* renderer, int width, int height);

  void handle(const SDL_Event& event);
  void begin_frame();
  void render();

 private:
  SDL_Renderer* renderer_;
  Owned<ImGuiContext, ImGui::DestroyContext> context_;
  Owned<SDL_Texture, SDL_DestroyTexture> font_texture_;
  ImVec2 mouse_ = {-1, -1};
  bool mouse_held_ = false;
  std::optional<ImVec2> click_;  // kept for a frame, which may be longer than the click
};

}  // namespace window
