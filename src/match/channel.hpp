#pragma once

#include "link/congestion.hpp"
#include "link/handshake.hpp"
#include "link/link.hpp"
#include "replicate/input_stream.hpp"
#include "replicate/packet.hpp"

namespace retcon::core {

// All that this machine knows of its connection with one other.
struct Channel {
  // Takes nothing more from that machine, and tells it so a few times.
  void drop(Farewell why) {
    if (gone) return;
    gone = true;
    farewell = why;
    farewells_owed = 4;
  }

  void expect_newcomer(Tick first_horizon) {
    is_newcomer = owes_welcome = optional = true;
    carries_inputs = false;
    horizon = first_horizon;
    streams.set_joining(false);
  }

  [[nodiscard]] bool open() const { return handshake.connected() && !gone; }
  // It is between two that play, and has no greeting, farewell or congestion to see to.
  [[nodiscard]] bool is_steady() const {
    return handshake.complete() && !handshake.owes_answer() && carries_inputs && !gone && !done &&
           !to_spectator && !is_newcomer && !congestion.limits();
  }
  // The match cannot start without that machine.
  [[nodiscard]] bool needed() const { return !to_spectator && !optional && !gone; }
  [[nodiscard]] bool missing() const { return needed() && !handshake.connected(); }
  [[nodiscard]] Micros silence_us(Micros now_us) const { return now_us - heard_us; }

  [[nodiscard]] retcon_link_stats stats() const {
    return {0,
            open(),
            static_cast<std::int32_t>(link.rtt_us()),
            static_cast<std::int32_t>(link.jitter_us()),
            link.loss(),
            open() && congestion.congested(),
            congestion.allowed_bytes_per_second(),
            static_cast<std::int32_t>(congestion.queue_delay_us())};
  }

  Machine machine = RETCON_NO_MACHINE;
  bool greets_first = false;
  bool to_spectator = false;
  bool optional = false;     // the match starts without it
  bool vacant = false;       // it has been seen off, and another may come
  bool is_newcomer = false;  // its players are absent, and it may ask to bring them in
  bool owes_welcome = false;
  bool has_errand = false;
  bool carries_inputs = false;  // false between a spectator and all but its source
  Tick horizon = never;         // inputs from this tick on are held back

  bool ready = false;  // these three are what the other end last said
  bool done = false;
  bool heard_our_done = false;
  bool last_was_plain = false;  // its last packet had no rare part
  bool told_congested = false;  // as the game last heard

  bool gone = false;
  Farewell farewell = Farewell::dropped;
  int farewells_owed = 0;

  Tick delivered = 0;  // to a spectator, as last seen, and since when
  Micros delivered_us = 0;

  Micros heard_us = 0;
  Micros sent_us = -never;
  Micros paced_us = 0;  // a congested link has no room for another packet until then
  Micros reported_us = -never;
  Micros greeted_us = -never;

  Handshake handshake;
  Congestion congestion;
  Link link;
  InputStreams streams;
};

}  // namespace retcon::core
