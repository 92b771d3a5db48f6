#include "games.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include "arena/arena.hpp"
#include "duel/duel.hpp"
#include "mixer/mixer.hpp"
#include "retcon/testkit/bot.hpp"
#include "tracks/tracks.hpp"

namespace retcon::tool {
namespace {

// One column of a script's rows and of a trace's inputs.
template <class Input, class Member>
struct Column {
  std::string_view name;
  Member Input::*member;

  [[nodiscard]] constexpr InputField field() const {
    return {name, std::numeric_limits<Member>::min(), std::numeric_limits<Member>::max()};
  }
  void set(Input& input, std::int64_t value) const { input.*member = static_cast<Member>(value); }
};

template <class Input, class Member>
constexpr Column<Input, Member> column(std::string_view name, Member Input::*member) {
  return {name, member};
}

mixer::Faults faults_of(const Scenario& scenario, MachineId machine) {
  const auto bug = scenario.bug_at_tick.find(machine);
  return {.bug_at_tick = bug != scenario.bug_at_tick.end() ? bug->second : mixer::never,
          .leak_at_tick = scenario.leak_at_tick.value_or(mixer::never)};
}

// A client's view has its mixer as predicted, so the state that is final is taken as it arrives.
auto follow_own_mixer(Witness& witness, int player) {
  return [&witness, player](const View& brought, Tick tick) {
    const auto own = brought.controlled_by<mixer::Mixer>(player);
    if (!own || witness.mixer_tick > tick) return;
    witness.mixer_tick = tick;
    witness.state = own->state;
  };
}

// A snapshot of many mixers takes several packets.
auto follow_all_mixers(Witness& witness) {
  return [&witness](const View& brought, Tick tick) {
    if (witness.mixer_tick > tick) return;
    if (std::exchange(witness.mixer_tick, tick) != tick) witness.state = 0;
    witness.state ^= mixer::xor_of(brought);
  };
}

// Each of the following tells the templates below what they need to know about one game.

struct Mixer {
  using Input = mixer::Buttons;
  static constexpr std::tuple columns{column("buttons", &Input::buttons)};

  static Game<Input> declare(const Scenario& scenario, MachineId machine) {
    return mixer::game(faults_of(scenario, machine), scenario.conditions.options.mode);
  }
  static Input bot(std::uint64_t seed, int player, Tick tick) {
    return {static_cast<std::uint16_t>(testkit::Bot(seed, player).at(tick).next())};
  }
  static std::uint64_t confirmed_state(const Witness& witness, const View& view,
                                       std::uint64_t /*hash*/) {
    return witness.has_many_mixers ? mixer::xor_of(view) : mixer::state_of(view);
  }

  template <class Declared>
  static Declared followed(Declared game, const Scenario& /*scenario*/, const Options& options,
                           Witness& witness) {
    if (options.mode != Mode::server) return game;
    witness.has_many_mixers = true;
    if (options.machine >= options.players) return game.received(follow_all_mixers(witness));
    return game.received(follow_own_mixer(witness, options.machine));
  }
};

struct AnalogMixer : Mixer {
  using Input = mixer::Analog;
  static constexpr std::tuple columns{column("x", &Input::x), column("y", &Input::y),
                                      column("buttons", &Input::buttons)};

  static Game<Input> declare(const Scenario& scenario, MachineId machine) {
    return mixer::analog_game(faults_of(scenario, machine), scenario.conditions.options.mode);
  }
  static Input bot(std::uint64_t seed, int player, Tick tick) {
    const std::uint64_t bits = testkit::Bot(seed, player).at(tick).next();
    return {static_cast<std::int16_t>(bits), static_cast<std::int16_t>(bits >> 16),
            static_cast<std::uint32_t>(bits >> 32)};
  }
};

struct StateIsHash {
  static std::uint64_t confirmed_state(const Witness& /*witness*/, const View& /*view*/,
                                       std::uint64_t hash) {
    return hash;
  }
  template <class Declared>
  static Declared followed(Declared game, const Scenario& /*scenario*/, const Options& /*options*/,
                           Witness& /*witness*/) {
    return game;
  }
};

struct Tracks : StateIsHash {
  using Input = tracks::Input;
  static constexpr std::tuple<> columns{};

