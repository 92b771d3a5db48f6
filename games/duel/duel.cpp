#include "duel/duel.hpp"

#include "duel/burst.hpp"
#include "duel/effects.hpp"
#include "duel/rounds.hpp"
#include "duel/state.hpp"

namespace duel {
namespace {

using retcon::field;
using retcon::Policy;

constexpr std::uint32_t rules_version = 3;
// A blow that a rollback moves by this much is not seen or heard again.
constexpr int slack_ticks = 4;
// More than a rollback can change a walk or a jump by.
constexpr Fixed longest_glide = fixed(240);

// Drawn between ticks, and eased across a rollback.
template <class T>
retcon::Field<T> gliding(const char* name, Fixed T::*member) {
  return retcon::field(name, member).smooth().snap_threshold(longest_glide);
}

void declare_entities(retcon::Game<Input>& game) {
  // Neither fighter can be stepped without the other, so a client of a server predicts both.
  constexpr retcon::Predict all = retcon::Predict::all;
  game.entity<Round>("round", 1, field("number", &Round::number).consensus(),
                     field("stage", &Round::stage).consensus(),
                     field("stage_ticks", &Round::stage_ticks).consensus(),
                     field("ticks_left", &Round::ticks_left).consensus(),
                     field("winner", &Round::winner).consensus(),
                     field("decisive", &Round::decisive).consensus(),
                     field("wins", &Round::wins).consensus());
  game.entity<Fighter>(
      "fighter", players, {.prediction = all}, gliding("x", &Fighter::x), gliding("y", &Fighter::y),
      field("velocity_x", &Fighter::velocity_x), field("velocity_y", &Fighter::velocity_y),
      field("facing", &Fighter::facing), field("action", &Fighter::action),
      field("action_ticks", &Fighter::action_ticks), field("stun_ticks", &Fighter::stun_ticks),
      field("freeze_ticks", &Fighter::freeze_ticks), field("struck", &Fighter::struck),
      field("tap", &Fighter::tap), field("tap_ticks", &Fighter::tap_ticks),
      field("health", &Fighter::health).consensus(), field("combo_hits", &Fighter::combo_hits),
      field("power", &Fighter::power), field("absent", &Fighter::absent),
      field("resets", &Fighter::resets).teleports());
  game.entity<Fireball>("fireball", players, {.prediction = all, .predicted_spawns = true},
                        gliding("x", &Fireball::x), field("direction", &Fireball::direction),
                        field("great", &Fireball::great), field("age_ticks", &Fireball::age_ticks));
}

// Where a thing happened is incidental: a rollback that only moves it does not start it again.
void declare_effects(retcon::Game<Input>& game) {
  game.effect<Spark>("spark", {.slack_ticks = slack_ticks, .fade_ms = 80},
                     field("kind", &Spark::kind),
                     field("direction", &Spark::direction).incidental(),
                     field("x", &Spark::x).incidental(), field("y", &Spark::y).incidental());
  game.effect<Dust>("dust", {.slack_ticks = slack_ticks, .decoration = true},
                    field("x", &Dust::x).incidental());
  game.effect<Shockwave>("shockwave", {.slack_ticks = slack_ticks},
                         field("x", &Shockwave::x).incidental());
  game.effect<Damage>("damage", {.policy = Policy::confirmed}, field("amount", &Damage::amount),
                      field("direction", &Damage::direction), field("x", &Damage::x),
                      field("y", &Damage::y));
  game.effect<ShortSound>("short sound", {.policy = Policy::run_out, .slack_ticks = slack_ticks},
                          field("cue", &ShortSound::cue), field("x", &ShortSound::x).incidental());
  game.effect<LongSound>("long sound", {.slack_ticks = slack_ticks}, field("cue", &LongSound::cue),
                         field("x", &LongSound::x).incidental());
  game.effect<Gong>("gong", {.policy = Policy::confirmed}, field("stage", &Gong::stage));
}

}  // namespace

Settings settings_of(std::uint64_t game_settings) {
  return {static_cast<std::uint8_t>(game_settings / 2), game_settings % 2 == 1};
}

retcon::Game<Input> make_game(const Settings& settings) {
  retcon::Game<Input> game("duel", rules_version);
  game.settings(settings.rounds_to_win * 2 + (settings.absence_forfeits ? 1 : 0));
  game.input(field("move", &Input::move), field("jump", &Input::jump),
             field("crouch", &Input::crouch), field("block", &Input::block),
             field("punch", &Input::punch).momentary(), field("kick", &Input::kick).momentary(),
             field("fireball", &Input::fireball).momentary());
  declare_entities(game);
  declare_effects(game);
  game.request<Burst>("burst", {.cooldown_ms = burst_cooldown_ms});
  game.setup([](retcon::World& world, int /*players*/) { set_up_match(world); });
  game.step([settings](retcon::World& world, retcon::Step<Input>& step) {
    step_match(world, step, settings);
    answer_bursts(world);
  });
  return game;
}

}  // namespace duel
