#pragma once

#include "match/stepper.hpp"
#include "pacing/auto_delay.hpp"

namespace retcon::core {

// A machine with players: it samples them, runs ahead on guesses and keeps pace with the others.
class Player : public Stepper {
 protected:
  Player(const retcon_game& game, const retcon_options& options, Memory& memory);
  ~Player() = default;

  bool begin_ticks() override;
  void carry_out_ticks() final;
  [[nodiscard]] bool is_joining() const override { return stage_ != Stage::playing; }
  void hear(Channel& channel, const Packet& packet) override;
  void compose(Channel& channel, Packet& packet, bool report_due) override;
  bool admit_tick() final;
  [[nodiscard]] IdSet auditors() const final;
  [[nodiscard]] Micros send_interval_us(const Channel& channel) const override;

  // The way to the furthest other player.
  [[nodiscard]] virtual Distance distance() const = 0;

  // The part of `supervise` that all players share. `leads` is for the one that sets the start.
  bool supervise_play(bool leads);

  // ---- Coming late: player_joining.cpp ----
  bool supervise_joining();
  // Gives up this attempt to get in, and makes another.
  void retreat();
  virtual void hear_seated(const Standing& /*standing*/) {}

 private:
  enum class Stage : std::uint8_t {
    playing,
    fetching,  // a state
    watching,  // it steps the ticks since then, without its players
    asking,    // to be let in
    retreating
  };

  void begin_fetching();
  // Those that must let it in: the peers that play, or as 0 the relay.
  [[nodiscard]] IdSet hosts() const;
  [[nodiscard]] Channel& channel_to_host(int host) const;
  [[gnu::noinline]] void hear_welcome(Channel& channel, const Packet& packet);
  void supervise_fetching();
  void hear_loaded(const Transfer::Handover& handover) override;
  void supervise_watching();
  void take_seat();
  [[gnu::noinline]] bool admit_catching_up();

  [[nodiscard]] int chosen_delay() const override {
    return primed_ ? auto_delay_.choose(distance()) : RETCON_AUTO;
  }
  void revise_delays();
  [[gnu::noinline]] void steer();
  [[gnu::noinline]] void announce_wait();

  const IdSet others_;  // the machines that have players
  AutoDelay auto_delay_;
  Pacer pacer_;
  bool primed_ = false;
  Micros revised_us_ = 0;
  Tick steered_tick_ = 0;
  Micros waiting_since_us_ = never;
  IdSet announced_;

  Stage stage_ = Stage::playing;
  Micros stage_us_ = 0;
  Micros welcomed_us_ = never;
  Standing standing_;
  IdSet welcomers_;
  IdSet promisers_;
  Tick watch_limit_ = never;
  bool is_catching_up_ = false;
};

}  // namespace retcon::core