  static Game<Input> declare(const Scenario& scenario, MachineId /*machine*/) {
    return tracks::game(scenario.tracks->settings, scenario.tracks->recording);
  }
  static Game<Input> followed(const Game<Input>& /*game*/, const Scenario& scenario,
                              const Options& options, Witness& witness) {
    if (!witness.tracks) {
      witness.tracks = std::make_unique<TracksMachine>(scenario, options.machine, witness.trace);
    }
    return witness.tracks->declare();
  }
  static Input bot(std::uint64_t /*seed*/, int /*player*/, Tick /*tick*/) { return {}; }
};

struct Duel : StateIsHash {
  using Input = duel::Input;
  static constexpr std::tuple columns{
      column("move", &Input::move),        column("jump", &Input::jump),
      column("crouch", &Input::crouch),    column("block", &Input::block),
      column("punch", &Input::punch),      column("kick", &Input::kick),
      column("fireball", &Input::fireball)};

  static Game<Input> declare(const Scenario& scenario, MachineId /*machine*/) {
    return duel::make_game(duel::settings_of(scenario.game_settings));
  }
  static Input bot(std::uint64_t seed, int player, Tick tick) {
    return duel::blind_bot(seed, player, tick);
  }
};

struct Arena : StateIsHash {
  using Input = arena::Input;
  static constexpr std::tuple columns{
      column("throttle", &Input::throttle), column("turn", &Input::turn),
      column("aim", &Input::aim),           column("fire", &Input::fire),
      column("beam", &Input::beam),         column("grenade", &Input::grenade),
      column("shield", &Input::shield)};

  static Game<Input> declare(const Scenario& /*scenario*/, MachineId /*machine*/) {
    return arena::game();
  }
  static Input bot(std::uint64_t seed, int player, Tick tick) {
    return arena::blind_bot(seed, player, tick);
  }
};

template <class Kind>
constexpr std::array fields_of = std::apply(
    [](auto... each) { return std::array<InputField, sizeof...(each)>{each.field()...}; },
    Kind::columns);

// Gives what a script's player holds, at ticks that never go back.
template <class Kind>
class ScriptPlayer {
 public:
  explicit ScriptPlayer(const Script& script) : script_(&script) {}

  typename Kind::Input operator()(int /*player*/, Tick tick) {
    for (; row_ < script_->ticks.size() && script_->ticks[row_] <= tick; ++row_) {
      [[maybe_unused]] std::size_t at = row_ * fields_of<Kind>.size();
      std::apply([&](auto... each) { (each.set(held_, script_->values[at++]), ...); },
                 Kind::columns);
    }
    return held_;
  }

