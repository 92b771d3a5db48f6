#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "retcon/appearance.hpp"
#include "retcon/event.hpp"
#include "retcon/game.hpp"
#include "retcon/options.hpp"
#include "retcon/recording.hpp"
#include "retcon/result.hpp"

namespace retcon {

using Arrival = retcon_arrival;
using Datagram = retcon_datagram;
using Stats = retcon_stats;
using LinkStats = retcon_link_stats;
using PlayerStats = retcon_player_stats;
using FieldStats = retcon_field_stats;

enum class Delivery : retcon_delivery {
  reliable = RETCON_RELIABLE,
  unreliable = RETCON_UNRELIABLE
};

struct Message {
  MachineId from = no_machine;
  Delivery delivery = Delivery::reliable;
  std::span<const std::byte> data;  // valid until the next message is taken
};

// Something for a game without a step callback to do. Valid until the next one is taken.
class Task {
 public:
  enum class Kind : retcon_task_kind {
    save = RETCON_TASK_SAVE,
    load = RETCON_TASK_LOAD,
    step = RETCON_TASK_STEP
  };

  Task(const retcon_task* raw, const detail::TypeKeys& keys) : raw_(raw), keys_(&keys) {}

  [[nodiscard]] Kind kind() const { return Kind{raw_->kind}; }
  [[nodiscard]] Tick tick() const { return raw_->tick; }
  // To fill in for Kind::save, and to read for Kind::load.
  [[nodiscard]] Save& save() const { return *raw_->save; }

  // For Kind::step.
  [[nodiscard]] World world() const { return {raw_->world, *keys_}; }
  template <class Input>
  [[nodiscard]] Step<Input> step() const {
    return Step<Input>(raw_->step);
  }
  // The tick has run before, so its picture and sound can be skipped.
  [[nodiscard]] bool replay() const { return raw_->replay; }

 private:
  const retcon_task* raw_;
  const detail::TypeKeys* keys_;
};

// One machine's part in a match. The C function of the same name in retcon.h describes each call.
class Match {
 public:
  template <class Input>
  static Result<Match> create(const Game<Input>& game, const Options& options) {
    return create(game.declared_, options);
  }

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

  // For the first local player.
  template <class Input>
  Result<> set_input(const Input& input) {
    return set_input(first_local_player_, input);
  }

  template <class Input>
  Result<> set_input(int player, const Input& input) {
    if (detail::type_key<Input> != owned_->declared.input_key) {
      return tl::make_unexpected(Error{RETCON_INVALID_ARGUMENT, "not this game's input type"});
    }
    return detail::checked([&](retcon_error* error) {
      return retcon_match_set_input(handle(), player, &input, sizeof input, error);
    });
  }

  Result<> set_input_delay(int player, int ticks) {
    return detail::checked([&](retcon_error* error) {
      return retcon_match_set_input_delay(handle(), player, ticks, error);
    });
  }

  // From now on the game, and not the clock, makes ticks due.
  Result<> allow_ticks(int ticks) {
    return detail::checked(
        [&](retcon_error* error) { return retcon_match_allow_ticks(handle(), ticks, error); });
  }

  Arrival receive(MachineId from, std::span<const std::uint8_t> datagram, std::int64_t now_us) {
    return retcon_match_receive(handle(), from, datagram.data(), datagram.size(), now_us);
  }

  Result<> update(std::int64_t now_us) {
    return detail::checked(
        [&](retcon_error* error) { return retcon_match_update(handle(), now_us, error); });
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
    return detail::checked(
        [&](retcon_error* error) { return retcon_match_take_state(handle(), from, error); });
  }

  void leave() { retcon_match_leave(handle()); }
  void fail(const std::string& cause) { retcon_match_fail(handle(), cause.c_str()); }

  // Null unless that entity is delegated to a local player.
  template <class T>
  T* edit(EntityId id) {
    return static_cast<T*>(retcon_match_edit(handle(), index_of<T>(), id));
  }

  Result<> kick(MachineId machine) {
    return detail::checked(
        [&](retcon_error* error) { return retcon_match_kick(handle(), machine, error); });
  }

  Result<> set_budget(MachineId machine, int bytes_per_second) {
    return detail::checked([&](retcon_error* error) {
      return retcon_match_set_budget(handle(), machine, bytes_per_second, error);
    });
  }

  Result<> send(MachineId to, std::span<const std::byte> data,
                Delivery delivery = Delivery::reliable) {
    return detail::checked([&](retcon_error* error) {
      return retcon_match_send(handle(), to, data.data(), data.size(),
                               static_cast<retcon_delivery>(delivery), error);
    });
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
    const retcon_shot shot{sizeof shot, player, detail::describe(query), earlier_ms};
    return detail::checked(
        [&](retcon_error* error) { return retcon_match_shoot(handle(), &shot, error); });
  }

  std::optional<Receipt> next_receipt() {
    const retcon_receipt* raw = retcon_match_next_receipt(handle());
    if (raw == nullptr) return std::nullopt;
    return detail::typed(*raw);
  }

  std::optional<Effect> next_effect() {
    const retcon_effect* raw = retcon_match_next_effect(handle());
    if (raw == nullptr) return std::nullopt;
    return Effect{Action{raw->action},
                  Policy{raw->policy},
                  raw->name,
                  raw->id,
                  raw->tick,
                  {raw->cause.entity, raw->cause.player},
                  raw->late_ms,
                  raw->fade_ms,
                  payload(owned_->declared.keys.effects, raw->type, raw->data)};
  }

