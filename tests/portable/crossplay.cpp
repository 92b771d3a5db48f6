// Plays duel or arena with bots, for builds on different platforms to be compared.
//
//   crossplay record GAME FILE   records a simulated match
//   crossplay verify GAME FILE   plays that back, with forced rollbacks
//   crossplay peer GAME 0|1      plays the peer whose standard output is its standard input
//
// Each prints the last state's hash, a peer to standard error.
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <limits>
#include <map>
#include <string>
#include <vector>

#include "arena/bot.hpp"
#include "duel/bot.hpp"
#include "duel/duel.hpp"
#include "retcon/testkit/simulator.hpp"

namespace {

using retcon::MachineId;
using retcon::Match;

constexpr std::int64_t frame_us = 16'667;
constexpr retcon::Tick match_ticks = 1800;
constexpr int bot_seed = 6;

[[noreturn]] void give_up(const std::string& cause) {
  std::fprintf(stderr, "crossplay: %s\n", cause.c_str());
  std::exit(1);
}

template <class T>
T must(retcon::Result<T> result) {
  if (!result) give_up(result.error().message);
  if constexpr (!std::is_void_v<T>) return std::move(*result);
}

// In fixed point, and recorded by a peer.
struct Duel {
  static auto game() { return duel::make_game(); }
  static retcon::Options sample() { return {.input_delay_ticks = 2}; }

  explicit Duel(int player) : bot(bot_seed, player, duel::Bot::top_skill) {}
  void play(Match& match) {
    must(match.set_input(bot.play(match.view(), match.stats().tick)));
    must(bot.ask(match));
  }

  duel::Bot bot;
};

// In floating point, and recorded by a server, which rewinds for shots.
struct Arena {
  static auto game() { return arena::game(); }
  static retcon::Options sample() {
    return {.mode = retcon::Mode::server,
            .players = 4,
            .snapshot_every_ticks = arena::ticks_between_snapshots,
            .record_changes = false};  // which would be most of the file
  }

  explicit Arena(int seat) : bot(bot_seed, seat, arena::Bot::top_skill), player(seat) {}
  void play(Match& match) {
    must(match.set_input(bot.play(match.view(), match.stats().tick)));
    must(arena::let_bot_pulse(match, player));
  }

  arena::Bot bot;
  int player;
};

void refuse_desyncs(Match& match) {
  for (const retcon::Event& event : match.events()) {
    if (event.kind == retcon::EventKind::desync) give_up(std::string(event.message));
  }
}

void print_hash(std::FILE* stream, const Match& match) {
  const retcon::Stats stats = match.stats();
  if (match.phase() != retcon::Phase::finished || stats.confirmed_tick != match_ticks - 1) {
    give_up("the match stopped after tick " + std::to_string(stats.confirmed_tick));
  }
  std::fprintf(stream, "%016" PRIx64 "\n", stats.confirmed_hash);
}

template <class Player>
void record(const std::string& path) {
  retcon::testkit::Scenario scenario{.options = Player::sample(),
                                     .link = {.rtt_ms = 100, .jitter_ms = 10, .loss = 0.02}};
  scenario.options.ticks = match_ticks;
  scenario.options.record_bytes = 1 << 20;
  const MachineId recorder = scenario.options.mode == retcon::Mode::server ? retcon::server : 0;
  auto simulator = must(retcon::testkit::Simulator::create(scenario, Player::game()));

  std::map<MachineId, Player> players;
  simulator.before_update([&](MachineId machine, Match& match) {
    if (machine == retcon::server || match.phase() != retcon::Phase::running) return;
    players.try_emplace(machine, machine).first->second.play(match);
  });
  std::ofstream file(path, std::ios::binary);
  simulator.after_update([&](MachineId machine, Match& match) {
    if (machine != recorder) return;
    for (auto bytes = match.next_recorded(); !bytes.empty(); bytes = match.next_recorded()) {
      file.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
    }
  });
  if (const auto report = simulator.run(); !report.ok) give_up(report.problem);
  if (!file.flush()) give_up("cannot write " + path);
  print_hash(stdout, *simulator.match(recorder));
}

template <class Player>
void verify(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) give_up("cannot read " + path);
  std::vector<std::byte> bytes;
  for (char byte = 0; file.get(byte);) bytes.push_back(static_cast<std::byte>(byte));

  const auto recording = must(retcon::Recording::open(std::move(bytes)));
  Match match = must(Match::play(Player::game(), recording, {.max_rollback_ticks = 2}));
  must(match.set_speed(std::numeric_limits<double>::infinity()));
  for (int frame = 0; match.phase() != retcon::Phase::finished && frame < match_ticks; ++frame) {
    must(match.update(frame * frame_us));
    refuse_desyncs(match);
  }
  print_hash(stdout, match);
}

// A frame's datagrams are a line of numbers: the size and the bytes of each, then a 0.
void write_frame(Match& match) {
  while (const retcon::Datagram* datagram = match.next_datagram()) {
    std::cout << datagram->size << ' ';
    for (const int byte : std::span(datagram->data, datagram->size)) std::cout << byte << ' ';
  }
  std::cout << "0\n" << std::flush;
}

std::vector<std::vector<std::uint8_t>> read_frame() {
  std::vector<std::vector<std::uint8_t>> datagrams;
  for (int size = 0; std::cin >> size && size > 0;) {
    auto& datagram = datagrams.emplace_back();
    for (int byte = 0; size-- > 0 && std::cin >> byte;) {
      datagram.push_back(static_cast<std::uint8_t>(byte));
    }
  }
  if (!std::cin) give_up("the other peer has gone");
  return datagrams;
}

// Both peers run the same number of frames in step, in simulated time.
template <class Player>
void play_peer(MachineId machine) {
  Match match = must(Match::create(Player::game(), {.machine = machine, .ticks = match_ticks}));
  Player player(machine);
  retcon::Random link(bot_seed, machine);
  std::multimap<std::int64_t, std::vector<std::uint8_t>> due_at_frame;
  for (std::int64_t frame = 0; frame < match_ticks + 600; ++frame) {
    for (auto [due, end] = due_at_frame.equal_range(frame); due != end; ++due) {
      match.receive(1 - machine, due->second, frame * frame_us);
    }
    if (match.phase() == retcon::Phase::running) player.play(match);
    must(match.update(frame * frame_us));
    refuse_desyncs(match);
    write_frame(match);
    for (auto& datagram : read_frame()) {
      if (!link.chance(0.1)) due_at_frame.emplace(frame + link.between(2, 4), std::move(datagram));
    }
  }
  if (match.stats().rollbacks == 0) give_up("nothing was rolled back");
  print_hash(stderr, match);
}

template <class Player>
bool carry_out(const std::string& command, const std::string& argument) {
  if (command == "record") {
    record<Player>(argument);
  } else if (command == "verify") {
    verify<Player>(argument);
  } else if (command == "peer" && (argument == "0" || argument == "1")) {
    play_peer<Player>(argument == "0" ? 0 : 1);
  } else {
    return false;
  }
  return true;
}

}  // namespace

int main(int count, char** arguments) {
  const std::string game = count == 4 ? arguments[2] : "";
  if (game == "duel" && carry_out<Duel>(arguments[1], arguments[3])) return 0;
  if (game == "arena" && carry_out<Arena>(arguments[1], arguments[3])) return 0;
  give_up("give record|verify duel|arena FILE, or peer duel|arena 0|1");
}