 private:
  const Script* script_;
  std::size_t row_ = 0;
  typename Kind::Input held_{};
};

template <class Kind>
void write_tick(Trace& trace, const Step<typename Kind::Input>& step, std::uint64_t state) {
  trace.begin_tick(step.tick());
  for (int player = 0; player < step.players(); ++player) {
    if (!step.present(player)) {
      trace.add_absence();
      continue;
    }
    const auto input = step.input(player);
    trace.add_input(std::apply(
        [&](auto... each) {
          return std::array<std::int64_t, sizeof...(each)>{input.*each.member...};
        },
        Kind::columns));
  }
  trace.end_tick(state);
}

template <class Kind>
Result<Match> create(const Scenario& scenario, const Options& options, Witness& witness) {
  using Input = typename Kind::Input;
  // A machine that rejoins starts afresh, but its trace and its list of shots go on.
  witness = {.trace = std::move(witness.trace), .tracks = std::move(witness.tracks)};
  Game<Input> game =
      Kind::followed(Kind::declare(scenario, options.machine), scenario, options, witness);
  // A scenario puts each player on the machine of the same number.
  if (const auto script = scenario.scripts.find(options.machine);
      script != scenario.scripts.end()) {
    game.sample(ScriptPlayer<Kind>(script->second));
  } else {
    game.sample([seed = scenario.conditions.seed](int player, Tick tick) {
      return Kind::bot(seed, player, tick);
    });
  }
  // A client that has taken over as the server traces its ticks, and goes on reporting as a client.
  const bool is_client = options.mode == Mode::server && options.machine != server;
  game.confirmed(
      [&witness, is_client](const View& view, const Step<Input>& step, std::uint64_t hash) {
        const std::uint64_t state = Kind::confirmed_state(witness, view, hash);
        if (!is_client) witness.state = state;
        if (witness.trace) write_tick<Kind>(*witness.trace, step, state);
      });
  return Match::create(game, options);
}

template <class Kind>
testkit::Subject subject_of(const Scenario& scenario) {
  return [&scenario] {
    std::map<int, ScriptPlayer<Kind>> scripted;
    for (const auto& [player, script] : scenario.scripts) scripted.emplace(player, script);
    return Kind::declare(scenario, no_machine)
        .sample([scripted, seed = scenario.conditions.seed](int player, Tick tick) mutable {
          const auto script = scripted.find(player);
          return script != scripted.end() ? script->second(player, tick)
                                          : Kind::bot(seed, player, tick);
        });
  };
}

template <class Kind>
rooms::Blueprint blueprint_of(const Scenario& scenario) {
  return {[&scenario] { return Kind::declare(scenario, server); }, scenario.conditions.options};
}

template <class Kind>
constexpr GameKind kind_of(GameKind kind) {
  kind.fields = fields_of<Kind>;
  kind.create = create<Kind>;
  kind.subject = subject_of<Kind>;
  kind.blueprint = blueprint_of<Kind>;
  return kind;
}

constexpr std::array game_kinds{
    kind_of<Mixer>({.name = "mixer", .is_mixer = true}),
    kind_of<AnalogMixer>({.name = "mixer-analog", .is_mixer = true}),
    kind_of<Duel>({.name = "duel", .max_peers = duel::players, .max_clients = duel::players}),
    kind_of<Arena>({.name = "arena", .max_clients = arena::max_players}),
    kind_of<Tracks>({.name = "tracks", .max_peers = 0})};

}  // namespace

std::span<const GameKind> games() { return game_kinds; }

const GameKind* find_game(std::string_view name) {
  const auto found = std::ranges::find(game_kinds, name, &GameKind::name);
  return found != game_kinds.end() ? &*found : nullptr;
}

std::uint64_t played_state(const GameKind& game, const Match& match) {
  return game.is_mixer ? mixer::xor_of(match.state()) : match.stats().confirmed_hash;
}

void after_update(const GameKind& game, Match& match, Witness& witness, double now_ms) {
  while (const auto effect = match.next_effect()) {
    witness.effects.add(effect->action);
    if (!witness.trace) continue;
    witness.trace->write_effect(*effect, game.is_mixer ? mixer::payload_of(*effect) : effect->id);
  }
  while (match.next_answer()) continue;
  if (witness.tracks) witness.tracks->after_update(match, now_ms);
}

void conclude(const Scenario& scenario, const Match& match, testkit::MachineReport& machine,
              Witness& witness) {
  if (scenario.conditions.options.mode != Mode::server) return;
  witness.fields = match.field_stats();
  const bool finished = machine.ending == testkit::Ending::finished;
  if (!scenario.game->is_mixer) {
    witness.state = machine.stats.confirmed_hash;
  } else if (machine.role == testkit::Role::spectator && finished) {
    // Parts of the closing snapshot may come twice, which would cancel out.
    witness.state = mixer::xor_of(match.state());
  } else if (witness.mixer_tick && !finished) {
    // It may have had only a part of its newest snapshot, without its mixer.
    machine.stats.confirmed_tick = *witness.mixer_tick - 1;
  }
}

std::uint64_t state_due(const Scenario& scenario, const Match& host, MachineId client) {
  if (!scenario.game->is_mixer) return host.stats().confirmed_hash;
  if (client >= scenario.conditions.options.players) return mixer::xor_of(host.state());
  const auto own = host.state().controlled_by<mixer::Mixer>(client);
  return own ? own->state : 0;
}

}  // namespace retcon::tool
