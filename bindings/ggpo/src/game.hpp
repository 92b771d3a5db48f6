#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "ggponet.h"

namespace retcon::ggpo {

// The game as its callbacks show it: which frame it is at, its saves and its events.
// Any callback may call the API again, or close the session.
class Game {
 public:
  struct Save {
    unsigned char* buffer = nullptr;
    int size = 0;
    int checksum = 0;
    int frame = -1;  // of a slot that cannot be loaded
  };

  // It can go back `depth_frames`.
  Game(const GGPOSessionCallbacks& callbacks, int depth_frames)
      : callbacks_(callbacks), saves_(depth_frames + 1) {}
  Game(const Game&) = delete;
  ~Game() { free_saves(); }

  void begin(const char* name) const;
  // No callback follows, but for `free_buffer`.
  void close();
  void fail(const std::string& cause);
  [[nodiscard]] bool has_failed() const { return has_failed_; }
  [[nodiscard]] bool is_over() const { return has_failed_ || is_closed_; }
  // It is inside a callback that has one of its buffers.
  [[nodiscard]] bool is_busy() const { return is_busy_; }

  // The next to run.
  [[nodiscard]] int frame() const { return frame_; }
  // Saves frame 0, once. It is late, so that the game may set up until its first frame.
  void save_start();
  // The game has run a frame.
  GGPOErrorCode advance();
  [[nodiscard]] const Save& save_of(int frame) const { return saves_[frame % saves_.size()]; }
  void log_save(std::string filename, unsigned char* buffer, int size);

  // Loads `frame` and runs up to the present. `replay` must call `replay_frame`.
  void roll_back(int frame, const std::function<void()>& replay);
  void replay_frame();
  [[nodiscard]] bool is_rolling_back() const { return is_rolling_back_; }

  void post(const GGPOEvent& event) { events_.push_back(event); }
  void deliver_events();

 private:
  void save();
  void free_save(Save& save) const;
  void free_saves();

  GGPOSessionCallbacks callbacks_;
  std::vector<Save> saves_;
  std::deque<GGPOEvent> events_;
  int frame_ = 0;
  bool has_saved_start_ = false;
  bool is_busy_ = false;
  bool is_rolling_back_ = false;
  bool owes_advance_ = false;
  bool is_closed_ = false;
  bool has_failed_ = false;
};

}  // namespace retcon::ggpo
