// Declares a game: its input, its state and its step. Mistakes are reported by Match::create.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "retcon/detail/declaration.hpp"
#include "retcon/field.hpp"
#include "retcon/regions.hpp"
#include "retcon/world.hpp"

namespace retcon {

namespace detail {
struct Containment;
}

// Each match takes its own copy of the callbacks. They must not throw.
template <class Input>
class Game {
  static_assert(std::is_trivially_copyable_v<Input>, "an input is a plain struct");

 public:
  // Machines refuse each other unless name and version are equal.
  explicit Game(std::string name = "game", std::uint32_t version = 0) {
    declared_.name = std::move(name);
    declared_.version = version;
    declared_.input_key = detail::type_key<Input>;
    declared_.input_size = sizeof(Input);
  }

  // A number for the map, the rules, or a hash of them. It must be equal on all machines too.
  Game& settings(std::uint64_t value) {
    declared_.settings = value;
    return *this;
  }

  // Members that are not declared reach the step as zero.
  template <std::same_as<Field<Input>>... Fields>
  Game& input(const Fields&... fields) {
    (declared_.input_fields.push_back(fields.data_), ...);
    return *this;
  }

  // Reserves room for `capacity` entities. All of T rolls back; the declared fields are hashed,
  // and a server sends them.
  template <class T, std::same_as<Field<T>>... Fields>
  Game& entity(std::string name, std::uint32_t capacity, const Rules& rules,
               const Fields&... fields) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 64,
                  "an entity is a plain struct");
    declared_.keys.entities.push_back(detail::type_key<T>);
    declared_.entities.push_back({std::move(name), sizeof(T), capacity, {fields.data_...}, rules});
    return *this;
  }

  // The same, with the usual rules.
  template <class T, std::same_as<Field<T>>... Fields>
  Game& entity(std::string name, std::uint32_t capacity, const Fields&... fields) {
    return entity<T>(std::move(name), capacity, Rules{}, fields...);
  }

  // Something that the step emits with World::emit, and the game takes from Match::next_effect.
  template <class T, std::same_as<Field<T>>... Fields>
  Game& effect(std::string name, const EffectRules& rules, const Fields&... fields) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16,
                  "an effect is a plain struct");
    declared_.keys.effects.push_back(detail::type_key<T>);
    declared_.effects.push_back({std::move(name), sizeof(T), {fields.data_...}, rules});
    return *this;
  }

  // Something that a player asks for with Match::request, and the step finds in World::requests.
  template <class T, std::same_as<Field<T>>... Fields>
  Game& request(std::string name, const RequestRules& rules, const Fields&... fields) {
    static_assert(std::is_trivially_copyable_v<T> && alignof(T) <= 16,
                  "a request is a plain struct");
    declared_.keys.requests.push_back(detail::type_key<T>);
    declared_.requests.push_back({std::move(name), sizeof(T), {fields.data_...}, rules});
    return *this;
  }

  // How many requests the authority takes from one player, in place of 20.
  Game& requests_per_second(int limit) {
    declared_.requests_per_second = limit;
    return *this;
  }

  // Decides on the server who may know of each T: bool call(const View&, int player,
  // Entity<const T>). A spectator is no_player. A client always knows what it controls.
  template <class T, std::predicate<const View&, int, Entity<const T>> Call>
  Game& visible(Call call) {
    declared_.filters.set(detail::type_key<T>, [call = std::move(call)](
                                                   const View& view, int player,
                                                   const retcon_entities& all,
                                                   std::uint32_t slot) mutable {
      return call(view, player, Entity(all.slots + slot, static_cast<const T*>(all.data) + slot));
    });
    return *this;
  }

  // Keeps a guessed pose out of walls: void call(const T& known, T& drawn). It must depend on those
  // two alone, as the server repeats it for a shot.
  template <class T, std::invocable<const T&, T&> Call>
  Game& constrain(Call call) {
    declared_.constraints.set(detail::type_key<T>,
                              [call = std::move(call)](const void* known, void* drawn) mutable {
                                call(*static_cast<const T*>(known), *static_cast<T*>(drawn));
                              });
    return *this;
  }

  // Gives each T shapes within its Rules::hit_radius, in place of that sphere: void call(const T&,
  // Shapes&). With none, nothing hits it.
  template <class T, std::invocable<const T&, Shapes&> Call>
  Game& shapes(Call call) {
    declared_.shapes.set(detail::type_key<T>,
                         [call = std::move(call)](const void* entity, Shapes& list) mutable {
                           call(*static_cast<const T*>(entity), list);
                         });
    return *this;
  }

  // Answers for all that never moves. A Scenery will do.
  Game& map(std::function<std::optional<Contact>(const Shape& moving, Vec3 path)> call) {
    declared_.map = std::move(call);
    return *this;
  }

  // Tests entities' shapes, in place of retcon::cast.
  Game& collider(
      std::function<std::optional<Contact>(const Shape& moving, Vec3 path, const Shape& target)>
          call) {
    declared_.collider = std::move(call);
    return *this;
  }

  // Hears on the server of each Match::shoot, just before a step. It judges the shot with
  // `world.seen_by(shot.player).shoot(shot.query)`, or declines it by returning.
  Game& shot(std::function<void(World&, const Shot&)> call) {
    declared_.shot = std::move(call);
    return *this;
  }

  // Memory that rolls back in place. It must outlive the match, and serve that match alone.
  Game& region(std::string name, void* data, std::size_t size, Region kind = Region::portable,
               const RegionRules& rules = {}) {
    declared_.regions.push_back({std::move(name), data, size, kind, rules});
    return *this;
  }

  // State that only the game can save, in up to `capacity` bytes. Without a step callback, the
  // game saves and loads when Match::next_task says so, and needs no callbacks here.
  Game& opaque(std::size_t capacity, std::function<void(Save&)> save = {},
               std::function<void(std::span<const std::byte>)> load = {}) {
    declared_.opaque = true;
    declared_.opaque_capacity = capacity;
    declared_.save = std::move(save);
    declared_.load = std::move(load);
    return *this;
  }

  // Takes back a save whose memory the game allocated.
  Game& release(std::function<void(void* data)> call) {
    declared_.release = std::move(call);
    return *this;
  }

  // Hashes the present state of local regions and opaque state, in place of their bytes.
  Game& hash(std::function<std::uint64_t()> call) {
    declared_.hash = std::move(call);
    return *this;
  }

  // Spawns the first entities.
  Game& setup(std::function<void(World&, int players)> call) {
    declared_.setup = std::move(call);
    return *this;
  }

  // The same, for a game that need not know how many players there are.
  Game& setup(std::function<void(World&)> call) {
    return setup([call = std::move(call)](World& world, int /*players*/) { call(world); });
  }

  // On a machine that takes over as the server, puts back what no client was sent.
  Game& inherit(std::function<void(World&, Tick)> call) {
    declared_.inherit = std::move(call);
    return *this;
  }

  // Runs one tick: void call(World&, Step<Input>&). It may run many times for one tick, so it must
  // depend on the state and the inputs alone. Without it, the game takes Match::next_task.
  template <std::invocable<World&, Step<Input>&> Call>
  Game& step(Call call) {
    declared_.step = [call = std::move(call)](World& world, retcon_step* raw) mutable {
      Step<Input> typed(raw);
      call(world, typed);
    };
    return *this;
  }

  // Asks for a local player's input at each tick, in place of Match::set_input:
  // Input call(int player, Tick tick).
  template <std::invocable<int, Tick> Call>
  Game& sample(Call call) {
    declared_.sample = [call = std::move(call)](int player, Tick tick, void* input) mutable {
      *static_cast<Input*>(input) = call(player, tick);
    };
    return *this;
  }

  // Replaces the guess at a late input: Input call(int player, const Input& last, int age_ticks).
  // `last` is the newest input known, without its momentary fields.
  template <std::invocable<int, const Input&, int> Call>
  Game& guess(Call call) {
    declared_.guess = [call = std::move(call)](int player, int age_ticks, void* input) mutable {
      const Input last = *static_cast<Input*>(input);
      *static_cast<Input*>(input) = call(player, last, age_ticks);
    };
    return *this;
  }

  // Hears of each tick once, in order, when it is final, with the entities and hash after it.
  // In server mode only the server does.
  template <std::invocable<const View&, const Step<Input>&, std::uint64_t> Call>
  Game& confirmed(Call call) {
    declared_.confirmed = [call = std::move(call)](const View& view, retcon_step raw,
                                                   std::uint64_t state_hash) mutable {
      call(view, Step<Input>(&raw), state_hash);
    };
    return *this;
  }

  // Hears on a client of each packet of a snapshot, with just the entities that it has brought.
  Game& received(std::function<void(const View&, Tick)> call) {
    declared_.received = std::move(call);
    return *this;
  }

 private:
  friend class Match;
  friend struct detail::Containment;
  detail::Declaration declared_;
};

}  // namespace retcon
