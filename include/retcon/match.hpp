// One machine's part in a match.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "retcon/appearance.hpp"
#include "retcon/detail/descriptors.hpp"
#include "retcon/detail/sized_struct.hpp"
#include "retcon/event.hpp"
#include "retcon/game.hpp"
#include "retcon/message.hpp"
#include "retcon/options.hpp"
#include "retcon/recording.hpp"
#include "retcon/result.hpp"
#include "retcon/task.hpp"

namespace retcon {

using Arrival = retcon_arrival;
using Datagram = retcon_datagram;
using Stats = retcon_stats;
using LinkStats = retcon_link_stats;
using PlayerStats = retcon_player_stats;
using FieldStats = retcon_field_stats;

// It may be moved, and belongs to one thread at a time. The C function of the same name describes
// each call.
class Match {
 public:
  // Copies the game and the options, and reserves all the memory that it will use. The error names
  // the field or option at fault.
  template <class Input>
  static Result<Match> create(const Game<Input>& game, const Options& options) {
    return create(game.declared_, options);
  }

  // Plays a recording back, and may outlive it. A game with regions or opaque state must not be in
  // use by another match.
  template <class Input>
  static Result<Match> play(const Game<Input>& game, const Recording& recording,
                            PlaybackOptions options = {}) {
    return play(game.declared_, recording, std::move(options));
  }

  // Takes over a match of the C API, and at its own end passes it to `release`. It knows none of
  // the game's structs, so it has no entities, input, effects or requests.
  static Match adopt(retcon_match* handle,
                     std::function<void(retcon_match*)> release = retcon_match_destroy) {
    auto owned = std::make_unique<Owned>(detail::Declaration());
    owned->match = handle;
    owned->release = std::move(release);
    return {std::move(owned), 0};
  }

  // For the first local player. It does nothing on a machine that has none.
  template <class Input>
  Result<> set_input(const Input& input) {
    if (first_local_player_ == no_player && detail::type_key<Input> == owned_->declared.input_key)
      return {};
    return set_input(first_local_player_, input);
  }

  template <class Input>
  Result<> set_input(int player, const Input& input) {
    if (detail::type_key<Input> != owned_->declared.input_key) {
      return tl::make_unexpected(Error{RETCON_INVALID_ARGUMENT, "not this game's input type"});
    }
    return detail::checked(retcon_match_set_input, handle(), player, &input, sizeof input);
  }

  Result<> set_input_delay(int player, int ticks) {
    return detail::checked(retcon_match_set_input_delay, handle(), player, ticks);
  }

  // From now on the game, and not the clock, makes ticks due.
  Result<> allow_ticks(int ticks) {
    return detail::checked(retcon_match_allow_ticks, handle(), ticks);
  }

  Arrival receive(MachineId from, std::span<const std::uint8_t> datagram, std::int64_t now_us) {
    return retcon_match_receive(handle(), from, datagram.data(), datagram.size(), now_us);
  }

  Result<> update(std::int64_t now_us) {
    return detail::checked(retcon_match_update, handle(), now_us);
  }

  std::optional<Task> next_task() {
    const retcon_task* raw = retcon_match_next_task(handle());
    if (raw == nullptr) return std::nullopt;
    return Task(raw, owned_->declared.keys);
  }

  const Datagram* next_datagram() { return retcon_match_next_datagram(handle()); }
  [[nodiscard]] std::int64_t next_update_us() const {
    return retcon_match_next_update_us(handle());
  }
  Result<> take_state(MachineId from) {
    return detail::checked(retcon_match_take_state, handle(), from);
  }

  void leave() { retcon_match_leave(handle()); }
  void fail(const std::string& cause) { retcon_match_fail(handle(), cause.c_str()); }

  // Null unless that entity is delegated to a local player.
  template <class T>
  T* edit(EntityId id) {
    return static_cast<T*>(retcon_match_edit(handle(), index_of<T>(), id));
  }

  Result<> kick(MachineId machine) { return detail::checked(retcon_match_kick, handle(), machine); }

  Result<> set_budget(MachineId machine, int bytes_per_second) {
    return detail::checked(retcon_match_set_budget, handle(), machine, bytes_per_second);
  }

  Result<> send(MachineId to, std::span<const std::byte> data,
                Delivery delivery = Delivery::reliable) {
    return detail::checked(retcon_match_send, handle(), to, data.data(), data.size(),
                           static_cast<retcon_delivery>(delivery));
  }

  std::optional<Message> next_message() {
    const retcon_message* raw = retcon_match_next_message(handle());
    if (raw == nullptr) return std::nullopt;
    return Message{raw->from, Delivery{raw->delivery},
                   std::as_bytes(std::span(raw->data, raw->size))};
  }

  // For the first local player, at what the last view showed.
  Result<> shoot(const Query& query) { return shoot(first_local_player_, query); }

