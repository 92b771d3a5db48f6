#include "contact.hpp"

#include <utility>

namespace retcon::ggpo {
namespace {

// GGPO's handshake takes this many round trips, and games draw a bar from their count.
constexpr int synchronizing_total = 5;

}  // namespace

bool Contact::watch(const retcon_link_stats& link, const Patience& patience, Game& game) {
  if (!link.connected || is_gone()) return is_awaited() || is_gone();
  if (is_awaited()) {
    announce(game);
    state_ = State::heard;
  }
  const bool is_heard_again = link.silence_ms < std::exchange(silence_ms_, link.silence_ms);
  if (state_ == State::interrupted && is_heard_again) {
    state_ = State::heard;
    for (const GGPOPlayerHandle handle : handles)
      game.post({GGPO_EVENTCODE_CONNECTION_RESUMED, {.connection_resumed = {handle}}});
  }
  if (patience.timeout_ms == 0) return true;
  if (state_ == State::heard && patience.interruption_ms > 0 &&
      link.silence_ms > patience.interruption_ms) {
    state_ = State::interrupted;
    const int left_ms = patience.timeout_ms - patience.interruption_ms;
    for (const GGPOPlayerHandle handle : handles) {
      game.post(
          {GGPO_EVENTCODE_CONNECTION_INTERRUPTED, {.connection_interrupted = {handle, left_ms}}});
    }
  }
  return true;
}

void Contact::announce(Game& game) const {
  for (const GGPOPlayerHandle handle : handles) {
    game.post({GGPO_EVENTCODE_CONNECTED_TO_PEER, {.connected = {handle}}});
    for (int count = 1; count < synchronizing_total; ++count) {
      game.post({GGPO_EVENTCODE_SYNCHRONIZING_WITH_PEER,
                 {.synchronizing = {handle, count, synchronizing_total}}});
    }
    game.post({GGPO_EVENTCODE_SYNCHRONIZED_WITH_PEER, {.synchronized = {handle}}});
  }
}

void Contact::disconnect(Game& game) {
  if (std::exchange(state_, State::gone) == State::gone) return;
  for (const GGPOPlayerHandle handle : handles)
    game.post({GGPO_EVENTCODE_DISCONNECTED_FROM_PEER, {.disconnected = {handle}}});
}

GGPONetworkStats Contact::stats(const retcon_link_stats& link, Network& network) const {
  if (!link.connected || is_gone()) return {};
  return {.network = {.send_queue_len = link.unacknowledged_ticks,
                      .ping = (link.rtt_us + 500) / 1000,
                      .kbps_sent = network.kilobits_per_second_to(address)}};
}

}  // namespace retcon::ggpo
