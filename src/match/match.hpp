#pragma once

#include <span>
#include <utility>

#include "base/event_queue.hpp"
#include "base/seats.hpp"
#include "effects/ledger.hpp"
#include "match/config.hpp"
#include "match/reign.hpp"
#include "match/switchboard.hpp"
#include "pacing/awake_clock.hpp"
#include "pacing/countdown.hpp"
#include "record/recorder.hpp"
#include "requests/counter.hpp"
#include "rewind/referee.hpp"
#include "timeline/local_inputs.hpp"
#include "timeline/transcript.hpp"
#include "view/screen.hpp"

namespace retcon::core {

class Reel;
class Succession;

// One machine's part in a match: its life from the handshake to the last farewell, which is the
// same for every role. A role is a subclass that fills in the hooks:
//
//   Match -- Relay
//         |- Rerun
//         |- Served -- Server
//         |         \- Client
//         \- Stepper -- Spectator
//                    \- Player -- Peer
//                              \- RelayClient
class Match {
 public:
  // `game` and `options` have passed their checks. Null if memory ran out.
  static Match* create(const retcon_game& game, const retcon_options& options, Memory& memory);
  static Match* create_playback(const retcon_game& game, const retcon_options& options,
                                const Reel& reel, const retcon_playback_options& playback,
                                Memory& memory);
  // As `create`, but without the game's setup.
  static Match* reserve(const retcon_game& game, const retcon_options& options, Memory& memory);
  // Makes this a new match, at the same address and in the same memory, without the game's setup.
  // Only the options that decide no size may differ from those that it was created with.
  void rebuild(const retcon_game& game, const retcon_options& options);
  void destroy();
  Match(const Match&) = delete;

  retcon_arrival receive(Machine from, std::span<const std::uint8_t> datagram, Micros host_us);
  retcon_status update(Micros host_us, retcon_error* error);
  const retcon_task* next_task();
  const retcon_datagram* next_datagram();
  const retcon_event* next_event() { return events_.take(); }
  [[nodiscard]] Micros next_update_us() const;
  void leave();
  void call_off(const char* cause);
  void report_transport_error(Machine machine, const char* message);

  retcon_status set_input(int player, const void* input, std::size_t size, retcon_error* error);
  retcon_status set_input_delay(int player, int ticks, retcon_error* error);

  // ---- Requests: match_requests.cpp ----
  retcon_status request(int player, std::uint32_t type, const void* data, retcon_entity target,
                        retcon_request_id* id, retcon_error* error);
  bool readiness(int player, std::uint32_t type, retcon_readiness& readiness) const;
  [[nodiscard]] Outbox& outbox() { return outbox_; }

  // ---- Drawing, shooting and effects: match_view.cpp ----
  const World* view();
  retcon_view_time view_time(std::uint32_t type);
  bool appearance(retcon_entity entity, retcon_appearance& appearance);
  void set_aids(bool prediction, bool smoothing) { screen_.set_aids(prediction, smoothing); }
  const retcon_receipt* next_receipt();
  const retcon_effect* next_effect();

  // ---- Recording: match_record.cpp ----
  const retcon_bytes* next_recorded();
  retcon_status clip(retcon_tick from, bool is_bare, ByteWriter& writer, retcon_error* error);

  // Null without `host_migration`. With it, the game drives the match through this.
  [[nodiscard]] Succession* succession() const { return succession_; }

  // These are refused, but for the roles that they are meant for.
  virtual void* edit(std::uint32_t /*type*/, retcon_entity /*entity*/) { return nullptr; }
  virtual retcon_status take_state(Machine from, retcon_error* error);
  virtual retcon_status allow_ticks(int ticks, retcon_error* error);
  virtual retcon_status kick(Machine machine, retcon_error* error);
  virtual retcon_status set_budget(Machine machine, int bytes_per_second, retcon_error* error);
  virtual retcon_status send(Machine to, std::span<const std::uint8_t> message,
                             retcon_delivery delivery, retcon_error* error);
  virtual const retcon_message* next_message() { return nullptr; }
  virtual retcon_status shoot(const retcon_shot& shot, retcon_error* error);

