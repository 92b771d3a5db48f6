#include "spectator_session.hpp"

#include <string>
#include <utility>

#include "invitation.hpp"
#include "log.hpp"

namespace retcon::ggpo {

SpectatorSession::SpectatorSession(const GGPOSessionCallbacks& callbacks, const Shape& shape,
                                   std::unique_ptr<Network> network, const retcon_address& host)
    : Session(callbacks, shape, 0), network_(std::move(network)), host_(host) {
  host_.handles = {0};
  network_->admit(host);
}

void SpectatorSession::close() {
  network_->close();
  Session::close();
}

GGPOErrorCode SpectatorSession::idle(bool may_sleep) {
  if (!feed_) await_invitation();
  if (feed_) watch_host();
  game_.deliver_events();
  if (may_sleep) network_->sleep_briefly();
  return host_.is_gone() && !is_running_ ? GGPO_ERRORCODE_GENERAL_FAILURE : GGPO_OK;
}

void SpectatorSession::await_invitation() {
  retcon_incoming incoming{};
  for (int reads = 0; !feed_ && !host_.is_gone() && reads < RETCON_DRIVER_MAX_READS; ++reads) {
    if (network_->receive(incoming) != RETCON_INCOMING_DATAGRAM) return;
    const auto invitation = Invitation::read({incoming.bytes, incoming.size});
    if (!invitation) continue;
    if (invitation->players == shape_.players) {
      feed_ = Feed::create(shape_, invitation->seating, invitation->seat, network_->driver());
    } else {
      report("the host has " + std::to_string(invitation->players) + " players, not " +
             std::to_string(shape_.players));
    }
    if (!feed_) return host_.disconnect(game_);
    if (patience_.timeout_ms == hosts_timeout) patience_.timeout_ms = invitation->timeout_ms;
    host_.machine = invitation->host;
    feed_->connect(host_.machine, host_.address);
  }
}

void SpectatorSession::watch_host() {
  feed_->exchange();
  const bool is_there =
      host_.watch(feed_->link(host_.machine), patience_, game_) && !host_.has_timed_out(patience_);
  if (!host_.is_awaited() && !host_.is_gone() && !std::exchange(is_running_, true))
    game_.post({.code = GGPO_EVENTCODE_RUNNING});
  if (!is_there) network_->forget(host_.address);
  if (!is_there || feed_->phase() > RETCON_PHASE_RUNNING) host_.disconnect(game_);
}

// As in GGPO, each call moves on by a frame. Those in hand can still be had once the host has gone.
GGPOErrorCode SpectatorSession::synchronize_input(Inputs& inputs) {
  if (!is_running_) return GGPO_ERRORCODE_NOT_SYNCHRONIZED;
  if (!feed_->add_frame()) return GGPO_ERRORCODE_PREDICTION_THRESHOLD;
  inputs = feed_->inputs(feed_->frames() - 1);
  return GGPO_OK;
}

GGPOErrorCode SpectatorSession::network_stats(GGPOPlayerHandle /*player*/,
                                              GGPONetworkStats& stats) {
  if (feed_) stats = host_.stats(feed_->link(host_.machine), *network_);
  return GGPO_OK;
}

}  // namespace retcon::ggpo
