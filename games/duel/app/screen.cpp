#include "duel/app/screen.hpp"

#include <utility>

#include "duel/app/keymap.hpp"
#include "duel/art/hud.hpp"

namespace duel {
namespace {

void draw_key_hints(Canvas& canvas, double bottom) {
  constexpr double spacing = screen_width / key_hints.size();
  canvas.rectangle({0, bottom - 26}, {screen_width, 26}, ink.faded(0.6));
  double x = 0.4 * spacing;
  for (const KeyHint& hint : key_hints) {
    canvas.text(hint.keys, {x, bottom - 8}, {.size = 15, .anchor = 1}, gold);
    canvas.text(hint.action, {x + 7, bottom - 8}, {.size = 15, .anchor = 0}, rgb(0xD9CCF0));
    x += spacing;
  }
}

}  // namespace

Screen::Screen(std::unique_ptr<window::Window> opened, const Launch& launch)
    : window_(std::move(opened)),
      overlay_(launch.player(), opponent_of(launch.player())),
      player_(launch.player()),
      opponent_is_bot_(launch.role == Launch::Role::local) {}

bool Screen::poll() {
  const bool open = window_->poll();
  if (wants_overlay_toggled(window_->controls())) overlay_shown_ = !overlay_shown_;
  return open && !wants_to_leave(window_->controls());
}

void Screen::draw(Connection& connection, const Chronicle& chronicle, const Seat& seat,
                  window::Tuning& tuning) {
  const retcon::Match& match = connection.match();
  Captions captions;
  captions[player_] = seat.has_bot() ? "BOT: PRESS A KEY TO PLAY" : "YOU";
  captions[opponent_of(player_)] = opponent_is_bot_ ? "BOT" : "REMOTE";

  Canvas& canvas = window_->begin_frame();
  scene_.draw(canvas, match.view(), connection.now_ms() / 1000);
  draw_hud(canvas, match.view(), captions);
  draw_key_hints(canvas, window::height - (overlay_shown_ ? window::Overlay::height : 0));
  if (const auto notice = chronicle.notice()) draw_notice(canvas, *notice);

  overlay_.record(match, connection.now_ms());
  if (overlay_shown_) overlay_.draw(match, tuning);
  window_->end_frame();
}

}  // namespace duel
