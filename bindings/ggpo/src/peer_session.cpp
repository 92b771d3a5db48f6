#include "peer_session.hpp"

#include <algorithm>
#include <cmath>

namespace retcon::ggpo {
namespace {

// GGPO's figures for the time sync event.
constexpr int least_advised_frames = 3;
constexpr int most_advised_frames = 9;
constexpr int advice_interval_frames = 240;

int frames_ahead(const retcon_player_stats& player) {
  return player.present ? static_cast<int>(std::lround(player.lead_ticks)) : 0;
}

}  // namespace

void PeerSession::close() {
  network_->close();
  Session::close();
}

GGPOErrorCode PeerSession::idle(bool may_sleep) {
  poll();
  if (may_sleep && !game_.is_rolling_back()) network_->sleep_briefly();
  return feed_ && feed_->phase() > RETCON_PHASE_RUNNING ? GGPO_ERRORCODE_GENERAL_FAILURE : GGPO_OK;
}

void PeerSession::poll() {
  if (game_.is_rolling_back()) return;
  if (feed_) {
    // Once more, so that the rollback for a disconnection comes before its event.
    while (watch_contacts()) {
    }
    if (!is_running_) {
      hear_claim();
      call_out();
    }
    if (!is_running_ && feed_->phase() == RETCON_PHASE_RUNNING &&
        std::ranges::none_of(contacts_, &Contact::is_awaited)) {
      is_running_ = true;
      game_.post({.code = GGPO_EVENTCODE_RUNNING});
    }
    // The game may be half-way through an open frame.
    if (const std::optional<int> wrong = is_frame_open() ? std::nullopt : feed_->take_first_wrong())
      game_.roll_back(*wrong, [this] { game_.replay_frame(); });
    advise_waiting();
  }
  game_.deliver_events();
}

void PeerSession::advise_waiting() {
  if (game_.frame() <= quiet_until_frame_) return;
  int frames = 0;
  for (int player = 0; player < shape_.players; ++player)
    frames = std::max(frames, frames_ahead(feed_->player(player)));
  if (frames < least_advised_frames) return;
  quiet_until_frame_ = game_.frame() + advice_interval_frames;
  game_.post({GGPO_EVENTCODE_TIMESYNC, {.timesync = {std::min(frames, most_advised_frames)}}});
}

// GGPO counts from the last frame that is confirmed, and so stops one short of the match's limit.
bool PeerSession::is_at_threshold() const {
  if (game_.frame() < GGPO_MAX_PREDICTION_FRAMES) return false;
  for (int player = 0; player < shape_.players; ++player) {
    const retcon_player_stats stats = feed_->player(player);
    if (stats.present && game_.frame() - (stats.input_tick - 1) >= GGPO_MAX_PREDICTION_FRAMES)
      return true;
  }
  return false;
}

GGPOErrorCode PeerSession::add_local_input(GGPOPlayerHandle player,
                                           std::span<const std::byte> input) {
  if (game_.is_rolling_back()) return GGPO_ERRORCODE_IN_ROLLBACK;
  if (!is_running_) return GGPO_ERRORCODE_NOT_SYNCHRONIZED;
  Seat* seat = seat_of(player);
  if (seat == nullptr || !seat->is_local) return GGPO_ERRORCODE_INVALID_PLAYER_HANDLE;
  if (is_frame_open()) return GGPO_ERRORCODE_INPUT_DROPPED;
  if (is_at_threshold()) return GGPO_ERRORCODE_PREDICTION_THRESHOLD;
  // The delay is set this late so that one which changes before the first frame leaves no trace.
  feed_->set_input(player - 1, input, seat->delay_frames);
  seat->has_input = true;
  game_.save_start();
  return GGPO_OK;
}

GGPOErrorCode PeerSession::synchronize_input(Inputs& inputs) {
  if (!is_running_) return GGPO_ERRORCODE_NOT_SYNCHRONIZED;
  if (!is_frame_open()) {
    if (const GGPOErrorCode result = open_frame(); result != GGPO_OK) return result;
  }
  inputs = feed_->inputs(game_.frame());
  return GGPO_OK;
}

GGPOErrorCode PeerSession::open_frame() {
  if (game_.is_rolling_back()) return GGPO_ERRORCODE_INVALID_REQUEST;
  if (is_at_threshold()) return GGPO_ERRORCODE_PREDICTION_THRESHOLD;
  if (std::ranges::any_of(seats_,
                          [](const Seat& seat) { return seat.is_local && !seat.has_input; }))
    return GGPO_ERRORCODE_INVALID_REQUEST;
  if (!feed_->add_frame()) return GGPO_ERRORCODE_PREDICTION_THRESHOLD;
  for (Seat& seat : seats_) seat.has_input = false;
  return GGPO_OK;
}

GGPOErrorCode PeerSession::advance_frame() {
  if (!is_running_) return GGPO_ERRORCODE_NOT_SYNCHRONIZED;
  if (!is_frame_open()) return GGPO_ERRORCODE_INVALID_REQUEST;
  const GGPOErrorCode result = game_.advance();
  poll();
  return result;
}

GGPOErrorCode PeerSession::set_frame_delay(GGPOPlayerHandle player, int frames) {
  Seat* seat = seat_of(player);
  if (seat == nullptr) return GGPO_ERRORCODE_INVALID_PLAYER_HANDLE;
  if (frames < 0 || frames > RETCON_MAX_INPUT_DELAY_TICKS) return GGPO_ERRORCODE_INVALID_REQUEST;
  seat->delay_frames = frames;
  return GGPO_OK;
}

GGPOErrorCode PeerSession::network_stats(GGPOPlayerHandle player, GGPONetworkStats& stats) {
  const Contact* contact = contact_of(player);
  if (contact == nullptr)
    return seat_of(player) != nullptr ? GGPO_OK : GGPO_ERRORCODE_INVALID_PLAYER_HANDLE;
  if (!feed_ || contact->is_gone()) return GGPO_OK;
  stats = contact->stats(feed_->link(contact->machine), *network_);
  if (is_spectator(*contact)) return GGPO_OK;
  const retcon_player_stats theirs = feed_->player(player - 1);
  stats.network.recv_queue_len = std::max(feed_->frames() - static_cast<int>(theirs.input_tick), 0);
  stats.timesync = {-frames_ahead(theirs), frames_ahead(theirs)};
  return GGPO_OK;
}

}  // namespace retcon::ggpo