  [[nodiscard]] retcon_phase phase() const { return phase_; }
  [[nodiscard]] bool active() const {
    return !closed_ && !(config_.plays_back() && phase_ == RETCON_PHASE_FINISHED);
  }
  [[nodiscard]] bool is_updating() const { return busy_ || ticks_pending_; }
  [[nodiscard]] bool congested() const;
  [[nodiscard]] const Config& config() const { return config_; }
  [[nodiscard]] const Schema& schema() const { return schema_; }
  [[nodiscard]] const FieldLog& fields() const { return fields_; }
  [[nodiscard]] const Channel* channel_to(Machine machine) const {
    return board_.channel_to(machine);
  }
  [[nodiscard]] retcon_link_stats link_stats(const Channel& channel) const;
  [[nodiscard]] virtual const World* state() const { return nullptr; }
  [[nodiscard]] virtual retcon_stats stats() const;
  [[nodiscard]] virtual retcon_player_stats player_stats(int player) const;

 protected:
  friend class Succession;

  // While one exists, the game's callbacks cannot drive the match.
  class InCallback {
   public:
    explicit InCallback(Match& match) : busy_(match.busy_), was_busy_(std::exchange(busy_, true)) {}
    InCallback(const InCallback&) = delete;
    ~InCallback() { busy_ = was_busy_; }

   private:
    bool& busy_;
    bool was_busy_;
  };

  Match(const retcon_game& game, const retcon_options& options, Memory& memory);
  ~Match() = default;

  // ---- Hooks ----

  virtual void set_up() {}
  virtual void tear_down() {}
  // Nothing more will be learnt from the others, so what is still open must be reported now.
  virtual void wind_up() {}
  // Looks after silence, the start and the finish. Returns false while something is being decided,
  // to be called in every update. Otherwise it is called a few times a second.
  virtual bool supervise() = 0;
  // Returns whether this update has ticks to run, which `run_ticks` then hands out.
  virtual bool begin_ticks() { return false; }
  virtual const retcon_task* run_ticks() { return nullptr; }
  // All that `run_ticks` hands out, through the game's callbacks. A role may have its own copy of
  // this loop, to save a call for each task.
  virtual void carry_out_ticks();
  [[nodiscard]] virtual Micros next_tick_us() const { return never; }
  struct Head {
    Tick tick = 0;
    double share = 1;  // of the time to the next tick that has passed
    bool is_replaying = false;
  };
  [[nodiscard]] virtual Head head() const { return {}; }
  // Empty while a replay is part-way.
  [[nodiscard]] virtual std::optional<Ledger::Clock> effect_clock() const { return {}; }
  // An input has been set, in a game whose inputs carry sights.
  virtual void note_input(int /*track*/, const void* /*input*/) {}
  // For a player whose input delay is left to Retcon; RETCON_AUTO if it is too early to say.
  [[nodiscard]] virtual int chosen_delay() const { return 0; }

  // A machine that leaves stays a little longer for that.
  [[nodiscard]] virtual bool has_mail_to_deliver() { return false; }

  // It waits for another machine's state, and so for no countdown.
  [[nodiscard]] virtual bool is_joining() const { return false; }

  // Readies it to wait for another host. Returns false if it could not go on under one.
  virtual bool part_from_host() { return false; }
  [[nodiscard]] virtual Candidacy candidacy() const { return {}; }
  virtual void end_without_host(const Message& /*cause*/) {}

  virtual void hear(Channel& channel, const Packet& packet) = 0;
  virtual void hear_farewell(Channel& channel, Farewell farewell) = 0;
  // How long after the last packet the next is due, for any channel but one to a spectator.
  [[nodiscard]] virtual Micros send_interval_us(const Channel& channel) const = 0;
  virtual void compose(Channel& channel, Packet& packet, bool report_due) = 0;
  // `receive` and `next_datagram` in server mode. A role with many links answers with
  // `receive_cargo` and `send_cargo`, which are compiled for it alone.
  virtual retcon_arrival receive_served(Machine from, std::span<const std::uint8_t> datagram) {
    return receive_any(from, datagram);
  }
  virtual const retcon_datagram* send_served() { return send_any(); }

  // ---- For the roles ----

  // How long a machine repeats its last words, or answers one that it has refused.
  static constexpr Micros parting_us = second;

