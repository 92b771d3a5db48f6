#include "window/program.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <memory>
#include <optional>

#include "window/chronicle.hpp"
#include "window/connection.hpp"
#include "window/screen.hpp"
#include "window/speaker.hpp"

namespace window {
namespace {

volatile std::sig_atomic_t interrupted = 0;

// The loop of one match.
class Loop {
 public:
  Loop(const Launch& launch, Program& program, Connection& connection)
      : launch_(launch),
        program_(program),
        connection_(connection),
        match_(connection.match()),
        chronicle_(connection, program),
        tuning_(launch.tuning) {
    follow();
  }

  retcon::Result<> play_in(Screen& screen) {
    const std::unique_ptr<Speaker> speaker = open_speaker();
    // Without a set length, the window stays to show how the match ended.
    while (interrupted == 0 && (match_.active() || launch_.ticks == 0)) {
      const Tuning before = tuning_;
      screen.draw(connection_, chronicle_, tuning_);
      if (!screen.poll(tuning_)) break;
      auto status =
          retune(before)
              .and_then([&] { return program_.press(match_, screen.window().controls()); })
              .and_then([&] { return advance(); });
      if (!status) return status;
    }
    screen.draw(connection_, chronicle_, tuning_);
    return {};
  }

  // Leaving takes a few more updates, so that the others hear of it.
  retcon::Result<> play_out(bool leaving) {
    while (match_.active()) {
      if (leaving || interrupted != 0) match_.leave();
      if (auto status = advance(); !status) return status;
    }
    return {};
  }

  [[nodiscard]] int conclude() const {
    fmt::print("{}", chronicle_.summary(tuning_));
    return chronicle_.went_well() ? 0 : exit_failed;
  }

 private:
  // Null if the game is to be silent.
  std::unique_ptr<Speaker> open_speaker() {
    if (launch_.mute) return nullptr;
    auto opened = Speaker::open(mixer_);
    if (opened) return std::move(*opened);
    fmt::print(stderr, "{}: {}; playing without sound\n", program_.about().name,
               opened.error().message);
    return nullptr;
  }

  retcon::Result<> advance() {
    return connection_.advance().map([&] {
      chronicle_.update();
      take_effects_and_answers();
      follow();
    });
  }

  void take_effects_and_answers() {
    const double seconds = connection_.now_ms() / 1000;
    while (const auto effect = match_.next_effect()) {
      chronicle_.tally().count(*effect);
      program_.on_effect(*effect, mixer_, seconds);
    }
    while (const auto answer = match_.next_answer()) {
      chronicle_.tally().count(*answer);
      program_.on_answer(*answer, mixer_, seconds);
    }
  }

  // Between an update and its frame, so that a trigger is pulled on the picture that was drawn.
  void follow() {
    match_.set_aids({.prediction = tuning_.prediction, .smoothing = tuning_.smoothing});
    program_.follow(match_, tuning_, connection_.now_ms() / 1000);
  }

  retcon::Result<> retune(const Tuning& before) {
    if (tuning_ == before || !match_.active()) return {};
    if (tuning_.input_delay() != before.input_delay()) {
      auto status = match_.set_input_delay(local_player(program_.options()), tuning_.input_delay());
      if (!status) return status;
    }
    return connection_.impair(tuning_.impairment());
  }

  const Launch& launch_;
  Program& program_;
  Connection& connection_;
  retcon::Match& match_;
  Chronicle chronicle_;
  Tuning tuning_;
  Mixer mixer_;
};

}  // namespace

int run(const Launch& launch, Program& program) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = 1; });
  const auto complain = [&](const std::string& message, int status) {
    fmt::print(stderr, "{}: {}\n", program.about().name, message);
    return status;
  };
  const OpenedConnection connection = launch.role == Launch::Role::local
                                          ? connect_in_simulator(launch, program)
                                          : connect_over_udp(launch, program);
  if (!connection) {
    const bool misused = connection.error().status == RETCON_INVALID_ARGUMENT;
    return complain(connection.error().message, misused ? exit_bad_usage : exit_failed);
  }

  std::optional<Screen> screen;
  if (!launch.headless) {
    auto opened = Window::open(fmt::format("Retcon {}", program.about().name));
    if (!opened) {
      return complain(fmt::format("{}; --headless plays without one", opened.error().message),
                      exit_bad_usage);
    }
    screen.emplace(std::move(*opened), program);
  }
  const int player = local_player(program.options());
  fmt::print("{}, {}\n", player == retcon::no_player ? "server" : fmt::format("player {}", player),
             (*connection)->description());
  std::fflush(stdout);

  Loop loop(launch, program, **connection);
  retcon::Result<> status = screen ? loop.play_in(*screen) : retcon::Result<>{};
  if (status) status = loop.play_out(/*leaving=*/screen.has_value());
  if (status && !launch.screenshot.empty()) {
    status = screen->window().save_screenshot(launch.screenshot);
  }
  const int exit_status = loop.conclude();
  return status ? exit_status : complain(status.error().message, exit_failed);
}

}  // namespace window
