#pragma once

#include <memory>

#include "contact.hpp"
#include "feed.hpp"

namespace retcon::ggpo {

// Runs final inputs only, so it never saves or rolls back.
class SpectatorSession final : public Session {
 public:
  SpectatorSession(const GGPOSessionCallbacks& callbacks, const Shape& shape,
                   std::unique_ptr<Network> network, const retcon_address& host);

  Patience* patience() override { return &patience_; }
  void close() override;

  GGPOErrorCode idle(bool may_sleep) override;
  GGPOErrorCode add_local_input(GGPOPlayerHandle /*player*/,
                                std::span<const std::byte> /*input*/) override {
    return GGPO_OK;
  }
  GGPOErrorCode synchronize_input(Inputs& inputs) override;
  GGPOErrorCode advance_frame() override { return idle(false); }
  GGPOErrorCode network_stats(GGPOPlayerHandle player, GGPONetworkStats& stats) override;

 private:
  // A GGPO spectator cannot set a timeout, so the host's is the one that suits the game's pauses.
  static constexpr int hosts_timeout = -1;

  void await_invitation();
  void watch_host();

  std::unique_ptr<Network> network_;
  std::unique_ptr<Feed> feed_;  // null until it is invited
  Contact host_;
  Patience patience_{.timeout_ms = hosts_timeout};
  bool is_running_ = false;
};

}  // namespace retcon::ggpo