  [[nodiscard]] Micros now_us() const { return clock_.now_us(); }
  // Just under `ticks`, so that a loop at the tick rate does not miss it by a hair.
  [[nodiscard]] Micros about_ticks(int ticks) const {
    return ticks * config_.tick_us - config_.tick_us / 8;
  }
  [[nodiscard]] Micros idle_interval_us() const {
    return std::min(200 * millisecond, config_.timeout_us / 8);
  }
  [[nodiscard]] bool timed_out(const Channel& channel) const {
    return channel.open() && channel.silence_us(now_us()) > config_.timeout_us &&
           (channel.to_spectator || !gathering());
  }
  // Some player has yet to connect. Meanwhile nobody loses a seat, as it may yet come back.
  [[nodiscard]] bool gathering() const;
  [[nodiscard]] bool departed() const { return departed_us_ != never; }
  [[nodiscard]] bool is_leaving() const { return leaving_us_ != never || departed() || closed_; }
  void supervise_soon() { supervise_us_ = 0; }

  template <class Next>
  void carry_out_all(Next next_task) {
    while (const retcon_task* task = next_task()) {
      if (!carry_out(*task)) break;
    }
  }

  // ---- cargo_traffic.hpp ----
  template <class Role>
  retcon_arrival receive_cargo(Role& role, Machine from, std::span<const std::uint8_t> datagram);
  template <class Role>
  const retcon_datagram* send_cargo(Role& role);

  // Makes sure that there is a frame for a shot to name, even if the game draws none.
  void prepare_to_aim();
  [[nodiscard]] Fine stepped_time() const;

  template <class Line>
  [[nodiscard]] std::optional<Ledger::Clock> effect_clock_of(const Line& timeline) const {
    if (timeline.replaying() && phase_ == RETCON_PHASE_RUNNING) return {};
    return Ledger::Clock{timeline.head(), timeline.final()};
  }
  void attach(Counter& counter);

  void open_recorder(const retcon_game& game, const retcon_options& options, History& history,
                     Memory& memory);
  // Null in a match that is not recorded.
  [[nodiscard]] Recorder* recorder() const { return recorder_; }

  void set_up_world(World& world);
  [[nodiscard]] retcon_status refuse_remote(int player, retcon_error* error) const;
  void change_delay(int track, int ticks);
  [[gnu::noinline]] void drop_spectator(Channel& channel, const char* cause);

  // ---- Latecomers: match_newcomers.cpp ----
  // Says to a machine that comes late that the match is under way, if it has yet to learn that.
  void add_welcome(const Channel& channel, const Standing& standing, Packet& packet) const;
  // Takes a newcomer's players to be absent until so far past `head` that nobody need wait, and
  // from then on waits for its word. Returns false if that cannot be done now.
  bool let_in(Channel& channel, Tick head);
  // Sees off a newcomer that is silent, and frees the seat of one that has gone.
  void watch_seat(Channel& channel, bool is_free) const;

  // Returns whether the match waits for another, and if not leaves the ending to the caller.
  bool lose_host(const Message& cause);
  [[nodiscard]] bool awaits_host() const { return host_is_ == HostIs::lost; }

  // Decides the start if `leads` and everyone is ready. Returns true when it is time.
  bool count_down(bool leads);
  void start();
  // The match is over here, but this machine still serves the others.
  void finish();
  // A playback that has finished runs again.
  void resume();
  // It needs nothing more, and closes once the others say the same.
  void declare_done() { done_ = true; }
  // Says farewell and closes. A match that has finished keeps that phase.
  [[gnu::noinline]] void depart(retcon_phase phase, const Message& cause);

  const Config config_;
  const retcon_game game_;  // for its callbacks: the arrays that it points to are gone
  const InputLayout layout_;
  const Schema schema_;
  EventQueue events_;
  Referee referee_;
  const EntityLayout entity_layout_;
  const Seats seats_;
  FieldLog fields_;
  InputTable inputs_;
  LocalInputs local_;
  Ledger ledger_;
  Docket docket_;
  Outbox outbox_;
  Transcript transcript_;
  IdSet automatic_;  // the tracks whose delay is left to Retcon
  Countdown countdown_;
  bool has_news_ = false;  // until this update's packets are out
  Micros report_interval_us_ = 0;
  Switchboard board_;
  Screen screen_;
  enum class HostIs : std::uint8_t { there, lost, gone_for_good } host_is_ = HostIs::there;
  bool is_resumed_ = false;  // it has been rebuilt, to go on under a new host