  // For the first local player.
  template <class T>
  Result<RequestId> request(const T& asked, EntityId target = 0) requires std::is_class_v<T> {
    return request(first_local_player_, asked, target);
  }

  template <class T>
  Result<RequestId> request(int player, const T& asked,
                            EntityId target = 0) requires std::is_class_v<T> {
    RequestId id = 0;
    return detail::checked([&](retcon_error* error) {
             return retcon_match_request(handle(), player, request_index_of<T>(), &asked, target,
                                         &id, error);
           })
        .map([&] { return id; });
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
    auto raw = sized<retcon_readiness>();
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
    auto raw = sized<retcon_appearance>();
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

  // These four are for a match from `play`.
  Result<> set_speed(double speed) {
    return detail::checked(
        [&](retcon_error* error) { return retcon_match_set_speed(handle(), speed, error); });
  }

  Result<> seek(Tick tick) {
    return detail::checked(
        [&](retcon_error* error) { return retcon_match_seek(handle(), tick, error); });
  }

  Result<> step(int ticks = 1) {
    return detail::checked(
        [&](retcon_error* error) { return retcon_match_step(handle(), ticks, error); });
  }

  Result<> set_viewer(int player, double behind_ms = 0) {
    return detail::checked([&](retcon_error* error) {
      return retcon_match_set_viewer(handle(), player, behind_ms, error);
    });
  }

  Events events() { return Events(handle()); }
  [[nodiscard]] Phase phase() const { return Phase{retcon_match_phase(handle())}; }
  [[nodiscard]] bool active() const { return retcon_match_active(handle()); }

  [[nodiscard]] Stats stats() const {
    auto stats = sized<Stats>();
    retcon_match_stats(handle(), &stats);
    return stats;
  }

  [[nodiscard]] bool congested() const { return retcon_match_congested(handle()); }

  // Empty if this machine has no link to that one.
  [[nodiscard]] std::optional<LinkStats> link_stats(MachineId machine) const {
    auto stats = sized<LinkStats>();
    if (retcon_match_link_stats(handle(), machine, &stats, nullptr) != RETCON_OK) return {};
    return stats;
  }

  // Empty if there is no such player.
  [[nodiscard]] std::optional<PlayerStats> player_stats(int player) const {
    auto stats = sized<PlayerStats>();
    if (retcon_match_player_stats(handle(), player, &stats, nullptr) != RETCON_OK) return {};
    return stats;
  }

  // Every field, the most often mispredicted first.
  [[nodiscard]] std::vector<FieldStats> field_stats() const {
    std::vector<FieldStats> all;
    auto stats = sized<FieldStats>();
    for (std::uint32_t index = 0; retcon_match_field_stats(handle(), index, &stats); ++index) {
      all.push_back(stats);
    }
    std::ranges::stable_sort(all, std::greater(), &FieldStats::corrections);
    return all;
  }

  // With nothing left automatic. Empty if T is not declared.
  template <class T>
  [[nodiscard]] std::optional<Rules> rules() const {
    auto raw = sized<retcon_rules>();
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
    return Answer{raw->id,
                  raw->name,
                  raw->player,
                  raw->target,
                  Outcome{raw->outcome},
                  raw->reason,
                  raw->tick,
                  raw->wait_ms,
                  payload(owned_->declared.keys.requests, raw->type, raw->data)};
  }

  static detail::Payload payload(const std::vector<detail::TypeKey>& keys, std::uint32_t type,
                                 const void* data) {
    return {type < keys.size() ? keys[type] : nullptr, data};
  }

  template <class T>
  static T sized() {
    T value{};
    value.struct_size = sizeof value;
    return value;
  }

  static Result<Match> create(const detail::Declaration& declared, const Options& options) {
    const auto& machines = options.player_machines;
    if (!machines.empty() && std::ssize(machines) != options.players) {
      return tl::make_unexpected(
          Error{RETCON_INVALID_OPTIONS, "player_machines must name one machine for each player"});
    }
    const retcon_options raw = detail::describe(options);
    const auto seat = std::find(machines.begin(), machines.end(), options.machine);
    return make(declared,
                machines.empty() ? options.machine : static_cast<int>(seat - machines.begin()),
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
    return make(declared, 0, [&](const retcon_game* game, Owned& owned, retcon_error* error) {
      owned.recorded = recording.bytes_;
      owned.activity = std::move(options.activity);
      retcon_playback_options raw = detail::describe(options);
      raw.context = &owned;
      if (owned.activity) {
        raw.activity = [](void* context, retcon_activity activity) noexcept {
          static_cast<Owned*>(context)->activity(Activity{activity});
        };
      }
      return retcon_match_play(game, owned.recorded->data(), owned.recorded->size(), &raw,
                               &owned.match, error);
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
    const Result<> created = detail::checked(
        [&](retcon_error* error) { return create(descriptors.game(), *owned, error); });
    if (!created) return tl::make_unexpected(created.error());
    return Match(std::move(owned), first_local_player);
  }

  std::unique_ptr<Owned> owned_;
  int first_local_player_;
};

}  // namespace retcon
