#include "view/playback.hpp"

#include <utility>

#include "geometry/portable.hpp"

namespace retcon::core {

Playback::Playback(const retcon_game& game, const Schema& schema, const Replica& replica,
                   const Sampler& sampler, int every_ticks, Memory& memory)
    : schema_(schema),
      replica_(replica),
      sampler_(sampler),
      clock_(schema.tick_rate(), every_ticks),
      fades_(game, schema, Fades::For::every_entity, schema.seconds(1), memory),
      extent_{-1, 0, every_ticks} {
  const Fine longest_adaptive =
      fine_of(PlaybackClock::longest_delay_ticks(schema.tick_rate(), every_ticks));
  for (const Schema::Type& type : schema.types()) {
    longest_delay_ = std::max(longest_delay_, type.adapts_delay ? longest_adaptive : type.delay);
    adapts_ = adapts_ || type.adapts_delay;
    const Fine fade =
        fine_of(Tick{Fade::horizon} * type.rules.fade_ms * schema.tick_rate()) / 1000 + 1;
    if (type.is_rewound) longest_fade_ = std::max(longest_fade_, fade);
  }
}

void Playback::hear_snapshot(std::int64_t snapshot, Tick server_tick, Micros now_us) {
  extent_.newest = std::max(extent_.newest, snapshot);
  extent_.last_tick = server_tick;
  clock_.hear(extent_.tick_of(snapshot), now_us);
}

void Playback::advance(Micros now_us) {
  constexpr std::size_t recent_packets = 128;
  constexpr std::size_t rare_losses = 2;
  clock_.advance(now_us,
                 (arrived_.missing << (PacketSet::reach - recent_packets)).count() > rare_losses);
}

Glance Playback::glance(bool smoothing) const {
  const Fine built_up = clock_.clock() - fine_of(clock_.first_tick());
  Glance now = smoothing ? Glance{clock_.clock(), adapts_ ? clock_.adaptive_delay() : 0,
                                  built_up < longest_delay_ ? built_up : Glance::no_cap}
                         : Glance{fine_of(clock_.newest_tick())};
  for (const Schema::Type& type : schema_.types())
    now.clock -= std::max<Fine>(0, now.time_of(type) - end_);
  return now;
}

bool Playback::begin(bool smoothing) {
  const bool has_jumped =
      std::exchange(jumps_, clock_.jumps()) != clock_.jumps() || smoothing != smoothing_;
  smoothing_ = smoothing;
  if (has_jumped) {
    fades_.clear();
    sight_.revision_count = 0;
  }
  revision_ = {sight_.glance, sight_.packets.now(), arrived_.now()};
  revises_ = smoothing && !has_jumped && revision_.before != revision_.after;
  has_revised_ = false;

  sight_.glance = glance(smoothing);
  sight_.packets = arrived_;
  sight_.oldest_tick = extent_.tick_of(
      std::max<std::int64_t>(0, extent_.newest - replica_.unpacker().frames().depth() + 1));
  sight_.oldest_packet = never;
  return has_jumped;
}

Keys Playback::find(std::uint32_t type, std::uint32_t slot, const PacketSet::Earlier* then,
                    const Glance& glance, std::int64_t& oldest_packet) const {
  const Schema::Type& described = schema_.types()[type];
  std::int64_t of_no_use = never;
  const Holdings<Unpacker> held{replica_.unpacker(), sight_.packets, then,
                                described.is_rewound ? oldest_packet : of_no_use};
  return find_keys(held, replica_.unpacker().frames(), extent_, sampler_.sheet(type), slot,
                   glance.time_of(described));
}

Playback::Drawn Playback::draw(std::uint32_t type, std::uint32_t slot, const Table* last,
                               std::byte* out) {
  const Schema::Type& described = schema_.types()[type];
  const Fade fade = fades_.of(type, slot);
  Drawn drawn;
  if (revises_ && described.blends()) {
    const auto find_then = [&](const PacketSet::Earlier& then) {
      return find(type, slot, &then, revision_.glance, revision_.oldest_packet);
    };
    const Sampler::Revised revised =
        sampler_.revise(type, slot, find_then(revision_.before), find_then(revision_.after),
                        revision_.glance, fade);
    if (described.is_rewound && revised.at_all) {
      has_revised_ = true;
      revision_.size = std::max(revision_.size, revised.size);
    }
    drawn.snapped = revised.snapped;
  }

  const Keys keys = find(type, slot, nullptr, sight_.glance, sight_.oldest_packet);
  drawn.sample = sampler_.draw(type, slot, keys, sight_.glance, fade, out);
  const Table received = replica_.world().table(type);
  const Tick learnt = replica_.learnt(sampler_.sheet(type), slot);
  const bool was_drawn = last != nullptr && last->slots[slot].entity != 0;
  const bool has_come = learnt >= 0 && fine_of(learnt) <= sight_.glance.time_of(described);
  if (keys.past[0].tick < 0 && (was_drawn || has_come)) {
    // Its last snapshot is too old to be held: a budget has passed it over for long.
    const Table& kept =
        was_drawn && (!has_come || last->slots[slot].entity == received.slots[slot].entity)
            ? *last
            : received;
    std::memcpy(out, kept.at(slot), kept.size);
    drawn.sample = {kept.slots[slot], RETCON_SOURCE_HELD, true};
    drawn.is_kept = true;
  }
  retcon_slot& occupant = drawn.sample.slot;
  if (occupant.controller >= replica_.world().layout->players())
    occupant.controller = RETCON_NO_PLAYER;
  if (described.has(RETCON_FIELD_CONTROLLER_ONLY)) add_secrets(type, slot, occupant.entity, out);
  if (described.has(RETCON_FIELD_CONSENSUS) && !add_consensus(type, slot, last, occupant, out))
    drawn.sample = {};
  return drawn;
}

bool Playback::add_consensus(std::uint32_t type, std::uint32_t slot, const Table* last,
                             retcon_slot& occupant, std::byte* out) const {
  const Table received = replica_.world().table(type);
  const retcon_slot& known = received.slots[slot];
  // The slot of one that has gone holds its last values, until another takes it.
  const bool is_known = known.entity == occupant.entity ||
                        (known.entity == 0 && known.generation == occupant.generation);
  if (!is_known && (last == nullptr || last->slots[slot].entity != occupant.entity)) return false;
  const Table& from = is_known ? received : *last;
  occupant.controller = from.slots[slot].controller;
  occupant.delegated = from.slots[slot].delegated;
  for (const Schema::Field& field : schema_.types()[type].fields) {
    if (field.is(RETCON_FIELD_CONSENSUS)) field.copy(from.at(slot), out);
  }
  return true;
}

void Playback::add_secrets(std::uint32_t type, std::uint32_t slot, retcon_entity entity,
                           std::byte* out) const {
  const Table received = replica_.world().table(type);
  if (entity == 0 || received.slots[slot].entity != entity) return;
  for (const Schema::Field& field : schema_.types()[type].fields) {
    if (field.controller_only) field.copy(received.at(slot), out);
  }
}

void Playback::end() {
  // An older one has long faded, and would only make each shot larger.
  const std::span all = sight_.revisions();
  const Fine now = sight_.glance.clock;
  const bool all_have_faded =
      !has_revised_ && !all.empty() && now - all.back().glance.clock > longest_fade_;
  const auto is_spent = [&](const Revision& old) {
    return all_have_faded || now - old.glance.clock > 3 * longest_fade_;
  };
  const std::ptrdiff_t spent = std::ranges::count_if(all, is_spent);
  std::shift_left(sight_.revision_list.begin(), sight_.revision_list.begin() + std::ssize(all),
                  spent);
  sight_.revision_count -= spent;
  if (has_revised_) {
    if (sight_.revision_count == Sight::max_revisions) sight_.drop_lightest_revision();
    sight_.revision_list[sight_.revision_count++] = revision_;
  }
  for (Revision& revision : std::span(sight_.revision_list).first(sight_.revision_count)) {
    const auto age = static_cast<double>(std::max<Fine>(0, now - revision.glance.clock));
    revision.weight =
        revision.size * decay(age * Fade::horizon / static_cast<double>(longest_fade_));
  }
}

Sampler::Sample Playback::redraw(const Sight& sight, std::uint32_t type, std::uint32_t slot,
                                 std::byte* out) const {
  Keys keys;
  return sampler_.redraw(replica_.unpacker(), replica_.unpacker().frames(), extent_, sight, type,
                         slot, out, keys);
}

}  // namespace retcon::core