 private:
  static Match* hand_memory(Match* match, Memory& memory);
  void advance_clock(Micros host_us);
  [[gnu::noinline]] void start_clock(Micros host_us);
  [[gnu::noinline]] retcon_status refuse_update(retcon_error* error) const;
  [[gnu::noinline]] retcon_arrival receive_any(Machine from,
                                               std::span<const std::uint8_t> datagram);
  // Returns false if the game has called the match off.
  bool carry_out(const retcon_task& task);
  [[gnu::noinline]] void carry_out_observed();
  const retcon_task* next_observed_task();
  void end_final_requests();
  // Shows the screen, the referee and the counter each task, and then null.
  void observe(const retcon_task* task);
  void compose_frame();
  [[gnu::noinline]] const retcon_effect* take_effect();
  [[gnu::noinline]] void watch();
  void watch_spectators();
  [[gnu::noinline]] void depart_failed();
  void give_up_connecting();
  void fail_handshake(Term refused_term, const Message& cause);
  [[gnu::noinline]] void refuse(const Channel& channel);
  void end(retcon_phase phase, const Message& cause);
  // Nothing that a client does can fail a server.
  [[nodiscard]] bool serves() const { return config_.served && config_.self == RETCON_SERVER; }
  [[nodiscard]] bool can_close() const;
  [[nodiscard]] bool all_measured() const;

  void hear_packet(Channel& channel, const Packet& packet);
  [[gnu::noinline]] void hear_parts(Channel& channel, const Packet& packet);
  [[gnu::noinline]] void hear_parting(Channel& channel, const Packet& packet);
  void hear_lobby(Channel& channel, const Packet& packet);
  [[gnu::noinline]] void announce_congestion(Channel& channel);
  [[nodiscard]] Micros greeting_due_us(const Channel& channel) const;
  [[nodiscard]] Micros packet_due_us(const Channel& channel) const;
  [[gnu::noinline]] const retcon_datagram* send_news(Channel& channel);
  [[gnu::noinline]] const retcon_datagram* send_any();
  const retcon_datagram* send_packet(Channel& channel);
  // Returns whether a report is due, which an echo always goes with.
  bool add_echo(Channel& channel, Packet& packet) const;

  [[nodiscard]] Heading heading_for(const retcon_game& game, const char* notes) const;
  [[gnu::noinline]] void keep_log(bool is_last);
  void log_figures();
  void log_field_figures();

  struct FieldCounts {
    std::int64_t corrections;
    std::int64_t sent_bytes;
  };

  Recorder* recorder_ = nullptr;
  // As far as the recording has them.
  std::uint64_t logged_events_ = 0;
  Tick logged_tick_ = 0;
  std::array<std::int64_t, RETCON_FIGURE_LATE_INPUTS - RETCON_FIGURE_SENT_BYTES + 1>
      logged_counts_{};
  std::span<FieldCounts> logged_fields_;

  Succession* succession_ = nullptr;
  Machine host_ = RETCON_SERVER;
  Memory memory_;
  AwakeClock clock_;
  Counter* counter_ = nullptr;  // null in a game without requests
  World* stepped_ = nullptr;
  retcon_phase phase_ = RETCON_PHASE_CONNECTING;
  bool clock_started_ = false;
  bool busy_ = false;  // the game is in one of its callbacks
  bool ticks_pending_ = false;
  bool is_called_off_ = false;
  // A game that has no views, shots or requests pays one test for each update.
  bool is_observed_;
  bool is_drawn_ = false;
  bool has_frame_ = false;  // of the last update
  retcon_phase frame_phase_ = RETCON_PHASE_CONNECTING;
  Micros drawn_us_ = -never;
  bool leads_countdown_ = false;
  bool done_ = false;
  bool closed_ = false;
  std::size_t send_cursor_ = 0;
  Micros supervise_us_ = 0;
  Micros ended_us_ = never;
  Micros leaving_us_ = never;
  Micros departed_us_ = never;
  Farewell farewell_ = Farewell::leaving;
  Term refused_term_ = term_count;
  Micros answer_until_us_ = 0;
  Micros transport_error_us_ = -never;
  Message called_off_for_;
};

}  // namespace retcon::core
