#include "sync_test.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <functional>
#include <string>
#include <utility>

#include "log.hpp"

namespace retcon::ggpo {
namespace {

constexpr const char* log_folder = "synclogs";

std::string file_name(const char* kind, int frame, const char* run) {
  std::array<char, 64> name{};
  std::snprintf(name.data(), name.size(), "%s/%s-%04d-%s.log", log_folder, kind, frame, run);
  return name.data();
}

}  // namespace

void SyncTest::note(const char* format, std::va_list arguments) {
  if (is_frame_open_ || game_.is_rolling_back()) log_ += format_text(format, arguments);
}

GGPOErrorCode SyncTest::add_player(const GGPOPlayer& player, GGPOPlayerHandle& handle) {
  if (player.player_num < 1 || player.player_num > shape_.players)
    return GGPO_ERRORCODE_PLAYER_OUT_OF_RANGE;
  handle = player.player_num - 1;
  return GGPO_OK;
}

GGPOErrorCode SyncTest::idle(bool /*may_sleep*/) {
  if (!std::exchange(is_running_, true)) game_.post({.code = GGPO_EVENTCODE_RUNNING});
  game_.deliver_events();
  return GGPO_OK;
}

GGPOErrorCode SyncTest::add_local_input(GGPOPlayerHandle player, std::span<const std::byte> input) {
  if (game_.is_rolling_back()) return GGPO_ERRORCODE_IN_ROLLBACK;
  if (!is_running_) return GGPO_ERRORCODE_NOT_SYNCHRONIZED;
  if (player < 0 || player >= shape_.players) return GGPO_ERRORCODE_INVALID_PLAYER_HANDLE;
  // GGPO merges a frame's inputs for one player here, though nowhere else.
  const std::span held = added_.of(player, shape_);
  std::ranges::transform(held, input, held.begin(), std::bit_or());
  return GGPO_OK;
}

GGPOErrorCode SyncTest::synchronize_input(Inputs& inputs) {
  if (!game_.is_rolling_back()) {
    game_.save_start();
    first_run().inputs = added_;
    is_frame_open_ = true;
  }
  log_.clear();
  inputs = first_run().inputs;
  return GGPO_OK;
}

GGPOErrorCode SyncTest::advance_frame() {
  if (game_.is_rolling_back()) return game_.advance();
  if (!is_frame_open_) return GGPO_ERRORCODE_INVALID_REQUEST;
  added_ = {};
  Run& run = first_run();
  game_.advance();
  is_frame_open_ = false;
  run.log = std::exchange(log_, {});
  const auto frames = static_cast<int>(batch_.size());
  if (game_.frame() % frames == 0)
    game_.roll_back(game_.frame() - frames, [this] { check_frame(); });
  return GGPO_OK;
}

void SyncTest::check_frame() {
  const int frame = game_.frame() + 1;
  const Run& run = first_run();
  // The replay frees the first save.
  const Game::Save first = game_.save_of(frame);
  const int size = first.buffer != nullptr ? std::max(first.size, 0) : 0;
  std::vector<unsigned char> first_bytes(first.buffer, first.buffer + size);
  game_.replay_frame();
  const Game::Save& second = game_.save_of(frame);
  if (game_.is_over() || second.checksum == first.checksum) return;

  // If this fails, so does the game's writing, and the report below still stands.
  std::error_code ignored;
  std::filesystem::create_directory(log_folder, ignored);
  std::ofstream(file_name("log", frame - 1, "original")) << run.log;
  std::ofstream(file_name("log", frame - 1, "replay")) << log_;
  game_.log_save(file_name("state", frame, "original"), first_bytes.data(), size);
  game_.log_save(file_name("state", frame, "replay"), second.buffer, second.size);
  game_.fail("the sync test failed: the checksum of frame " + std::to_string(frame) + " was " +
             std::to_string(first.checksum) + " at first, and " + std::to_string(second.checksum) +
             " after a rollback");
}

}  // namespace retcon::ggpo
