#pragma once

#include <string>
#include <vector>

#include "session.hpp"

namespace retcon::ggpo {

// Runs each batch of frames twice, and compares the checksums of their saves.
class SyncTest final : public Session {
 public:
  SyncTest(const GGPOSessionCallbacks& callbacks, const Shape& shape, int batch_frames)
      : Session(callbacks, shape, batch_frames), batch_(batch_frames) {}

  void note(const char* format, std::va_list arguments) override;
  GGPOErrorCode add_player(const GGPOPlayer& player, GGPOPlayerHandle& handle) override;
  GGPOErrorCode idle(bool may_sleep) override;
  GGPOErrorCode add_local_input(GGPOPlayerHandle player, std::span<const std::byte> input) override;
  GGPOErrorCode synchronize_input(Inputs& inputs) override;
  GGPOErrorCode advance_frame() override;

 private:
  struct Run {
    Inputs inputs;
    std::string log;
  };

  Run& first_run() { return batch_[game_.frame() % batch_.size()]; }
  void check_frame();

  std::vector<Run> batch_;
  std::string log_;  // since the frame was synchronized
  Inputs added_;
  bool is_running_ = false;
  bool is_frame_open_ = false;
};

}  // namespace retcon::ggpo
