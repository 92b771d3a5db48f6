#pragma once

#include "pacing/playback_clock.hpp"
#include "predict/replica.hpp"
#include "view/sampler.hpp"

namespace retcon::core {

// Draws a client's remote entities, and keeps the sight from which the server can do the same.
class Playback {
 public:
  Playback(const retcon_game& game, const Schema& schema, const Replica& replica,
           const Sampler& sampler, int every_ticks, Memory& memory);

  // For each packet that was read to its end.
  void hear_packet(std::int64_t packet) { arrived_.add(packet); }
  // `server_tick` is the newest that the server has spoken of.
  void hear_snapshot(std::int64_t snapshot, Tick server_tick, Micros now_us);
  void advance(Micros now_us);
  // No state follows that one, so no view time does.
  void end_at(Tick tick) { end_ = std::min(end_, fine_of(tick)); }

  [[nodiscard]] bool started() const { return clock_.started(); }
  [[nodiscard]] bool has_drawn() const { return jumps_ > 0; }
  [[nodiscard]] Fine adaptive_delay() const { return clock_.adaptive_delay(); }

  // What a frame made now would show.
  [[nodiscard]] Glance glance(bool smoothing) const;

  // A frame is `begin`, then `draw` for any slots, then `end`. Returns whether time has jumped.
  bool begin(bool smoothing);
  struct Drawn {
    Sampler::Sample sample;
    bool snapped = false;
    bool is_kept = false;  // as it was, for want of a snapshot
  };
  // `last` is what the last frame showed in that slot; it is null if that was not drawn here.
  Drawn draw(std::uint32_t type, std::uint32_t slot, const Table* last, std::byte* out);
  [[nodiscard]] const Fades& fades() const { return fades_; }
  void end();

  // Of the last frame.
  [[nodiscard]] const Sight& sight() const { return sight_; }
  // The same as `draw` gave for any sight, while its snapshots are held.
  Sampler::Sample redraw(const Sight& sight, std::uint32_t type, std::uint32_t slot,
                         std::byte* out) const;
  [[nodiscard]] const PacketSet& arrived() const { return arrived_; }

 private:
  [[nodiscard]] Keys find(std::uint32_t type, std::uint32_t slot, const PacketSet::Earlier* then,
                          const Glance& glance, std::int64_t& oldest_packet) const;
  // Returns false if no version has had that entity, so that it cannot be shown.
  bool add_consensus(std::uint32_t type, std::uint32_t slot, const Table* last,
                     retcon_slot& occupant, std::byte* out) const;
  void add_secrets(std::uint32_t type, std::uint32_t slot, retcon_entity entity,
                   std::byte* out) const;

  const Schema& schema_;
  const Replica& replica_;
  const Sampler& sampler_;
  PlaybackClock clock_;
  Fades fades_;
  Extent extent_;
  bool adapts_ = false;  // some type's delay does
  Fine end_ = never;
  Fine longest_delay_ = 0;
  Fine longest_fade_ = 0;  // of a type that shots rewind

  PacketSet arrived_;
  Sight sight_;
  Revision revision_;  // what has come since the last frame
  bool revises_ = false;
  bool has_revised_ = false;
  bool smoothing_ = true;
  int jumps_ = 0;
};

}  // namespace retcon::core
