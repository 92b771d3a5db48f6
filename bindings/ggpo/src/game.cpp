#include "game.hpp"

#include <utility>

#include "log.hpp"

namespace retcon::ggpo {

void Game::begin(const char* name) const {
  if (callbacks_.begin_game != nullptr) callbacks_.begin_game(name);
}

void Game::close() {
  is_closed_ = true;
  if (!is_busy_) free_saves();
}

void Game::fail(const std::string& cause) {
  if (is_over()) return;
  has_failed_ = true;
  report(cause);
}

void Game::save_start() {
  if (!std::exchange(has_saved_start_, true)) save();
}

GGPOErrorCode Game::advance() {
  if (is_rolling_back_ && !std::exchange(owes_advance_, false))
    return GGPO_ERRORCODE_INVALID_REQUEST;
  ++frame_;
  save();
  return GGPO_OK;
}

void Game::save() {
  Save& slot = saves_[frame_ % saves_.size()];
  is_busy_ = true;
  // Freeing first suits a game that takes its buffers from a fixed pool.
  free_save(slot);
  const bool is_saved =
      !is_over() && callbacks_.save_game_state(&slot.buffer, &slot.size, &slot.checksum, frame_);
  is_busy_ = false;
  // GGPO ignores the result, so a game may return false with a good save.
  if (is_saved || slot.buffer != nullptr) slot.frame = frame_;
}

void Game::log_save(std::string filename, unsigned char* buffer, int size) {
  if (callbacks_.log_game_state == nullptr || is_over()) return;
  is_busy_ = true;
  callbacks_.log_game_state(filename.data(), buffer, size);
  is_busy_ = false;
}

void Game::roll_back(int frame, const std::function<void()>& replay) {
  if (is_over()) return;
  const Save& save = save_of(frame);
  if (save.frame != frame)
    return fail("cannot roll back to frame " + std::to_string(frame) + ", as its save failed");
  const int present = std::exchange(frame_, frame);
  is_rolling_back_ = is_busy_ = true;
  callbacks_.load_game_state(save.buffer, save.size);
  is_busy_ = false;
  while (frame_ < present && !is_over()) replay();
  is_rolling_back_ = false;
}

void Game::replay_frame() {
  owes_advance_ = true;
  callbacks_.advance_frame(0);
  if (owes_advance_) fail("the advance_frame callback did not call ggpo_advance_frame");
}

void Game::deliver_events() {
  while (!events_.empty() && !is_over()) {
    GGPOEvent event = events_.front();
    events_.pop_front();
    if (callbacks_.on_event != nullptr) callbacks_.on_event(&event);
  }
}

void Game::free_save(Save& save) const {
  if (unsigned char* buffer = std::exchange(save, {}).buffer) callbacks_.free_buffer(buffer);
}

void Game::free_saves() {
  for (Save& save : saves_) free_save(save);
}

}  // namespace retcon::ggpo
