#include "feed.hpp"

#include <algorithm>

#include "log.hpp"

namespace retcon::ggpo {
namespace {

retcon_options options_for(const Shape& shape, const Seating& seating, retcon_machine self) {
  retcon_options options;
  retcon_options_init(&options, sizeof options);
  options.machine = self;
  options.players = shape.players;
  options.player_machines = seating.machines.data();
  // All machines must agree on the seats, but only a spectator's host knows of it.
  options.spectators = GGPO_MAX_SPECTATORS;
  options.max_prediction_ticks = GGPO_MAX_PREDICTION_FRAMES;
  // The game's own timeouts can change or be off, so its session watches the silence.
  options.timeout_ms = RETCON_MAX_TIMEOUT_MS;
  options.connect_timeout_ms = 0;
  // A loop of any speed, with any pauses, would be taken for a queue on the way.
  options.congestion_control = false;
  options.desync_trail_bytes = 0;
  return options;
}

}  // namespace

std::unique_ptr<Feed> Feed::create(const Shape& shape, const Seating& seating, retcon_machine self,
                                   retcon_driver* driver) {
  auto feed = std::make_unique<Feed>(shape, driver);
  return feed->start(seating, self) ? std::move(feed) : nullptr;
}

bool Feed::play_alone(int disconnect_flags) {
  lasting_flags_ = disconnect_flags;
  return start({}, 0) && retcon_match_update(match(), retcon_driver_now_us(), nullptr) == RETCON_OK;
}

bool Feed::start(const Seating& seating, retcon_machine self) {
  const auto input_bytes = static_cast<std::uint32_t>(shape_.input_bytes);
  const retcon_field field{
      .struct_size = sizeof field, .name = "input", .scalar = RETCON_U8, .count = input_bytes};
  const retcon_region region{
      .struct_size = sizeof region, .name = "nothing", .data = &placeholder_, .size = 1};
  // GGPO lets the games' names differ, so the real one is not compared.
  const retcon_game game{.struct_size = sizeof game,
                         .name = "ggpo",
                         .input_size = input_bytes,
                         .input_fields = &field,
                         .input_field_count = 1,
                         .regions = &region,
                         .region_count = 1,
                         .context = this,
                         .step = [](void* context, retcon_world* /*world*/, retcon_step* step) {
                           static_cast<Feed*>(context)->write_down(*step);
                         }};
  retcon_options options = options_for(shape_, seating, self);
  options.start_tick = frames_;
  retcon_error error{};
  retcon_match* match = nullptr;
  if (retcon_match_create(&game, &options, &match, &error) != RETCON_OK) {
    report(error.message);
    return false;
  }
  match_.reset(match);
  seating_ = seating;
  retcon_match_allow_ticks(match, 0, nullptr);
  return true;
}

retcon_link_stats Feed::link(retcon_machine machine) const {
  retcon_link_stats stats{.struct_size = sizeof stats};
  retcon_match_link_stats(match(), machine, &stats, nullptr);
  return stats;
}

retcon_player_stats Feed::player(int player) const {
  retcon_player_stats stats{.struct_size = sizeof stats};
  retcon_match_player_stats(match(), seating_.in_match(player), &stats, nullptr);
  return stats;
}

void Feed::connect(retcon_machine machine, const retcon_address& address) const {
  retcon_driver_add_peer(driver_, machine, &address, nullptr);
}

std::vector<retcon_machine> Feed::exchange() {
  retcon_driver_update(driver_, match(), nullptr);
  std::vector<retcon_machine> refused;
  while (const retcon_event* event = retcon_match_next_event(match())) {
    if (event->kind == RETCON_EVENT_REFUSED) refused.push_back(event->machine);
    const bool is_failure =
        event->kind == RETCON_EVENT_ENDED && event->value == RETCON_PHASE_FAILED;
    is_failure ? report(event->message) : log_line(event->message);
  }
  return refused;
}

void Feed::set_input(int player, std::span<const std::byte> input, int delay_frames) const {
  retcon_match_set_input_delay(match(), seating_.in_match(player), delay_frames, nullptr);
  retcon_match_set_input(match(), seating_.in_match(player), input.data(), input.size(), nullptr);
}

// It receives nothing, so that the frame does not start on a state that is known to be wrong.
bool Feed::add_frame() {
  const int before = frames_;
  retcon_match_allow_ticks(match(), 1, nullptr);
  retcon_match_update(match(), retcon_driver_now_us(), nullptr);
  retcon_match_allow_ticks(match(), 0, nullptr);
  retcon_driver_send(driver_, match());
  return frames_ > before;
}

void Feed::write_down(const retcon_step& step) {
  const auto frame = static_cast<int>(step.tick);
  if (frame < frames_) first_wrong_ = std::min(frame, first_wrong_.value_or(frame));
  frames_ = std::max(frames_, frame + 1);
  Inputs& inputs = inputs_[frame % inputs_.size()];
  inputs.disconnect_flags = lasting_flags_;
  for (int player = 0; player < shape_.players; ++player) {
    const int source = seating_.in_match(player);
    std::copy_n(static_cast<const std::byte*>(step.inputs) + source * step.input_stride,
                shape_.input_bytes, inputs.of(player, shape_).begin());
    if (!step.present[source]) inputs.disconnect_flags |= 1 << player;
  }
}

}  // namespace retcon::ggpo
