#include "room.hpp"

#include <algorithm>
#include <utility>

#include "basics.hpp"

namespace retcon::rooms {
namespace {

// A match repeats its farewell to a client that it has dropped, in case one is lost.
constexpr std::int64_t farewells_us = 250 * us_per_ms;

// Empty for the kinds that an operator has no use for.
std::string_view event_name(EventKind kind) {
  switch (kind) {
    case EventKind::started:
      return "room_started";
    case EventKind::joined:
    case EventKind::spectator_joined:
      return "joined";
    case EventKind::left:
    case EventKind::spectator_left:
      return "left";
    case EventKind::refused:
      return "refused";
    default:
      return {};
  }
}

}  // namespace

Room::Room(const Blueprint& blueprint, RoomInfo info, const HostOptions& settings)
    : settings_(settings),
      after_update_(blueprint.after_update),
      relays_(blueprint.options.mode == Mode::relay),
      info_(std::move(info)),
      clock_us_(steady_us()),
      occupied_us_(clock_us_),
      period_began_us_(clock_us_) {}

Result<std::unique_ptr<Room>> Room::create(const Blueprint& blueprint, RoomInfo info,
                                           const HostOptions& settings) {
  Options options = blueprint.options;
  if (options.mode != Mode::server && options.mode != Mode::relay) {
    return refusal("a room's mode must be server or relay", RETCON_INVALID_OPTIONS);
  }
  if (options.host_migration) {
    return refusal("host_migration: a room's clients cannot reach each other",
                   RETCON_INVALID_OPTIONS);
  }
  options.machine = server;
  options.nonce = info.id;
  std::unique_ptr<Room> room(new Room(blueprint, std::move(info), settings));
  std::optional<Result<Match>> match = contained(
      room->fault_, [&] { return std::optional(blueprint.create_(options, room->fault_)); });
  if (room->fault_) return refusal(*room->fault_, RETCON_INVALID_GAME);
  if (!*match) return tl::make_unexpected(match->error());
  room->match_ = std::move(**match);
  while (room->match_->link_stats(room->info_.seats)) ++room->info_.seats;
  room->connected_us_.resize(room->info_.seats);
  room->look_at_match();
  return room;
}

void Room::update(const Inbox& inbox, std::int64_t now_us, bool draining) {
  for (const Inbox::Letter& letter : inbox.letters()) {
    // An expired token keeps a seat, but takes none.
    if (letter.expired && !is_connected(letter.from)) continue;
    clock_us_ = std::max(clock_us_, letter.at_us);
    match_->receive(letter.from, letter.data, clock_us_);
  }
  clock_us_ = std::max(clock_us_, now_us);
  if (const Result<> updated = match_->update(clock_us_); !updated && !fault_) {
    fault_ = updated.error().message;
  }
  if (after_update_) contained(fault_, [&] { after_update_(info_.id, *match_); });
  if (fault_) {
    // A step that was cut short leaves a state, effects, answers and receipts that nobody may see.
    match_->fail(*fault_);
    close(Ending::failed, *fault_);
  }
  take_output();
  look_at_match();

  if (info_.clients > 0) {
    occupied_us_ = clock_us_;
  } else if (info_.phase <= Phase::running && draining) {
    close(Ending::idle, "the server is draining");
  } else if (clock_us_ - occupied_us_ > settings_.idle_ms * us_per_ms) {
    close(Ending::idle, "it has had no client for " + std::to_string(settings_.idle_ms) + " ms");
  }
}

bool Room::is_connected(MachineId seat) const {
  return match_->link_stats(seat).value_or(LinkStats{}).connected;
}

bool Room::is_vacant(MachineId seat) const {
  return clock_us_ - connected_us_[seat] > farewells_us && !is_connected(seat);
}

void Room::account(std::int64_t began_us, std::int64_t ended_us) {
  busy_us_ += ended_us - began_us;
  const std::int64_t period_us = ended_us - period_began_us_;
  if (period_us < settings_.overload_ms * us_per_ms) return;
  // One period alone could be a pause of the whole process.
  const bool busy = 2 * busy_us_ > period_us;
  if (std::exchange(was_busy_, busy) && busy && !fault_) {
    fault_ = "it took " + std::to_string(100 * busy_us_ / period_us) + "% of a thread";
    close(Ending::overloaded, *fault_);
  }
  period_began_us_ = ended_us;
  busy_us_ = 0;
  notices_in_period_ = 0;
}

void Room::close(Ending ending, std::string cause) {
  if (ending_) return;
  ending_ = ending;
  cause_ = std::move(cause);
  match_->leave();
}

std::optional<Ending> Room::ending() const {
  const bool finished = info_.phase == Phase::finished;
  if (match_->active()) return {};
  if (ending_) return ending_;
  // One that never started has waited in vain for a player, which is no fault of the server's.
  return finished ? Ending::finished : has_started_ ? Ending::failed : Ending::idle;
}

void Room::take_output() {
  for (const Event& event : match_->events()) report(event);
  while (match_->next_message()) continue;
  while (match_->next_effect()) continue;
  while (match_->next_answer()) continue;
  while (match_->next_receipt()) continue;
}

void Room::report(const Event& event) {
  if (event.kind == EventKind::ended && !ending_) cause_ = event.message;
  const std::string_view name = event_name(event.kind);
  // A client that comes and goes without end must not fill the log.
  if (name.empty() || !settings_.notice || ++notices_in_period_ > 2 * info_.seats + 8) return;
  const auto player = match_->player_stats(event.player);
  settings_.notice({event.kind == EventKind::refused ? Notice::Level::warning : Notice::Level::info,
                    name, event.message, info_.id, player ? player->machine : event.machine});
}

void Room::look_at_match() {
  const Stats stats = match_->stats();
  info_.phase = match_->phase();
  has_started_ = has_started_ || info_.phase == Phase::running;
  info_.tick = stats.confirmed_tick + 1;
  info_.memory_bytes = stats.memory_bytes;
  info_.clients = 0;
  for (MachineId seat = 0; seat < info_.seats; ++seat) {
    if (!is_connected(seat)) continue;
    ++info_.clients;
    connected_us_[seat] = clock_us_;
  }
}

}  // namespace retcon::rooms
