#include "duel/duel.hpp"

#include "duel/rounds.hpp"
#include "duel/state.hpp"

namespace duel {
namespace {

constexpr std::uint32_t rules_version = 2;
constexpr std::uint32_t max_sparks = 8;  // an impact past this leaves no mark
// More than a rollback can change a walk or a jump by.
constexpr Fixed longest_glide = fixed(240);

// Drawn between ticks, and eased across a rollback.
template <class T>
retcon::Field<T> gliding(const char* name, Fixed T::*member) {
  return retcon::field(name, member).smooth().snap_threshold(longest_glide);
}

}  // namespace

retcon::Game<Input> make_game(const Settings& settings) {
  using retcon::field;
  retcon::Game<Input> game("duel", rules_version);
  game.settings(settings.rounds_to_win * 2 + (settings.absence_forfeits ? 1 : 0));
  game.input(field("move", &Input::move), field("jump", &Input::jump),
             field("crouch", &Input::crouch), field("block", &Input::block),
             field("punch", &Input::punch).momentary(), field("kick", &Input::kick).momentary(),
             field("fireball", &Input::fireball).momentary());
  game.entity<Round>("round", 1, field("number", &Round::number), field("stage", &Round::stage),
                     field("stage_ticks", &Round::stage_ticks),
                     field("ticks_left", &Round::ticks_left), field("winner", &Round::winner),
                     field("decisive", &Round::decisive), field("wins", &Round::wins));
  game.entity<Fighter>(
      "fighter", players, gliding("x", &Fighter::x), gliding("y", &Fighter::y),
      field("velocity_x", &Fighter::velocity_x), field("velocity_y", &Fighter::velocity_y),
      field("facing", &Fighter::facing), field("action", &Fighter::action),
      field("action_ticks", &Fighter::action_ticks), field("stun_ticks", &Fighter::stun_ticks),
      field("freeze_ticks", &Fighter::freeze_ticks), field("struck", &Fighter::struck),
      field("tap", &Fighter::tap), field("tap_ticks", &Fighter::tap_ticks),
      field("health", &Fighter::health),
      field("health_before_combo", &Fighter::health_before_combo),
      field("combo_hits", &Fighter::combo_hits), field("power", &Fighter::power),
      field("absent", &Fighter::absent), field("resets", &Fighter::resets).teleports());
  game.entity<Fireball>("fireball", players, gliding("x", &Fireball::x),
                        field("direction", &Fireball::direction), field("great", &Fireball::great),
                        field("age_ticks", &Fireball::age_ticks));
  game.entity<Spark>("spark", max_sparks, field("x", &Spark::x), field("y", &Spark::y),
                     field("kind", &Spark::kind), field("direction", &Spark::direction),
                     field("age_ticks", &Spark::age_ticks));
  game.setup([](retcon::World& world, int /*players*/) { set_up_match(world); });
  game.step([settings](retcon::World& world, retcon::Step<Input>& step) {
    step_match(world, step, settings);
  });
  return game;
}

}  // namespace duel
