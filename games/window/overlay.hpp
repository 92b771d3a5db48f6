// A strip along the bottom of the window that shows what the netcode does, and tunes the link.
#pragma once

#include <SDL.h>

#include <array>
#include <span>

#include "retcon/match.hpp"
#include "window/tally.hpp"
#include "window/tuning.hpp"

namespace window {

struct AidSwitch {
  const char* label;
  SDL_Scancode key;
  bool Tuning::*aid;
};

class Overlay {
 public:
  static constexpr int height = 132;

  explicit Overlay(const retcon::Options& options);

  // Those that mean something on this machine.
  [[nodiscard]] std::span<const AidSwitch> switches() const;

  // Call it after each update, whether or not the overlay is shown.
  void record(const retcon::Match& match, double now_ms);
  // Call it within a Window's frame. `server` may be null.
  void draw(const retcon::Match& match, const retcon::Match* server, const Tally& tally,
            Tuning& tuning) const;

 private:
  enum class Role { peer, client, server };

  static constexpr int samples_per_second = 20;
  static constexpr int samples = 5 * samples_per_second;
  using History = std::array<float, samples>;  // oldest first

  static float per_second(const History& history);
  void draw_ping(const retcon::Match& match, float plot_width) const;
  void draw_link_figures() const;
  void draw_peer_figures(const retcon::Match& match) const;
  void draw_client_figures(const retcon::Match& match, const retcon::Match* server) const;
  void draw_server_figures(const retcon::Match& match) const;
  void draw_sliders(const retcon::Match& match, Tuning& tuning) const;

  int player_;
  Role role_;
  History ping_ms_ = {};
  History congested_ = {};  // 1 or 0
  // By role: the deepest rollback in each sample, its corrections, or its late inputs.
  History upsets_ = {};
  History sent_bytes_ = {};
  History received_bytes_ = {};
  retcon::LinkStats link_ = {};
  retcon::Stats last_ = {};
  double sample_ends_ms_ = 0;
};

}  // namespace window
