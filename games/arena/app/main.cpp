#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <optional>
#include <utility>

#include "arena/app/keymap.hpp"
#include "arena/app/seating.hpp"
#include "arena/art/hud.hpp"
#include "arena/art/inset.hpp"
#include "arena/art/scene.hpp"
#include "arena/art/soundtrack.hpp"
#include "arena/bot.hpp"
#include "arena/director.hpp"
#include "arena/kill_cam.hpp"
#include "arena/map.hpp"
#include "arena/pulse_button.hpp"
#include "arena/shot_log.hpp"
#include "arena/weapons.hpp"
#include "window/command_line.hpp"
#include "window/program.hpp"
#include "window/seats.hpp"

namespace arena {
namespace {

class Program final : public window::Program {
 public:
  Program(const window::Launch& launch, retcon::Options options, bool kill_cams)
      : options_(std::move(options)),
        player_(launch.replay.empty() ? window::local_player(options_) : retcon::no_player),
        seats_(launch, options_),
        bots_fight_(launch.skill > 0),
        shots_(player_),
        kill_cams_(kill_cams && launch.replay.empty()) {
    if (!kill_cams_) return;
    Director::prepare(options_);
    if (!is_client() || launch.role == window::Launch::Role::local)
      director_.emplace(is_client() ? retcon::server : options_.machine);
  }

  [[nodiscard]] window::About about() const override {
    return {"arena", "Match --ticks, --players and --peers; `serve` needs `join --dedicated`.",
            key_hints};
  }

  [[nodiscard]] retcon::Options options() const override { return options_; }

  [[nodiscard]] retcon::Result<retcon::Match> create_match(
      const retcon::Options& options) const override {
    return retcon::Match::create(game(), options);
  }

  [[nodiscard]] retcon::Result<retcon::Match> play(
      const retcon::Recording& recording) const override {
    return retcon::Match::play(game(), recording);
  }

  [[nodiscard]] window::Rows standings(const retcon::View& view) const override {
    window::Rows rows;
    for (int player = 0; player < max_players; ++player) {
      const auto score = view.controlled_by<Score>(player);
      const auto tank = view.controlled_by<Tank>(player);
      if (!score || !tank) continue;
      rows.emplace_back(
          fmt::format("player {}", player),
          fmt::format("{} kills, {} deaths, {} health, at {:.1f}, {:.1f}, aiming at {:.0f} degrees",
                      score->kills, score->deaths, tank->health, tank->position.x, tank->position.y,
                      tank->turret * 180 / pi));
    }
    if (const ShotTally& beams = shots_.tally(); player_ != retcon::no_player) {
      rows.emplace_back("beams", fmt::format("{} fired, {} refused", beams.fired, beams.refused));
      rows.emplace_back("seen on target",
                        fmt::format("{}: {} hit, {} shielded, {} destroyed already",
                                    beams.on_target, beams.hit, beams.shielded, beams.too_late));
      rows.emplace_back("seen to tested", fmt::format("at most {:.3f} m", beams.widest_gap_metres));
      const KillCam::Tally& reels = kill_cam_.tally();
      rows.emplace_back(
          "kill-cams",
          fmt::format("{} shown, {} skipped, {} failed, at most {} bytes", reels.started,
                      reels.skipped, reels.failed, reels.largest_bytes));
    }
    return rows;
  }

  retcon::Result<> let_bot_play(retcon::MachineId machine, retcon::Match& match) override {
    if (!seats_.has_bot(machine)) return {};
    const retcon::View view = match.view();
    const Input input = seats_.bot_input(machine, view, match.stats().tick).value();
    auto status = match.set_input(machine == options_.machine ? noted(input, view) : input);
    if (!status || !bots_fight_) return status;
    // Only a listen server's player has another number than its machine.
    return let_bot_pulse(match, machine == options_.machine ? player_ : machine);
  }

