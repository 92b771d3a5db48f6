#include "window/window.hpp"

#include <fmt/core.h>

#include <string_view>

#include "window/fonts.hpp"

namespace window {
namespace {

auto failure(std::string message) {
  return tl::make_unexpected(retcon::Error{RETCON_INVALID_ARGUMENT, std::move(message)});
}

auto abandon(std::string_view cause) {
  auto error = failure(fmt::format("cannot open a window: {}", cause));
  SDL_Quit();
  return error;
}

}  // namespace

retcon::Result<std::unique_ptr<Window>> Window::open(const std::string& title) {
  SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
  SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
  if (SDL_Init(SDL_INIT_VIDEO | SDL_INIT_GAMECONTROLLER) != 0) return abandon(SDL_GetError());
  // Without a display SDL settles for a driver that shows nothing.
  const std::string_view driver = SDL_GetCurrentVideoDriver();
  if (driver == "offscreen" || driver == "dummy") return abandon("there is no display");

  SDL_Window* window =
      SDL_CreateWindow(title.c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, width, height,
                       SDL_WINDOW_RESIZABLE);
  if (window == nullptr) return abandon(SDL_GetError());
  // No vsync: the match's clock sets the pace, and packets must not wait for the monitor.
  SDL_Renderer* renderer = SDL_CreateRenderer(window, -1, 0);
  if (renderer == nullptr) return abandon(SDL_GetError());
  return std::unique_ptr<Window>(new Window(window, renderer));
}

Window::Libraries::~Libraries() {
  release_fonts();
  SDL_Quit();
}

Window::Window(SDL_Window* window, SDL_Renderer* renderer)
    : window_(window),
      renderer_(renderer),
      texture_(SDL_CreateTexture(renderer, SDL_PIXELFORMAT_RGB888, SDL_TEXTUREACCESS_STREAMING,
                                 width, height)),
      gui_(renderer, width, height) {
  SDL_RenderSetLogicalSize(renderer, width, height);
  // Otherwise an input method may take held letter keys for itself.
  SDL_StopTextInput();
}

bool Window::poll(int gui_top) {
  controls_.begin_frame();
  for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
    if (event.type == SDL_QUIT) closed_ = true;
    if (event.type != SDL_MOUSEBUTTONDOWN || event.button.y < gui_top) controls_.handle(event);
    gui_.handle(event);
  }
  return !closed_;
}

Canvas& Window::begin_frame() {
  gui_.begin_frame();
  return canvas_;
}

void Window::end_frame() {
  SDL_UpdateTexture(texture_.get(), nullptr, canvas_.pixels(), canvas_.row_bytes());
  compose();
  SDL_RenderPresent(renderer_.get());
}

void Window::compose() {
  SDL_RenderClear(renderer_.get());
  SDL_RenderCopy(renderer_.get(), texture_.get(), nullptr, nullptr);
  gui_.render();
}

retcon::Result<> Window::save_screenshot(const std::string& path) {
  // Presenting leaves the back buffer undefined.
  compose();
  // Reading is relative to the viewport, so widen that to the whole window.
  SDL_RenderSetLogicalSize(renderer_.get(), 0, 0);
  SDL_Rect all = {};
  SDL_GetRendererOutputSize(renderer_.get(), &all.w, &all.h);
  const Owned<cairo_surface_t, cairo_surface_destroy> image(
      cairo_image_surface_create(CAIRO_FORMAT_RGB24, all.w, all.h));
  const int read = SDL_RenderReadPixels(renderer_.get(), &all, SDL_PIXELFORMAT_RGB888,
                                        cairo_image_surface_get_data(image.get()),
                                        cairo_image_surface_get_stride(image.get()));
  SDL_RenderSetLogicalSize(renderer_.get(), width, height);
  if (read != 0) return failure(fmt::format("cannot read the window: {}", SDL_GetError()));

  cairo_surface_mark_dirty(image.get());
  const cairo_status_t status = cairo_surface_write_to_png(image.get(), path.c_str());
  if (status == CAIRO_STATUS_SUCCESS) return {};
  return failure(fmt::format("cannot write {}: {}", path, cairo_status_to_string(status)));
}

}  // namespace window
