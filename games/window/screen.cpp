#include "window/screen.hpp"

#include <utility>
#include <vector>

#include "window/key_hints.hpp"

namespace window {
namespace {

const Binding leave = {{SDL_SCANCODE_ESCAPE}};
const Binding toggle_overlay = {{SDL_SCANCODE_F1}, {SDL_CONTROLLER_BUTTON_BACK}};

}  // namespace

Screen::Screen(std::unique_ptr<Window> opened, Program& program)
    : window_(std::move(opened)), program_(program), overlay_(program.options()) {}

bool Screen::poll(Tuning& tuning) {
  const bool open = window_->poll(overlay_top());
  if (window_->controls().pressed(toggle_overlay)) overlay_shown_ = !overlay_shown_;
  for (const AidSwitch& each : overlay_.switches()) {
    if (window_->controls().pressed({{each.key}})) tuning.*each.aid = !(tuning.*each.aid);
  }
  return open && !window_->controls().pressed(leave);
}

void Screen::draw(Connection& connection, const Chronicle& chronicle, Tuning& tuning) {
  const retcon::Match& match = connection.match();
  Canvas& canvas = window_->begin_frame();
  program_.draw(canvas, {match.view(), connection.now_ms() / 1000, overlay_top() - hints_height,
                         overlay_shown_});
  const std::span<const KeyHint> game_hints = program_.about().key_hints;
  std::vector hints(game_hints.begin(), game_hints.end());
  hints.insert(hints.end(), {{"F1", "overlay"}, {"ESC", "leave"}});
  draw_key_hints(canvas, hints, overlay_top());
  if (const auto notice = chronicle.notice()) draw_notice(canvas, *notice);

  overlay_.record(match, connection.now_ms());
  if (overlay_shown_) overlay_.draw(match, connection.server(), chronicle.tally(), tuning);
  window_->end_frame();
}

}  // namespace window
