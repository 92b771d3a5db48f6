#include "tracks_machine.hpp"

#include <span>
#include <stdexcept>
#include <utility>
#include <vector>

namespace retcon::tool {
namespace {

using tracks::Body;

std::vector<tracks::PlannedShot> shots_of(const Scenario& scenario, MachineId machine) {
  const auto found = scenario.shots.find(machine);
  return found != scenario.shots.end() ? found->second : std::vector<tracks::PlannedShot>{};
}

void add_body(Trace& trace, const Body& body) {
  const std::span<const double> rotation = body.rotation;
  trace.add_row(body.id, body.position, rotation.first(body.has_rotation ? 4 : 0));
}

// False once the match takes no more shots.
bool was_taken(const Result<>& sent) {
  if (!sent && sent.error().status != RETCON_OUT_OF_ORDER) {
    throw std::runtime_error(sent.error().message);
  }
  return sent.has_value();
}

}  // namespace

TracksMachine::TracksMachine(const Scenario& scenario, MachineId machine,
                             std::optional<Trace>& trace)
    : given_(scenario.tracks.value()),
      machine_(machine),
      end_tick_(scenario.conditions.options.start_tick + scenario.conditions.options.ticks),
      trace_(trace),
      gunner_(machine, shots_of(scenario, machine), given_.settings,
              scenario.conditions.options.tick_rate) {}

Game<tracks::Input> TracksMachine::declare() {
  if (machine_ == server) {
    return tracks::game(given_.settings, given_.recording,
                        [this](EntityId entity, std::uint64_t id) { ids_[entity] = id; });
  }
  first_snapshot_.reset();
  over_ = false;
  gunner_.drop_waiting();
  return tracks::game(given_.settings, nullptr).received([this](const View& brought, Tick tick) {
    if (!first_snapshot_) first_snapshot_ = tick;
    if (draws()) picture_.hear(brought, tick);
    trace_snapshot(brought, tick);
  });
}

void TracksMachine::after_update(Match& match, double now_ms) {
  if (machine_ != server && draws()) draw(match, now_ms);
  while (const auto receipt = match.next_receipt()) {
    if (machine_ == server && trace_) trace_shot(*receipt);
  }
}

void TracksMachine::trace_snapshot(const View& brought, Tick tick) {
  // The closing snapshot's tick is outside the match.
  if (!trace_ || tick == end_tick_) return;
  trace_->begin_snapshot(tick);
  for (const auto body : brought.each<Body>()) add_body(*trace_, *body);
  trace_->end_snapshot();
}

// The view waits at the first snapshot until its delay has built up.
bool TracksMachine::has_begun_to_move(const Match& match) const {
  const ViewTime time = match.view_time<Body>();
  return first_snapshot_ && std::pair(time.tick, time.fraction) > std::pair(*first_snapshot_, 0.0);
}

void TracksMachine::draw(Match& match, double now_ms) {
  const Phase phase = match.phase();
  if (over_ || (phase != Phase::connecting && phase != Phase::running)) {
    was_taken(gunner_.flush(match));
    return;
  }
  // A blank or still frame at the start is worth a line only to show what became of a shot.
  if (!has_begun_to_move(match) && !gunner_.due(now_ms)) return;

  picture_.draw(match.view());
  over_ = !was_taken(gunner_.fire(match, picture_, now_ms));
  if (!over_ && traces_frames()) trace_frame(match);
}

void TracksMachine::trace_frame(const Match& match) {
  Trace::FrameNotes notes{.fired = gunner_.fired()};
  for (const auto& body : picture_.bodies()) {
    const Appearance look = match.appearance(body.id()).value();
    if (look.stale) notes.stale.push_back(body->id);
    if (look.source == Source::extrapolated) notes.extrapolated.push_back(body->id);
    if (look.source == Source::held) notes.held.push_back(body->id);
    if (look.fading) notes.fading.push_back(body->id);
  }
  trace_->begin_frame(match.view_time<Body>());
  for (const auto& body : picture_.bodies()) add_body(*trace_, *body);
  trace_->end_frame(notes);
}

void TracksMachine::trace_shot(const Receipt& receipt) {
  Receipt told = receipt;
  // The game declines a shot only for being older than a window of 0.
  if (told.refusal == Refusal::declined && given_.settings.compensation_window_ms == 0) {
    told.refusal = Refusal::too_old;
  }
  trace_->write_shot(told, id_of(told.entity), id_of(told.subject));
}

std::optional<std::uint64_t> TracksMachine::id_of(EntityId entity) const {
  const auto found = ids_.find(entity);
  return found != ids_.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace retcon::tool
