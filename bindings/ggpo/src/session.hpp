#pragma once

#include <cstdarg>
#include <cstddef>
#include <span>

#include "game.hpp"
#include "inputs.hpp"

namespace retcon::ggpo {

// How long another machine may be silent. 0 is for ever.
struct Patience {
  int interruption_ms = 750;
  int timeout_ms = 5000;
};

// One of the three kinds of session. The API has checked what is the same for all of them, and the
// defaults here are GGPO's answers for a kind that has no use for a call.
class Session {
 public:
  Session(const GGPOSessionCallbacks& callbacks, const Shape& shape, int depth_frames)
      : game_(callbacks, depth_frames), shape_(shape) {}
  virtual ~Session() = default;

  [[nodiscard]] Game& game() { return game_; }
  [[nodiscard]] const Shape& shape() const { return shape_; }
  // Null if it has no network.
  virtual Patience* patience() { return nullptr; }
  // A callback may close its own session, which then lives until that call returns.
  virtual void close() { game_.close(); }
  // Hears each ggpo_log.
  virtual void note(const char* /*format*/, std::va_list /*arguments*/) {}

  virtual GGPOErrorCode idle(bool may_sleep) = 0;
  virtual GGPOErrorCode add_local_input(GGPOPlayerHandle player,
                                        std::span<const std::byte> input) = 0;
  virtual GGPOErrorCode synchronize_input(Inputs& inputs) = 0;
  virtual GGPOErrorCode advance_frame() = 0;

  virtual GGPOErrorCode add_player(const GGPOPlayer& /*player*/, GGPOPlayerHandle& /*handle*/) {
    return GGPO_ERRORCODE_UNSUPPORTED;
  }
  virtual GGPOErrorCode set_frame_delay(GGPOPlayerHandle /*player*/, int /*frames*/) {
    return GGPO_ERRORCODE_UNSUPPORTED;
  }
  virtual GGPOErrorCode disconnect_player(GGPOPlayerHandle /*player*/) { return GGPO_OK; }
  // `stats` starts as zeros.
  virtual GGPOErrorCode network_stats(GGPOPlayerHandle /*player*/, GGPONetworkStats& /*stats*/) {
    return GGPO_OK;
  }

 protected:
  Game game_;
  const Shape shape_;
};

}  // namespace retcon::ggpo
