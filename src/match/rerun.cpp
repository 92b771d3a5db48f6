// How a playback runs its ticks, and compares them with the recording.
#include "match/rerun.hpp"

#include <cmath>

#include "image/difference.hpp"
#include "predict/delegation.hpp"
#include "record/script.hpp"
#include "rewind/minutes.hpp"

namespace retcon::core {
namespace {

constexpr int default_steps_per_update = 1024;
// For the view of a player who saw the others that much earlier.
constexpr std::uint64_t trail_seconds = 2;
constexpr std::uint64_t most_trail_bytes = 64 << 20;

constexpr std::array<Machine, RETCON_MAX_PLAYERS> all_on_one_machine{};

}  // namespace

retcon_options Rerun::options_for(const Reel& reel, const retcon_playback_options& playback) {
  const Heading& heading = reel.heading();
  retcon_options options = default_options();
  options.machine = RETCON_NO_MACHINE;
  options.mode = heading.mode;
  options.players = heading.players;
  if (heading.mode != RETCON_MODE_SERVER) options.player_machines = all_on_one_machine.data();
  options.tick_rate = heading.tick_rate;
  options.start_tick = heading.start_tick;
  options.ticks = heading.ticks;
  options.max_prediction_ticks = heading.prediction_ticks;
  options.snapshot_every_ticks = heading.snapshot_every_ticks;
  options.max_steps_per_update =
      playback.max_steps_per_update > 0 ? playback.max_steps_per_update : default_steps_per_update;
  options.allocator = playback.allocator;
  return options;
}

Rerun::Rerun(const retcon_game& game, const retcon_options& options, const Reel& reel,
             const retcon_playback_options& playback, Memory& memory)
    : Match(game, options, memory),
      reel_(reel),
      playback_(playback),
      timeline_(game, entity_layout_,
                {config_.start_tick, reel.end(), playback.max_rollback_ticks,
                 config_.max_steps_per_update, true},
                *this, ledger_, events_, memory),
      catalogue_(schema_, timeline_.history(), config_.served, memory),
      image_(catalogue_, memory),
      scripts_(reel, memory),
      recorded_(reel, catalogue_, memory),
      origin_(game, timeline_.history(), memory),
      trail_(catalogue_, timeline_.history(),
             screen_.in_use() && config_.served
                 ? std::min(most_trail_bytes,
                            (trail_seconds * config_.tick_rate + 2) *
                                Trail::bytes_per_state(catalogue_, timeline_.history()))
                 : 0,
             memory),
      step_inputs_(layout_, config_.players, config_.start_tick, memory),
      riders_(schema_, layout_, local_, docket_, outbox_),
      bystander_(schema_, docket_, outbox_),
      complete_(forces_rollbacks() ? 0 : never) {
  config_.served ? attach(bystander_) : attach(riders_);
}

void Rerun::set_up() {
  set_up_world(timeline_.history().live());
  start();
  if (reel_.first() > 0) aim_at(reel_.first(), true);
}

void Rerun::tear_down() {
  timeline_.history().release_saves();
  if (origin_.is_in_games_memory() && game_.release != nullptr)
    game_.release(game_.context, origin_.save().data);
}

bool Rerun::begin_ticks() {
  const auto elapsed_us = static_cast<double>(now_us() - std::exchange(updated_us_, now_us()));
  // What an update had no steps left for is not owed.
  credit_ticks_ = std::min(credit_ticks_, 0.0);
  if (target_ == never)
    credit_ticks_ += std::isinf(speed_) ? speed_ : speed_ * elapsed_us * config_.tick_rate / second;
  timeline_.begin_update();
  return true;
}

const retcon_task* Rerun::run_ticks() {
  if (!std::exchange(has_origin_, true)) {
    if (const retcon_task* save = take_origin()) return save;
  }
  if (timeline_.is_loading()) end_load();
  if (fault_.empty() && !origin_.has_sound_save())
    fault_ = Message("the game's save is larger than the declared capacity");
  const retcon_task* task = fault_.empty() ? timeline_.next_task() : nullptr;
  if (task == nullptr && fault_.empty() && std::exchange(has_new_target_, false))
    task = begin_seek();
  if (is_silent_) referee_.receipts().withdraw(0);
  if (task == nullptr && timeline_.head() >= target_) {
    target_ = never;
    if (std::exchange(is_silent_, false)) end_silence();
  }
  const bool is_due = target_ != never || credit_ticks_ > 0;
  if (task == nullptr && fault_.empty() && is_due && !timeline_.replaying() &&
      timeline_.has_room()) {
    if (target_ == never) credit_ticks_ -= 1;
    task = timeline_.add_tick();
  }
  // A step is not given inputs that make no sense.
  if (task != nullptr && fault_.empty()) return task;

  announce(RETCON_ACTIVITY_OTHER);
  if (fault_.empty()) fault_ = timeline_.failure();
  if (!fault_.empty()) {
    transcript_.close();
    target_ = never;
    depart(RETCON_PHASE_FAILED, fault_);
  } else if (timeline_.over()) {
    finish();
  }
  return nullptr;
}

Micros Rerun::next_tick_us() const {
  if (target_ != never || timeline_.replaying() || credit_ticks_ > 0) return now_us();
  const double wait_us = -credit_ticks_ * second / config_.tick_rate / speed_;
  return wait_us < second ? updated_us_ + static_cast<Micros>(wait_us) + 1 : never;
}

// The timeline asks this once a step's result is saved, and so can be hashed.
Tick Rerun::first_wrong() {
  announce(RETCON_ACTIVITY_OTHER);
  if (!std::exchange(is_compared_, true)) compare();
  if (!forces_rollbacks() || live_ < timeline_.head()) return never;
  if (is_going_back()) {
    announce(RETCON_ACTIVITY_RESTORE);
    return live_ - next_depth_;
  }
  if (timeline_.at_end()) complete_ = live_;
  return never;
}

bool Rerun::is_going_back() const {
  return next_depth_ > 0 && next_depth_ <= playback_.max_rollback_ticks &&
         next_depth_ <= live_ - loaded_ && !has_differed_;
}

void Rerun::restored(History& /*history*/, Tick tick) {
  live_ = tick;
  ++next_depth_;
  referee_.receipts().withdraw(config_.start_tick + tick);
}

Bytes Rerun::read_tick(Tick tick, retcon_step& step) {
  const Bytes script = scripts_.at(tick);
  recorded_hash_ = hash_in(script);
  ByteReader reader(script);
  const Bytes transcript = read_script(reader, layout_, step_inputs_);
  if (!reader.ok()) fault_ = reel_.senseless(tick);
  for (int player = 0; player < config_.players; ++player) {
    if (!step_inputs_.present[player]) continue;
    auto* input = reinterpret_cast<std::byte*>(step_inputs_.row(player));
    std::array<std::byte, RETCON_MAX_INPUT_BYTES> read;
    std::copy_n(input, layout_.size_bytes(), read.begin());
    for (const Schema::Field& field : schema_.input().fields)
      field.adopt(&read[field.codec.offset()], input);
  }
  step_inputs_.describe(tick, step);
  return transcript;
}

void Rerun::prepare(Tick tick, retcon_step& step) {
  const Bytes transcript = read_tick(tick, step);
  announce(RETCON_ACTIVITY_STEP);
  if (!config_.served) return;
  transcript_.read_from(transcript);
  World& live = timeline_.history().live();
  transcribe_delegated(transcript_, Transcript::Item::edits, schema_, live);
  repeat_shots(live, tick);
}

void Rerun::repeat_shots(World& world, Tick tick) {
  world.tick = tick;
  referee_.set_tick(tick, true);
  const auto file_receipt = [&](ByteReader& reader) {
    retcon_receipt receipt{};
    describe_ruling(reader, receipt);
    receipt.tick = config_.start_tick + tick;
    if (receipt.player >= 0 && receipt.player < config_.players) referee_.file(world, receipt);
  };
  retcon_query query{sizeof query};
  retcon_shot shot{sizeof shot, 0, &query};
  while (transcript_.read(Transcript::Item::shot,
                          [&](ByteReader& reader) { describe_shot(reader, shot.player, query); })) {
    if (game_.shot != nullptr && shot.player >= 0 && shot.player < config_.players &&
        is_valid(query, true))
      game_.shot(game_.context, &world, &shot);
  }
  while (transcript_.read(Transcript::Item::receipt, file_receipt)) {
  }
}

void Rerun::stepped(History& history, Tick tick, retcon_step& step, bool is_replay) {
  if (config_.served && schema_.delegates()) {
    end_absent_delegations(schema_, history.live(), step_inputs_.present);
    transcript_.skip_to(Transcript::Item::claims);
    transcribe_delegated(transcript_, Transcript::Item::claims, schema_, history.live());
  }
  transcript_.close();
  fields_.settle(history.live(), tick);
  announce(RETCON_ACTIVITY_SAVE);
  // It is the recording that says when to stop.
  ends_match_ = std::exchange(step.ends_match, false) || tick == config_.end_tick;
  is_compared_ = false;
  live_ = tick;
  if (is_replay || !forces_rollbacks()) return;
  complete_ = std::max(loaded_, tick - playback_.max_rollback_ticks);
  const bool is_turn = tick % std::max(playback_.rollback_every_ticks, 1) == 0;
  next_depth_ = is_turn ? std::max(playback_.min_rollback_ticks, 1) : 0;
}

void Rerun::compare() {
  History& history = timeline_.history();
  const retcon_tick tick = config_.start_tick + live_ - 1;
  if (const std::optional untold = forces_rollbacks() ? history.find_untold() : std::nullopt)
    report(untold_difference(tick, history.outlines()[untold->region].name, *untold));
  image_.take(schema_, history, live_, true, ends_match_);
  if (image_.hash() == recorded_hash_) return;

  const Sides sides{tick, "here", "in the recording"};
  const Image* recorded = recorded_.at(live_);
  if (!has_differed_)
    report(recorded != nullptr ? first_difference(sides, image_, *recorded)
                               : unnamed_difference(sides));
  if (recorded != nullptr && !forces_rollbacks()) recorded->restore(schema_, history.live());
}

void Rerun::report(const retcon_difference& difference) {
  if (std::exchange(has_differed_, true)) return;
  difference_ = difference;
  events_.raise_desync(difference_, RETCON_NO_MACHINE);
}

void Rerun::finalise(History& history, Tick tick, retcon_step& step, bool is_live, bool is_last) {
  announce(RETCON_ACTIVITY_OTHER);
  inputs_.set_final(tick + 1);
  const World after = history.world(tick + 1, is_live);
  trail_.keep(history, after, tick + 1);
  confirmed_hash_ = hash_of(tick + 1, is_live);
  if (forces_rollbacks()) read_tick(tick, step);
  for (int player = 0; target_ == never && player < config_.players; ++player) {
    if (step.present[player] == step.was_present[player]) continue;
    if (!step.present[player]) events_.raise_left(player, tick);
    if (step.present[player] && config_.served) events_.raise_joined(player, tick);
  }
  step.ends_match = is_last && ends_match_;
  if (game_.confirmed != nullptr) game_.confirmed(game_.context, &after, &step, confirmed_hash_);
  if (is_going_back()) announce(RETCON_ACTIVITY_RESTORE);
}

std::uint64_t Rerun::hash_of(Tick tick, bool is_live) const {
  const History& history = timeline_.history();
  const World world = history.world(tick, is_live);
  return config_.served ? world.public_hash() : history.hash(world, tick);
}

void Rerun::announce(retcon_activity activity) {
  if (std::exchange(activity_, activity) != activity && playback_.activity != nullptr)
    playback_.activity(playback_.context, activity);
}

retcon_stats Rerun::stats() const {
  retcon_stats stats = Match::stats();
  timeline_.add_to(stats, phase() == RETCON_PHASE_RUNNING);
  stats.confirmed_hash = confirmed_hash_;
  stats.seeking = target_ != never;
  return stats;
}

retcon_player_stats Rerun::player_stats(int player) const {
  return {.machine = RETCON_NO_MACHINE,
          .present = step_inputs_.present[player],
          .input_tick = config_.start_tick + timeline_.head()};
}

}  // namespace retcon::core
