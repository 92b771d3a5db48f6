#include "window/program.hpp"

#include <fmt/core.h>

#include <csignal>
#include <cstdio>
#include <memory>
#include <optional>

#include "window/chronicle.hpp"
#include "window/connection.hpp"
#include "window/recording_file.hpp"
#include "window/screen.hpp"
#include "window/speaker.hpp"
#include "window/theatre.hpp"

namespace window {
namespace {

volatile std::sig_atomic_t interrupted = 0;

// Null if the game is to be silent.
std::unique_ptr<Speaker> open_speaker(const Launch& launch, const Program& program, Mixer& mixer) {
  if (launch.mute) return nullptr;
  auto opened = Speaker::open(mixer);
  if (opened) return std::move(*opened);
  fmt::print(stderr, "{}: {}; playing without sound\n", program.about().name,
             opened.error().message);
  return nullptr;
}

retcon::Result<std::unique_ptr<Window>> open_window(const Program& program) {
  return Window::open(fmt::format("Retcon {}", program.about().name))
      .map_error([](retcon::Error error) {
        error.message += "; --headless plays without one";
        return error;
      });
}

int complain(const Program& program, const std::string& message, int status) {
  fmt::print(stderr, "{}: {}\n", program.about().name, message);
  return status;
}

// For what stops a match from starting.
int refuse(const Program& program, const retcon::Error& error) {
  const bool misused = error.status == RETCON_INVALID_ARGUMENT;
  return complain(program, error.message, misused ? exit_bad_usage : exit_failed);
}

// The loop of one match.
class Loop {
 public:
  Loop(const Launch& launch, Program& program, Connection& connection,
       std::optional<RecordingFile> file)
      : launch_(launch),
        program_(program),
        connection_(connection),
        match_(connection.match()),
        chronicle_(connection, program),
        tuning_(launch.tuning),
        file_(std::move(file)) {
    follow();
  }

  retcon::Result<> play_in(Screen& screen) {
    const std::unique_ptr<Speaker> speaker = open_speaker(launch_, program_, mixer_);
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
    // A simulated server outlives its client, and its recording is whole only once it has ended.
    while (file_ && recorded_match().active()) {
      if (recorded_match().phase() <= retcon::Phase::running) recorded_match().leave();
      if (auto status = advance(); !status) return status;
    }
    return {};
  }

  [[nodiscard]] int conclude() const {
    fmt::print("{}", chronicle_.summary(tuning_));
    return chronicle_.went_well() ? 0 : exit_failed;
  }

 private:
  retcon::Match& recorded_match() {
    return connection_.server() != nullptr ? *connection_.server() : match_;
  }

  retcon::Result<> advance() {
    return connection_.advance().and_then([&] {
      chronicle_.update();
      take_effects_and_answers();
      follow();
      return file_ ? file_->append(recorded_match()) : retcon::Result<>{};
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
  std::optional<RecordingFile> file_;
};

int watch(const Launch& launch, Program& program) {
  const auto recording = read_recording(launch.replay);
  auto match = recording.and_then([&](const auto& opened) { return program.play(opened); });
  if (!match) {
    if (match.error().status == RETCON_INVALID_ARGUMENT) return refuse(program, match.error());
    return complain(program, fmt::format("{}: {}", launch.replay, match.error().message),
                    exit_failed);
  }
  Replay replay(std::move(*match), recording->info());
  Mixer mixer;
  Theatre theatre(launch, program, replay, mixer, interrupted);

  retcon::Result<> status;
  if (launch.headless) {
    status = theatre.run_through();
  } else {
    const auto opened = open_window(program);
    if (!opened) return refuse(program, opened.error());
    const std::unique_ptr<Speaker> speaker = open_speaker(launch, program, mixer);
    status = theatre.show_in(**opened);
    if (status && !launch.screenshot.empty())
      status = (*opened)->save_screenshot(launch.screenshot);
  }
  for (const auto& [name, value] : theatre.summary()) fmt::print("  {:<20}{}\n", name, value);
  if (!status) return complain(program, status.error().message, exit_failed);
  return replay.desync() ? exit_failed : 0;
}

}  // namespace

int run(const Launch& launch, Program& program) {
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, [](int) { interrupted = 1; });
  if (!launch.replay.empty()) return watch(launch, program);
  const OpenedConnection connection = launch.role == Launch::Role::local
                                          ? connect_in_simulator(launch, program)
                                          : connect_over_udp(launch, program);
  if (!connection) return refuse(program, connection.error());

  std::optional<Screen> screen;
  if (!launch.headless) {
    auto opened = open_window(program);
    if (!opened) return refuse(program, opened.error());
    screen.emplace(std::move(*opened), program);
  }
  // Last, so that a run that cannot start leaves an older file alone.
  std::optional<RecordingFile> file;
  if (!launch.record.empty()) {
    auto created = RecordingFile::create(launch.record);
    if (!created) return refuse(program, created.error());
    file = std::move(*created);
  }
  const int player = local_player(program.options());
  fmt::print("{}, {}\n", player == retcon::no_player ? "server" : fmt::format("player {}", player),
             (*connection)->description());
  std::fflush(stdout);

  Loop loop(launch, program, **connection, std::move(file));
  retcon::Result<> status = screen ? loop.play_in(*screen) : retcon::Result<>{};
  if (status) status = loop.play_out(/*leaving=*/screen.has_value());
  if (status && !launch.screenshot.empty()) {
    status = screen->window().save_screenshot(launch.screenshot);
  }
  const int exit_status = loop.conclude();
  return status ? exit_status : complain(program, status.error().message, exit_failed);
}

}  // namespace window
