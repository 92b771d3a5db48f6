#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <utility>
#include <vector>

#include "contact.hpp"
#include "feed.hpp"

namespace retcon::ggpo {

// A machine with players, and the host of any spectators that it adds.
class PeerSession final : public Session {
 public:
  // A rollback may wait until the frame after the prediction limit has run.
  PeerSession(const GGPOSessionCallbacks& callbacks, const Shape& shape,
              std::unique_ptr<Network> network)
      : Session(callbacks, shape, GGPO_MAX_PREDICTION_FRAMES + 1),
        network_(std::move(network)),
        seats_(shape.players) {}

  Patience* patience() override { return &patience_; }
  void close() override;

  // ---- Who takes part: peer_seating.cpp ----
  GGPOErrorCode add_player(const GGPOPlayer& player, GGPOPlayerHandle& handle) override;
  GGPOErrorCode disconnect_player(GGPOPlayerHandle player) override;

  // ---- Frames: peer_session.cpp ----
  GGPOErrorCode idle(bool may_sleep) override;
  GGPOErrorCode add_local_input(GGPOPlayerHandle player, std::span<const std::byte> input) override;
  GGPOErrorCode synchronize_input(Inputs& inputs) override;
  GGPOErrorCode advance_frame() override;
  GGPOErrorCode set_frame_delay(GGPOPlayerHandle player, int frames) override;
  GGPOErrorCode network_stats(GGPOPlayerHandle player, GGPONetworkStats& stats) override;

 private:
  static constexpr GGPOPlayerHandle first_spectator = 1000;

  struct Seat {
    [[nodiscard]] bool is_taken() const { return is_local || contact != nullptr; }

    Contact* contact = nullptr;
    bool is_local = false;
    bool has_input = false;
    int delay_frames = 0;
  };

  static bool is_spectator(const Contact& contact) { return contact.handles[0] >= first_spectator; }
  // Each of these is null if there is none.
  Seat* seat_of(GGPOPlayerHandle player);
  Contact* contact_of(GGPOPlayerHandle handle);
  Contact* contact_at(const retcon_address& address);

  GGPOErrorCode add_spectator(const GGPOPlayer& spectator, GGPOPlayerHandle& handle);
  // Null if the address is bad, or is one that it cannot share.
  Contact* add_remote(const GGPOPlayer& player, GGPOPlayerHandle handle);
  void number_machines();
  void create_match();
  void connect(Contact& contact);
  // The other of two players' machines, until they have met. Otherwise null.
  Contact* awaited_rival();
  void hear_claim();
  // Sends its claim while there is a rival, which may change the seating, and then invitations.
  void call_out();
  // Exchanges packets first. Returns whether it has dropped any.
  bool watch_contacts();
  bool drop_silent();
  void drop(Contact& contact);
  void play_alone();

  void poll();
  // The game has a frame's inputs, and has yet to say that it has run it.
  [[nodiscard]] bool is_frame_open() const { return feed_->frames() > game_.frame(); }
  [[nodiscard]] bool is_at_threshold() const;
  GGPOErrorCode open_frame();
  void advise_waiting();

  std::unique_ptr<Network> network_;
  std::unique_ptr<Feed> feed_;  // null until every player is added
  std::deque<Contact> contacts_;
  std::vector<Seat> seats_;
  Seating seating_;
  Claim::Lot lot_{};
  retcon_machine self_ = RETCON_NO_MACHINE;
  int machines_ = 0;
  int spectators_ = 0;
  Patience patience_;
  bool is_running_ = false;
  int quiet_until_frame_ = 0;
  std::int64_t next_call_us_ = 0;
};

}  // namespace retcon::ggpo
