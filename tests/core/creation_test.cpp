// What is refused at creation, and what a match takes from its host.
#include <array>
#include <cstdlib>
#include <set>

#include "trial.hpp"

namespace retcon::test {
namespace {

std::string refusal(const Game<Pad>& game, const Options& options, retcon_status status) {
  const Result<Match> match = Match::create(game, options);
  if (match) return "accepted";
  EXPECT_EQ(match.error().status, status);
  return match.error().message;
}

TEST(Creation, ABadOptionIsRefusedWithItsNameAndLimit) {
  const std::vector<std::pair<Options, std::string>> cases{
      {{.machine = 2}, "machine is 2, but must be from 0 to 1"},
      {{.machine = server}, "only relay mode and server mode have one"},
      {{.machine = no_machine}, "machine is -2"},
      {{.mode = Mode{7}}, "mode is 7"},
      {{.players = 0}, "players is 0, but must be from 1 to 16"},
      {{.players = 17}, "players is 17"},
      {{.players = 9}, "player 8 is on machine 8, but players sit at machines 0 to 7"},
      {{.player_machines = {0}}, "one machine for each player"},
      {{.player_machines = {0, 2}}, "leaves machine 1 without a player"},
      {{.player_machines = {0, -1}}, "player 1 is on machine -1"},
      {{.tick_rate = 0}, "tick_rate is 0"},
      {{.tick_rate = 1001}, "from 1 to 1000"},
      {{.start_tick = -1}, "start_tick is -1"},
      {{.start_tick = RETCON_MAX_TICK + 1}, "start_tick"},
      {{.ticks = -1}, "ticks is -1"},
      {{.spectators = 33}, "spectators is 33"},
      {{.spectator_backlog_ticks = -1}, "spectator_backlog_ticks"},
      {{.input_delay_ticks = -2}, "input_delay_ticks is -2"},
      {{.input_delay_ticks = 256}, "from 0 to 255"},
      {{.max_prediction_ticks = 257}, "max_prediction_ticks is 257"},
      {{.max_steps_per_update = -1}, "max_steps_per_update"},
      {{.timeout_ms = 0}, "timeout_ms is 0"},
      {{.connect_timeout_ms = -1}, "connect_timeout_ms"},
      {{.allocator = {nullptr, nullptr, [](void*, void*, std::size_t) {}}}, "both allocate and"}};
  for (const auto& [options, message] : cases) {
    EXPECT_THAT(refusal(stirring_game(), options, RETCON_INVALID_OPTIONS), HasSubstr(message));
  }
}

TEST(Creation, ABadDeclarationIsRefusedAndNamed) {
  std::array<char, 64> memory{};
  const auto buttons = field("buttons", &Pad::buttons);
  const auto nothing = [](auto&&...) {};
  const std::vector<std::pair<std::function<void(Game<Pad>&)>, std::string>> cases{
      {[](Game<Pad>& game) { game = Game<Pad>(""); }, "the game needs a name"},
      {[](Game<Pad>& game) { game = Game<Pad>(); }, "the input has no fields"},
      {[&](Game<Pad>& game) { game = Game<Pad>().input(buttons); }, "the game has no state"},
      {[&](Game<Pad>& game) { game.input(buttons); },
       "two fields of the input are named 'buttons'"},
      {[](Game<Pad>& game) { game.input(field("again", &Pad::tap)); },
       "field 'again' of the input overlaps 'tap'"},
      {[](Game<Pad>& game) { game.input(field(std::string(64, 'x'), &Pad::tap)); },
       "1 to 63 bytes"},
      {[&](Game<Pad>& game) { game.entity<Pad>("pad", 1, buttons.momentary()); },
       "field 'buttons' of entity 'pad' has a flag"},
      {[&](Game<Pad>& game) { game.entity<Pad>("pad", 0, buttons); },
       "capacity of entity 'pad' is 0"},
      {[](Game<Pad>& game) { game.entity<Pad>("pad", 1); }, "entity 'pad' has no fields"},
      {[&](Game<Pad>& game) { game.entity<Pad>("stirred", 1, buttons); },
       "two entity types are named"},
      {[](Game<Pad>& game) { game.entity<Stirred>("twin", 1, field("value", &Stirred::value)); },
       "entity 'twin' has the same struct as 'stirred'"},
      {[](Game<Pad>& game) { game.region("heap", nullptr, 8); }, "region 'heap' has no memory"},
      {[&](Game<Pad>& game) { game.region("heap", memory.data(), 64, Region::local); },
       "supply a hash"},
      {[&](Game<Pad>& game) { game.region("a", memory.data(), 9).region("b", &memory[8], 8); },
       "region 'b' overlaps 'a'"},
      {[&](Game<Pad>& game) { game.region("heap", memory.data(), SIZE_MAX / 2); },
       "limit of 268435456"},
      {[&](Game<Pad>& game) { game.opaque(RETCON_MAX_STATE_BYTES, nothing, nothing); }, "limit of"},
      {[](Game<Pad>& game) { game.opaque(8); }, "needs save and load callbacks"},
      {[&](Game<Pad>& game) { game.opaque(0, nothing, nothing); }, "needs a capacity"}};
  for (const auto& [spoil, message] : cases) {
    Game<Pad> game = stirring_game();
    spoil(game);
    EXPECT_THAT(refusal(game, {}, RETCON_INVALID_GAME), HasSubstr(message));
  }
}

TEST(Creation, AnInputPastTheLimitIsRefused) {
  struct Huge {
    std::array<std::uint8_t, 65> bytes;
  };
  Game<Huge> game;
  game.input(field("bytes", &Huge::bytes));
  EXPECT_THAT(Match::create(game, {}).error().message,
              HasSubstr("is 65, but must be from 1 to 64"));
}

TEST(Creation, TheDefaultsInCAndCppAreTheSame) {
  retcon_options c;
  retcon_options_init(&c, sizeof c);
  const retcon_options cpp = detail::describe(Options{});
  const auto members = [](const retcon_options& o) {
    return std::tuple(o.struct_size, o.machine, o.mode, o.players, o.player_machines, o.tick_rate,
                      o.start_tick, o.ticks, o.spectators, o.spectator_backlog_ticks,
                      o.input_delay_ticks, o.max_prediction_ticks, o.max_steps_per_update,
                      o.timeout_ms, o.connect_timeout_ms, o.nonce);
  };
  EXPECT_EQ(members(c), members(cpp));
}

struct CountingAllocator {
  retcon_allocator hooks() {
    return {this,
            [](void* context, std::size_t size) -> void* {
              auto& self = *static_cast<CountingAllocator*>(context);
              if (self.calls++ == self.fails_at) return nullptr;
              self.live_bytes += size;
              return std::malloc(size);
            },
            [](void* context, void* block, std::size_t size) {
              static_cast<CountingAllocator*>(context)->live_bytes -= size;
              std::free(block);
            }};
  }