  void follow(retcon::Match& match, const window::Tuning& tuning, double seconds) override {
    compensated_ = tuning.compensation;
    shots_.take_receipts(match, seconds, [&](const retcon::Receipt& receipt) {
      if (directs_here()) director_->hear(receipt);
    });
    run_kill_cam(match, seconds);
    dashboard_ = {player_, match.stats().tick, seats_.has_bot(options_.machine), match.congested(),
                  pulse_.face(match, seconds)};
  }

  void serve(retcon::Match& server) override {
    if (director_) director_->serve(server);
  }

  void on_effect(const retcon::Effect& told, window::Mixer& mixer, double seconds) override {
    if (directs_here()) director_->hear(told);
    if (!scene_) return;
    retcon::Effect effect = told;
    // These are news, which is always a little late and is wanted whole.
    if (effect.policy == retcon::Policy::confirmed) effect.late_ms = 0;
    scene_->follow(effect, seconds);
    if (const auto* sound = soundtrack_->sound_of(effect)) {
      mixer.follow(effect, *sound, placement(effect));
    }
  }

  void on_answer(const retcon::Answer& answer, window::Mixer& mixer, double seconds) override {
    pulse_.hear(answer, seconds);
    if (answer.accepted() || !soundtrack_) return;
    mixer.play(soundtrack_->fizzle);
    fmt::print("tick {}: pulse: {}\n", answer.tick, fizzle_text(answer.reason));
    std::fflush(stdout);
  }

  retcon::Result<> press(retcon::Match& match, const window::Controls& controls) override {
    const retcon::View view = match.view();
    if (skips_kill_cam(controls) && kill_cam_.skip()) print_kill_cam(match, "skipped");
    Input input = read_input(controls);
    const bool pressing = input != Input{} || aims_grenade(controls) || asks_for_pulse(controls);
    if (asks_for_pulse(controls)) {
      if (auto status = press_pulse(match, player_); !status) return status;
    }
    input.aim = aim(view, controls);
    // A throw is the one whose arc the last frame drew.
    const int drawn_metres = std::exchange(throw_metres_, aims_grenade(controls) ? reach(view) : 0);
    if (throw_metres_ == 0) input.grenade = static_cast<std::uint8_t>(drawn_metres);

    const auto tank = view.controlled_by<Tank>(player_);
    // A held trigger would otherwise send a view with every tick.
    if (!tank || tank->beam_wait_ticks > 0) input.beam = 0;
    if (tank && (input.beam != 0 || input.grenade != 0)) input.sight = sight_of(*tank);
    return seats_.press(match, noted(input, view), pressing);
  }

  void draw(Canvas& canvas, const window::Frame& frame) override {
    if (!scene_) {
      scene_.emplace();
      soundtrack_.emplace();
    }
    const bool pulse_ready = dashboard_.pulse.state == ButtonFace::State::ready;
    scene_->draw(canvas, frame, {player_, throw_metres_, pulse_ready}, shots_);
    draw_hud(canvas, frame, dashboard_);
    if (const auto* showing = kill_cam_.showing(); showing != nullptr && inset_) {
      inset_->draw(canvas, frame, *showing, player_);
    }
  }

 private:
  [[nodiscard]] bool is_client() const {
    return options_.mode == retcon::Mode::server && options_.machine != retcon::server;
  }
  [[nodiscard]] bool directs_here() const { return director_ && !is_client(); }

  static void print_kill_cam(const retcon::Match& match, const std::string& news) {
    fmt::print("tick {}: kill-cam: {}\n", match.stats().tick, news);
    std::fflush(stdout);
  }

  void run_kill_cam(retcon::Match& match, double seconds) {
    // The match goes on without it.
    const auto complain = [&](const retcon::Error& error) { print_kill_cam(match, error.message); };
    auto reel = directs_here() ? director_->update(match) : kill_cam_.receive(match);
    if (reel && kill_cams_) {
      print_kill_cam(match, fmt::format("destroyed by player {} at tick {}", reel->kill.killer,
                                        reel->kill.tick));
      kill_cam_.start(std::move(*reel)).or_else(complain);
      if (scene_) inset_.emplace(*scene_);
    }
    kill_cam_.update(seconds).or_else(complain);
    if (KillCam::Showing* showing = kill_cam_.showing()) {
      while (const auto effect = showing->match.next_effect()) {
        if (inset_) inset_->follow(*effect, seconds);
      }
    }
  }

