// Gives the emulator rollback. This is the only file that drives Retcon.
#include <fmt/format.h>

#include <cstdio>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>

#include "play.hpp"
#include "retcon/retcon.hpp"
#include "retcon/udp.hpp"

namespace frontend {
namespace {

struct Input {
  Buttons buttons;
};

template <class T>
T value_or_throw(retcon::Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// The handshake compares this, so a different core, ROM or pad wiring is refused.
std::string game_name(const Emulator& emulator, const Settings& settings) {
  return fmt::format("{:.32}, ROM {:016x}{}", emulator.core_name(), emulator.rom_hash(),
                     settings.share_pad ? ", 1 pad" : "");
}

retcon::Game<Input> declare_game(Console& console, const Settings& settings) {
  Emulator& emulator = console.emulator();
  if (emulator.save_size() == 0) throw std::runtime_error("the core cannot save its state");
  // Fails here, if it must: the hash callback may not throw.
  static_cast<void>(emulator.ram_hash());

  retcon::Game<Input> game(game_name(emulator, settings));
  game.input(retcon::field("buttons", &Input::buttons));
  // Some cores' saves grow once the game is running.
  game.opaque(2 * emulator.save_size());
  // Saves may hold pointers and padding, which differ between processes that play alike.
  game.hash([&emulator] { return emulator.ram_hash(); });
  game.sample(
      [&console](int player, retcon::Tick tick) { return Input{console.sample(player, tick)}; });
  return game;
}

retcon::Udp open_socket(const Settings& settings) {
  retcon::Udp udp = value_or_throw(retcon::Udp::open(settings.listen));
  for (const auto& [machine, address] : settings.peers) {
    if (machine == settings.machine || machine >= settings.players) {
      throw std::runtime_error(fmt::format("--peer: {} is not another player's machine", machine));
    }
    value_or_throw(udp.add_peer(machine, address));
  }
  value_or_throw(udp.impair(settings.link, settings.seed * max_players + settings.machine));
  return udp;
}

void step(Console& console, const retcon::Task& task, const Settings& settings) {
  const auto inputs = task.step<Input>();
  Pads pads{};
  for (int player = 0; player < inputs.players(); ++player) {
    pads[player] = inputs.input(player).buttons;
  }
  // No later tick will paint over a wrong guess at the last one.
  const bool last = task.tick() == settings.ticks - 1;
  console.run_tick(pads, {.picture = !task.replay() || last, .sound = !task.replay()});
}

void carry_out_tasks(retcon::Match& match, Console& console, const Settings& settings) {
  while (const auto task = match.next_task()) {
    switch (task->kind()) {
      case retcon::Task::Kind::save:
        task->save().size = console.emulator().save(task->save().data, task->save().capacity);
        break;
      case retcon::Task::Kind::load:
        console.emulator().load(task->save().data, task->save().size);
        break;
      case retcon::Task::Kind::step:
        step(console, *task, settings);
        break;
    }
  }
}

}  // namespace

Ending play_online(Console& console, const Settings& settings) {
  retcon::Match match = value_or_throw(retcon::Match::create(
      declare_game(console, settings),
      {.machine = settings.machine,
       .players = settings.players,
       .tick_rate = console.tick_rate(),
       .ticks = settings.ticks,
       .input_delay_ticks = settings.delay_ticks,
       .connect_timeout_ms = settings.headless ? retcon::Options{}.connect_timeout_ms : 0}));
  retcon::Udp udp = open_socket(settings);
  fmt::print("port: {}\n", udp.port());
  std::fflush(stdout);
  fmt::print(stderr, "waiting for the other players\n");

  bool desynced = false;
  while (match.active()) {
    if (!console.poll()) match.leave();
    udp.receive(match);
    value_or_throw(match.update(retcon::Udp::now_us()));
    carry_out_tasks(match, console, settings);
    udp.send(match);
    console.show();
    for (const retcon::Event& event : match.events()) {
      // The end that follows a refusal gives its cause.
      if (event.kind == retcon::EventKind::refused) {
        fmt::print(stderr, "this machine plays {}\n", game_name(console.emulator(), settings));
      } else {
        fmt::print(stderr, "{}\n", event.message);
      }
      desynced |= event.kind == retcon::EventKind::desync;
    }
    udp.wait(match);
  }
  udp.flush();

  const retcon::Stats stats = match.stats();
  fmt::print("rollbacks: {}\nreplayed ticks: {}\n", stats.rollbacks, stats.replayed_ticks);
  const retcon::Phase phase = match.phase();
  return {.played = stats.tick > 0,
          .ok = !desynced && (phase == retcon::Phase::finished || phase == retcon::Phase::left)};
}

}  // namespace frontend
