#include "duel/app/program.hpp"

#include <fmt/core.h>

#include "duel/app/keymap.hpp"
#include "duel/burst.hpp"

namespace duel {
namespace {

// Each player is on the machine of the same number.
retcon::Options options_for(const window::Launch& launch) {
  retcon::Options options = launch.options();
  options.machine = launch.role == window::Launch::Role::join ? 1 : 0;
  options.players = players;
  options.tick_rate = ticks_per_second;
  options.max_prediction_ticks = 12;
  return options;
}

}  // namespace

Program::Program(const window::Launch& launch, int rounds_to_win)
    : options_(options_for(launch)),
      settings_{static_cast<std::uint8_t>(rounds_to_win), /*absence_forfeits=*/true},
      replaying_(!launch.replay.empty()),
      seats_(launch, options_),
      button_(options_.machine) {}

window::About Program::about() const {
  return {"duel", "Both sides need the same release, --ticks and --rounds.", key_hints};
}

retcon::Result<retcon::Match> Program::create_match(const retcon::Options& options) const {
  return retcon::Match::create(make_game(settings_), options);
}

retcon::Result<retcon::Match> Program::play(const retcon::Recording& recording) const {
  return retcon::Match::play(make_game(settings_of(recording.info().game_settings)), recording);
}

window::Rows Program::standings(const retcon::View& view) const {
  window::Rows rows;
  for (int player = 0; player < players; ++player) {
    const Fighter& fighter = fighter_of(view, player);
    rows.emplace_back(
        fmt::format("player {}", player),
        fmt::format("{} rounds won, {} health, at x = {}", view.first<Round>()->wins[player],
                    fighter.health, fix16_to_int(fighter.x)));
  }
  return rows;
}

retcon::Result<> Program::let_bot_play(retcon::MachineId machine, retcon::Match& match) {
  // From the state, so that a seed gives the same fight however it is drawn.
  Bot* bot = seats_.bot(machine);
  if (bot == nullptr) return {};
  return match.set_input(bot->play(match.state(), match.stats().tick)).and_then([&] {
    return bot->ask(match);
  });
}

void Program::follow(retcon::Match& match, const window::Tuning& /*tuning*/, double /*seconds*/) {
  button_.follow(match.readiness<Burst>());
}

void Program::on_effect(const retcon::Effect& effect, window::Mixer& mixer, double seconds) {
  if (scene_) scene_->follow(effect, seconds);
  if (soundtrack_) soundtrack_->follow(effect, mixer);
}

void Program::on_answer(const retcon::Answer& answer, window::Mixer& mixer, double seconds) {
  button_.follow(answer, seconds);
  if (soundtrack_ && !answer.accepted()) mixer.play(soundtrack_->refusal);
}

retcon::Result<> Program::press(retcon::Match& match, const window::Controls& controls) {
  const Input input = read_input(controls);
  const bool bursts = asks_for_burst(controls, button_);
  return seats_.press(match, input, bursts || input != Input{}).and_then([&] {
    return bursts ? ask_for_burst(match, options_.machine) : retcon::Result<>{};
  });
}

void Program::draw(Canvas& canvas, const window::Frame& frame) {
  const int player = options_.machine;
  Captions captions;
  captions[player] = seats_.has_bot(player) ? "BOT: PRESS A KEY TO PLAY" : "YOU";
  captions[opponent_of(player)] = seats_.has_bot(opponent_of(player)) ? "BOT" : "REMOTE";
  if (replaying_) captions = {"PLAYER 0", "PLAYER 1"};
  if (!scene_) scene_.emplace();
  if (!soundtrack_) soundtrack_.emplace();
  scene_->draw(canvas, frame.view, frame.seconds);
  hud_.draw(canvas, frame.view, captions, frame.seconds);
  if (!replaying_) button_.draw(canvas, fighter_of(frame.view, player), frame.seconds);
}

}  // namespace duel