  // From its side of the screen, and louder if it is the player's own doing.
  [[nodiscard]] window::Placement placement(const retcon::Effect& effect) const {
    Vec2 at = scene_->place_of(effect.cause.entity).value_or(Vec2{});
    if (const auto* sparks = effect.as<Sparks>()) at = sparks->at;
    if (const auto* blast = effect.as<Blast>()) at = blast->at;
    const int player = effect.cause.player;
    return {0.8 * at.x / half_floor.x, player == player_ || player == retcon::no_player ? 1 : 0.5};
  }

  Input noted(Input input, const retcon::View& view) {
    input.uncompensated = !compensated_;
    shots_.note(input, view);
    return input;
  }

  // As far as the mouse, or a middling way without one.
  [[nodiscard]] int reach(const retcon::View& view) const {
    const auto tank = view.controlled_by<Tank>(player_);
    if (!tank || !pointer_ || !scene_) return (shortest_throw + longest_throw) / 2;
    const auto metres =
        static_cast<int>(std::lround(length(scene_->on_floor(*pointer_) - tank->position)));
    return std::clamp(metres, shortest_throw, longest_throw);
  }

  // The turret follows whichever of the mouse, the arrows and the stick was used last.
  std::uint16_t aim(const retcon::View& view, const window::Controls& controls) {
    if (const auto pixel = controls.pointed_at()) pointer_ = pixel;
    if (const auto way = read_aim(controls)) {
      pointer_.reset();
      aim_ = aim_along({static_cast<float>(way->x), static_cast<float>(way->y)});
    }
    if (const auto tank = view.controlled_by<Tank>(player_); tank && pointer_ && scene_) {
      aim_ = aim_along(scene_->on_floor(*pointer_) - tank->position);
    }
    return aim_;
  }

  retcon::Options options_;
  int player_;
  window::Seats<Bot> seats_;
  bool bots_fight_;
  ShotLog shots_;
  bool kill_cams_;
  std::optional<Director> director_;  // of this machine, or of the simulated server
  KillCam kill_cam_;
  std::optional<Inset> inset_;
  PulseButton pulse_;
  Dashboard dashboard_;
  bool compensated_ = true;
  int throw_metres_ = 0;        // of the arc on the screen, if there is one
  std::optional<Scene> scene_;  // made at the first frame, which a headless run never draws
  std::optional<Soundtrack> soundtrack_;  // likewise
  std::optional<Point> pointer_;
  std::uint16_t aim_ = 0;
};

}  // namespace
}  // namespace arena

int main(int argc, char** argv) {
  using arena::max_players;
  window::Launch launch = {.tuning = {.input_delay_ticks = 0}};
  arena::Seating seating;
  bool no_kill_cam = false;
  const window::Usage usage = {
      .program = "arena",
      .description =
          "A tank game on Retcon. With no subcommand, you and some bots are the clients of a "
          "server across a simulated bad link.",
      .default_address = "127.0.0.1:7461",
      .top_skill = arena::Bot::top_skill,
      .has_server = true,
      .numbers = {{"--players", "Seats: 8, or 2 for peers over UDP", &seating.players, 1,
                   max_players},
                  {"--seat", "The one to join in, from 0", &seating.seat, 0, max_players - 1},
                  {"--wait-for", "Start once this many seats, from 0 up, are taken",
                   &seating.awaited, 0, max_players}},
      .switches = {{"--dedicated", "The server to join is an `arena serve`", &seating.dedicated},
                   {"--peers", "Play as peers, with no server", &seating.peers},
                   {"--no-kill-cam", "Neither show nor send replays of deaths", &no_kill_cam}},
      .fault = [&] { return seating.fault(launch); }};
  if (const auto status = parse_command_line(argc, argv, usage, launch)) return *status;
  arena::Program program(launch, seating.options(launch), !no_kill_cam);
  return run(launch, program);
}
