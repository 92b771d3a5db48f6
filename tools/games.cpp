#include "games.hpp"

#include <array>
#include <limits>
#include <tuple>
#include <utility>
#include <vector>

#include "duel/duel.hpp"
#include "mixer/mixer.hpp"
#include "retcon/testkit/bot.hpp"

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

// Each of these three tells the templates below what they need to know about one game.

struct Mixer {
  using Input = mixer::Buttons;
  static constexpr std::tuple columns{column("buttons", &Input::buttons)};

  static Game<Input> declare(const mixer::Faults& faults) { return mixer::game(faults); }
  static Input bot(std::uint64_t seed, int player, Tick tick) {
    return {static_cast<std::uint16_t>(testkit::Bot(seed, player).at(tick).next())};
  }
  static std::uint64_t state(const View& view, std::uint64_t /*hash*/) {
    return mixer::state_of(view);
  }
};

struct AnalogMixer : Mixer {
  using Input = mixer::Analog;
  static constexpr std::tuple columns{column("x", &Input::x), column("y", &Input::y),
                                      column("buttons", &Input::buttons)};

  static Game<Input> declare(const mixer::Faults& faults) { return mixer::analog_game(faults); }
  static Input bot(std::uint64_t seed, int player, Tick tick) {
    const std::uint64_t bits = testkit::Bot(seed, player).at(tick).next();
    return {static_cast<std::int16_t>(bits), static_cast<std::int16_t>(bits >> 16),
            static_cast<std::uint32_t>(bits >> 32)};
  }
};

struct Duel {
  using Input = duel::Input;
  static constexpr std::tuple columns{
      column("move", &Input::move),        column("jump", &Input::jump),
      column("crouch", &Input::crouch),    column("block", &Input::block),
      column("punch", &Input::punch),      column("kick", &Input::kick),
      column("fireball", &Input::fireball)};

  static Game<Input> declare(const mixer::Faults& /*faults*/) { return duel::make_game(); }
  static Input bot(std::uint64_t seed, int player, Tick tick) {
    return duel::blind_bot(seed, player, tick);
  }
  static std::uint64_t state(const View& /*view*/, std::uint64_t hash) { return hash; }
};

template <class Kind>
constexpr std::array fields_of =
    std::apply([](auto... each) { return std::array{each.field()...}; }, Kind::columns);

// Gives what a script's player holds, at ticks that never go back.
template <class Kind>
class ScriptPlayer {
 public:
  explicit ScriptPlayer(Script script) : script_(std::move(script)) {}

  typename Kind::Input operator()(int /*player*/, Tick tick) {
    for (; row_ < script_.ticks.size() && script_.ticks[row_] <= tick; ++row_) {
      std::size_t at = row_ * fields_of<Kind>.size();
      std::apply([&](auto... each) { (each.set(held_, script_.values[at++]), ...); },
                 Kind::columns);
    }
    return held_;
  }

 private:
  Script script_;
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
    trace.add_input(
        std::apply([&](auto... each) { return std::array{std::int64_t{input.*each.member}...}; },
                   Kind::columns));
  }
  trace.end_tick(state);
}

template <class Kind>
Result<Match> create(const Scenario& scenario, const Options& options, Witness& witness) {
  using Input = typename Kind::Input;
  Game<Input> game = Kind::declare(faults_of(scenario, options.machine));
  // A scenario puts each player on the machine of the same number.
  if (const auto script = scenario.scripts.find(options.machine);
      script != scenario.scripts.end()) {
    game.sample(ScriptPlayer<Kind>(script->second));
  } else {
    game.sample([seed = scenario.conditions.seed](int player, Tick tick) {
      return Kind::bot(seed, player, tick);
    });
  }
  game.confirmed([&witness](const View& view, const Step<Input>& step, std::uint64_t hash) {
    witness.state = Kind::state(view, hash);
    if (witness.trace) write_tick<Kind>(*witness.trace, step, witness.state);
  });
  return Match::create(game, options);
}

constexpr std::array kinds{
    GameKind{"mixer", fields_of<Mixer>, RETCON_MAX_PLAYER_MACHINES, true, create<Mixer>},
    GameKind{"mixer-analog", fields_of<AnalogMixer>, RETCON_MAX_PLAYER_MACHINES, true,
             create<AnalogMixer>},
    GameKind{"duel", fields_of<Duel>, duel::players, false, create<Duel>}};

}  // namespace

std::span<const GameKind> games() { return kinds; }

}  // namespace retcon::tool
