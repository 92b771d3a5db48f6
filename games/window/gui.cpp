#include "window/gui.hpp"

#include "window/fonts.hpp"

namespace window {
namespace {

constexpr float font_pixels = 17;

ImVec2 position(int x, int y) { return {static_cast<float>(x), static_cast<float>(y)}; }

SDL_Texture* upload_font(SDL_Renderer* renderer, ImFontAtlas& atlas) {
  if (const std::string file = font_file(); !file.empty()) {
    ImFontConfig config;
    // SDL's software renderer neither filters nor draws between pixels.
    config.OversampleH = 1;
    config.PixelSnapH = true;
    atlas.AddFontFromFileTTF(file.c_str(), font_pixels, &config);
  }
  unsigned char* pixels = nullptr;
  int width = 0;
  int height = 0;
  atlas.GetTexDataAsRGBA32(&pixels, &width, &height);
  SDL_Texture* texture =
      SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STATIC, width, height);
  SDL_UpdateTexture(texture, nullptr, pixels, 4 * width);
  SDL_SetTextureBlendMode(texture, SDL_BLENDMODE_BLEND);
  return texture;
}

}  // namespace

Gui::Gui(SDL_Renderer* renderer, int width, int height)
    : renderer_(renderer),
      context_(ImGui::CreateContext()),
      font_texture_(upload_font(renderer, *ImGui::GetIO().Fonts)) {
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.DisplaySize = position(width, height);
  ImGui::GetStyle().AntiAliasedLines = false;
  ImGui::GetStyle().AntiAliasedFill = false;
}

void Gui::handle(const SDL_Event& event) {
  if (event.type == SDL_MOUSEMOTION) mouse_ = position(event.motion.x, event.motion.y);
  if ((event.type == SDL_MOUSEBUTTONDOWN || event.type == SDL_MOUSEBUTTONUP) &&
      event.button.button == SDL_BUTTON_LEFT) {
    mouse_ = position(event.button.x, event.button.y);
    mouse_held_ = event.button.state == SDL_PRESSED;
    if (mouse_held_) click_ = mouse_;
  }
}

void Gui::begin_frame() {
  ImGuiIO& io = ImGui::GetIO();
  io.MousePos = click_.value_or(mouse_);
  io.MouseDown[0] = mouse_held_ || click_;
  click_.reset();
  ImGui::NewFrame();
}

void Gui::render() {
  ImGui::Render();
  const ImDrawData& data = *ImGui::GetDrawData();
  for (int i = 0; i < data.CmdListsCount; ++i) {
    const ImDrawList& list = *data.CmdLists[i];
    const ImDrawVert* vertices = list.VtxBuffer.Data;
    for (const ImDrawCmd& command : list.CmdBuffer) {
      const ImVec4& box = command.ClipRect;
      const SDL_Rect clip = {static_cast<int>(box.x), static_cast<int>(box.y),
                             static_cast<int>(box.z - box.x), static_cast<int>(box.w - box.y)};
      SDL_RenderSetClipRect(renderer_, &clip);
      SDL_RenderGeometryRaw(renderer_, font_texture_.get(), &vertices->pos.x, sizeof *vertices,
                            reinterpret_cast<const SDL_Color*>(&vertices->col), sizeof *vertices,
                            &vertices->uv.x, sizeof *vertices, list.VtxBuffer.Size,
                            list.IdxBuffer.Data + command.IdxOffset,
                            static_cast<int>(command.ElemCount), sizeof(ImDrawIdx));
    }
  }
  SDL_RenderSetClipRect(renderer_, nullptr);
}

}  // namespace window
