#pragma once

#include <vector>

#include "network.hpp"
#include "session.hpp"

namespace retcon::ggpo {

// Another machine, as the game has been told of it. Each event comes once for each of its handles.
class Contact {
 public:
  explicit Contact(const retcon_address& its_address) : address(its_address) {}

  // Posts what has changed. Returns false if a link that it had is closed.
  [[nodiscard]] bool watch(const retcon_link_stats& link, const Patience& patience, Game& game);
  [[nodiscard]] bool has_timed_out(const Patience& patience) const {
    return patience.timeout_ms > 0 && silence_ms_ > patience.timeout_ms;
  }
  // It is over half-way to that.
  [[nodiscard]] bool is_fading(const Patience& patience) const {
    return !is_gone() && !has_timed_out(patience) && silence_ms_ > patience.timeout_ms / 2;
  }
  void disconnect(Game& game);
  [[nodiscard]] bool is_awaited() const { return state_ == State::awaited; }
  [[nodiscard]] bool is_gone() const { return state_ == State::gone; }
  [[nodiscard]] GGPONetworkStats stats(const retcon_link_stats& link, Network& network) const;

  retcon_address address;
  std::vector<GGPOPlayerHandle> handles;
  retcon_machine machine = RETCON_NO_MACHINE;

 private:
  enum class State { awaited, heard, interrupted, gone };

  void announce(Game& game) const;

  State state_ = State::awaited;
  int silence_ms_ = 0;
};

}  // namespace retcon::ggpo