  Result<> shoot(int player, const Query& query, double earlier_ms = 0) {
    const retcon_query raw = detail::describe(query);
    const retcon_shot shot{sizeof shot, player, &raw, earlier_ms};
    return detail::checked(retcon_match_shoot, handle(), &shot);
  }

  std::optional<Receipt> next_receipt() {
    const retcon_receipt* raw = retcon_match_next_receipt(handle());
    if (raw == nullptr) return std::nullopt;
    return detail::typed(*raw);
  }

  std::optional<Effect> next_effect() {
    const retcon_effect* raw = retcon_match_next_effect(handle());
    if (raw == nullptr) return std::nullopt;
    return detail::typed(*raw, owned_->declared.keys);
  }

  // For the first local player.
  template <class T>
  Result<RequestId> request(const T& asked, EntityId target = 0) requires std::is_class_v<T> {
    return request(first_local_player_, asked, target);
  }

  template <class T>
  Result<RequestId> request(int player, const T& asked,
                            EntityId target = 0) requires std::is_class_v<T> {
    return detail::produced<RequestId>(retcon_match_request, handle(), player,
                                       request_index_of<T>(), &asked, target);
  }

  std::optional<Answer> next_answer() { return typed(retcon_match_next_answer(handle())); }
  std::optional<Answer> answer(RequestId id) { return typed(retcon_match_answer(handle(), id)); }

  // For the first local player.
  template <class T>
  [[nodiscard]] Readiness readiness() const {
    return readiness<T>(first_local_player_);
  }

  // All zero if T is no request, or that player is not local.
  template <class T>
  [[nodiscard]] Readiness readiness(int player) const {
    auto raw = detail::sized<retcon_readiness>();
    retcon_match_readiness(handle(), player, request_index_of<T>(), &raw);
    return {raw.pending, raw.wait_ms};
  }

  // The newest state, as it was simulated or received.
  [[nodiscard]] View state() const { return {retcon_match_state(handle()), owned_->declared.keys}; }
  // What to draw.
  [[nodiscard]] View view() const { return {retcon_match_view(handle()), owned_->declared.keys}; }
  template <class T>
  [[nodiscard]] ViewTime view_time() const {
    return retcon_match_view_time(handle(), index_of<T>());
  }
  // Empty if the view does not have that entity.
  [[nodiscard]] std::optional<Appearance> appearance(EntityId id) const {
    auto raw = detail::sized<retcon_appearance>();
    if (!retcon_match_appearance(handle(), id, &raw)) return {};
    return Appearance{Source{raw.source}, raw.stale, raw.fading, raw.motion};
  }
  void set_aids(Aids aids) { retcon_match_set_aids(handle(), aids.prediction, aids.smoothing); }

  // Empty when there is nothing more for now.
  std::span<const std::byte> next_recorded() {
    const retcon_bytes* raw = retcon_match_next_recorded(handle());
    return raw != nullptr ? std::as_bytes(std::span(raw->data, raw->size))
                          : std::span<const std::byte>();
  }

  Result<std::vector<std::byte>> clip(Tick from = 0, Clip kind = Clip::whole) {
    std::vector<std::byte> bytes;
    std::size_t size = 0;
    const auto write = [&](retcon_error* error) {
      return retcon_match_clip(handle(), from, static_cast<std::uint32_t>(kind), bytes.data(),
                               bytes.size(), &size, error);
    };
    write(nullptr);
    bytes.resize(size);
    return detail::checked(write).map([&] { return std::move(bytes); });
  }

  Result<> set_speed(double speed) {
    return detail::checked(retcon_match_set_speed, handle(), speed);
  }

  Result<> seek(Tick tick) { return detail::checked(retcon_match_seek, handle(), tick); }

  Result<> seek_by(int ticks) { return detail::checked(retcon_match_seek_by, handle(), ticks); }

  Result<> set_viewer(int player, double behind_ms = 0) {
    return detail::checked(retcon_match_set_viewer, handle(), player, behind_ms);
  }

  // Takes each waiting event as a loop reaches it.
  Events events() { return Events(handle()); }
  [[nodiscard]] Phase phase() const { return Phase{retcon_match_phase(handle())}; }
  [[nodiscard]] bool active() const { return retcon_match_active(handle()); }

  [[nodiscard]] Stats stats() const {
    auto stats = detail::sized<Stats>();
    retcon_match_stats(handle(), &stats);
    return stats;
  }

  [[nodiscard]] bool congested() const { return retcon_match_congested(handle()); }

  // Empty if this machine has no link to that one.
  [[nodiscard]] std::optional<LinkStats> link_stats(MachineId machine) const {
    auto stats = detail::sized<LinkStats>();
    if (retcon_match_link_stats(handle(), machine, &stats, nullptr) != RETCON_OK) return {};
    return stats;
  }

  // Empty if there is no such player.
  [[nodiscard]] std::optional<PlayerStats> player_stats(int player) const {
    auto stats = detail::sized<PlayerStats>();
    if (retcon_match_player_stats(handle(), player, &stats, nullptr) != RETCON_OK) return {};
    return stats;
  }