  int calls = 0;
  int fails_at = -1;
  std::size_t live_bytes = 0;
};

TEST(Memory, AllIsTakenAtCreationFromTheGamesAllocator) {
  for (const Mode mode : {Mode::peers, Mode::relay}) {
    CountingAllocator allocator;
    {
      Trial trial(short_match(3, bad_link, mode));
      trial.scenario.options.spectators = 1;
      trial.scenario.options.allocator = allocator.hooks();
      trial.scenario.incidents = {{.at_ms = 3000, .kind = Kind::kill, .machine = 0}};
      trial.bug_at_tick[1] = 50;
      trial.sim();
      const int calls = allocator.calls;
      std::size_t reported_bytes = 0;
      for (const MachineReport& machine : trial.run().machines)
        reported_bytes += machine.stats.memory_bytes;
      EXPECT_EQ(allocator.calls, calls);
      EXPECT_EQ(allocator.live_bytes, reported_bytes);
    }
    EXPECT_EQ(allocator.live_bytes, 0);
  }
}

TEST(Memory, RunningOutAtAnyPointIsAnErrorAndLeaksNothing) {
  std::array<char, 64> region{};
  Game<Pad> game = stirring_game();
  game.region("region", region.data(), region.size());
  for (const auto& [mode, machine] : {std::pair(Mode::peers, 0), std::pair(Mode::peers, 2),
                                      std::pair(Mode::relay, 0), std::pair(Mode::relay, server)}) {
    for (int fails_at = 0;; ++fails_at) {
      CountingAllocator allocator{.fails_at = fails_at};
      const Options options{
          .machine = machine, .mode = mode, .spectators = 1, .allocator = allocator.hooks()};
      const std::string message = refusal(game, options, RETCON_OUT_OF_MEMORY);
      EXPECT_EQ(allocator.live_bytes, 0);
      if (allocator.calls <= fails_at) break;
      EXPECT_THAT(message, HasSubstr("out of memory"));
    }
  }
}

TEST(Events, ThatAreNeverTakenGiveWayAndAreCounted) {
  Match match = Match::create(stirring_game(), {.players = 1}).value();
  for (int ticks = 1; ticks <= 200; ++ticks) ASSERT_TRUE(match.set_input_delay(0, ticks));
  std::vector<std::int64_t> values;
  for (const Event& event : match.events()) values.push_back(event.value);
  EXPECT_EQ(values.size(), 129U);
  EXPECT_EQ(values.back(), 200);
  EXPECT_EQ(match.stats().lost_events, 71);
}

TEST(Callbacks, CannotUpdateTheirOwnMatchButCanLeaveIt) {
  Match* self = nullptr;
  Game<Pad> game = stirring_game();
  game.step([&](World&, Step<Pad>&) {
    EXPECT_EQ(self->update(5).error().status, RETCON_OUT_OF_ORDER);
    self->leave();
  });
  Match match = Match::create(game, {.players = 1}).value();
  self = &match;
  ASSERT_TRUE(match.update(0));
  ASSERT_TRUE(match.update(16667));
  EXPECT_EQ(match.phase(), Phase::left);
  EXPECT_EQ(match.stats().confirmed_tick, 0);
}

}  // namespace
}  // namespace retcon::test