  // Every field, the most often mispredicted first.
  [[nodiscard]] std::vector<FieldStats> field_stats() const {
    std::vector<FieldStats> all;
    auto stats = detail::sized<FieldStats>();
    for (std::uint32_t index = 0; retcon_match_field_stats(handle(), index, &stats); ++index) {
      // Not stable_sort, for which Clang warns of a deprecation inside libstdc++ 12.
      all.insert(std::ranges::upper_bound(all, stats.corrections, std::greater(),
                                          &FieldStats::corrections),
                 stats);
    }
    return all;
  }

  // With nothing left automatic. Empty if T is not declared.
  template <class T>
  [[nodiscard]] std::optional<Rules> rules() const {
    auto raw = detail::sized<retcon_rules>();
    if (!retcon_match_rules(handle(), index_of<T>(), &raw)) return {};
    return detail::typed(raw);
  }

  // For the C API. The Match keeps ownership.
  [[nodiscard]] retcon_match* handle() const { return owned_->match; }

 private:
  // One block, so that the callbacks outlive the match however a Match is moved.
  struct Owned {
    explicit Owned(detail::Declaration declaration) : declared(std::move(declaration)) {
      ++*declared.matches;
    }
    Owned(const Owned&) = delete;
    Owned& operator=(const Owned&) = delete;
    ~Owned() {
      release(match);
      --*declared.matches;
    }

    detail::Declaration declared;
    std::shared_ptr<const std::vector<std::byte>> recorded;
    std::function<void(Activity)> activity;
    std::function<void(retcon_match*)> release = retcon_match_destroy;
    retcon_match* match = nullptr;
  };

  Match(std::unique_ptr<Owned> owned, int first_local_player)
      : owned_(std::move(owned)), first_local_player_(first_local_player) {}

  template <class T>
  [[nodiscard]] std::uint32_t index_of() const {
    return detail::index_of<T>(owned_->declared.keys.entities);
  }

  template <class T>
  [[nodiscard]] std::uint32_t request_index_of() const {
    return detail::index_of<T>(owned_->declared.keys.requests);
  }

  [[nodiscard]] std::optional<Answer> typed(const retcon_answer* raw) const {
    if (raw == nullptr) return std::nullopt;
    return detail::typed(*raw, owned_->declared.keys);
  }

  static int first_local_player_of(const Options& options) {
    const auto& machines = options.player_machines;
    const auto seat = machines.empty()
                          ? options.machine
                          : std::ranges::find(machines, options.machine) - machines.begin();
    return seat >= 0 && seat < options.players ? static_cast<int>(seat) : no_player;
  }

  static Result<Match> create(const detail::Declaration& declared, const Options& options) {
    const auto& machines = options.player_machines;
    if (!machines.empty() && std::ssize(machines) != options.players) {
      return tl::make_unexpected(
          Error{RETCON_INVALID_OPTIONS, "player_machines must name one machine for each player"});
    }
    const retcon_options raw = detail::describe(options);
    return make(declared, first_local_player_of(options),
                [&](const retcon_game* game, Owned& owned, retcon_error* error) {
                  return retcon_match_create(game, &raw, &owned.match, error);
                });
  }

  static Result<Match> play(const detail::Declaration& declared, const Recording& recording,
                            PlaybackOptions options) {
    if (*declared.matches > 0 && (declared.opaque || !declared.regions.empty())) {
      return tl::make_unexpected(
          Error{RETCON_INVALID_GAME,
                "another match is using this game's regions or saves: a playback needs its own"});
    }
    return make(declared, no_player,
                [&](const retcon_game* game, Owned& owned, retcon_error* error) {
                  owned.recorded = recording.bytes_;
                  owned.activity = std::move(options.activity);
                  retcon_playback_options raw = detail::describe(options);
                  raw.context = &owned;
                  if (owned.activity) {
                    raw.activity = [](void* context, retcon_activity activity) noexcept {
                      static_cast<Owned*>(context)->activity(Activity{activity});
                    };
                  }
                  return retcon_match_play(game, owned.recorded->data(), owned.recorded->size(),
                                           &raw, &owned.match, error);
                });
  }

  template <class Create>
  static Result<Match> make(const detail::Declaration& declared, int first_local_player,
                            Create create) {
    if (std::string fault = detail::check_structs(declared); !fault.empty()) {
      return tl::make_unexpected(Error{RETCON_INVALID_GAME, std::move(fault)});
    }
    auto owned = std::make_unique<Owned>(declared);
    const detail::Descriptors descriptors(owned->declared);
    const Result<> created = detail::checked(create, descriptors.game(), std::ref(*owned));
    if (!created) return tl::make_unexpected(created.error());
    return Match(std::move(owned), first_local_player);
  }

  std::unique_ptr<Owned> owned_;
  int first_local_player_;
};

}  // namespace retcon
