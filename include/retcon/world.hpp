// What a step works on: the entities and one tick's inputs.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "retcon/detail/type_key.hpp"
#include "retcon/effects.hpp"
#include "retcon/hits.hpp"
#include "retcon/requests.hpp"
#include "retcon/retcon.h"

namespace retcon {

using Tick = retcon_tick;
using EntityId = retcon_entity;
inline constexpr int no_player = RETCON_NO_PLAYER;

// Points at an entity, or at none. Keep its id, not this, beyond one step or frame.
template <class T>
class Entity {
 public:
  Entity() = default;
  Entity(const retcon_slot* slot, T* value) : slot_(slot), value_(value) {}

  explicit operator bool() const { return value_ != nullptr; }
  T& operator*() const { return *value_; }
  T* operator->() const { return value_; }
  // 0 if it points at none.
  [[nodiscard]] EntityId id() const { return slot_ != nullptr ? slot_->entity : 0; }
  // A player, or no_player.
  [[nodiscard]] int controller() const { return slot_ != nullptr ? slot_->controller : no_player; }
  // Its controller is its authority.
  [[nodiscard]] bool delegated() const { return slot_ != nullptr && slot_->delegated; }

 private:
  const retcon_slot* slot_ = nullptr;
  T* value_ = nullptr;
};

// The entities of one type, in slot order. A loop over them may spawn and despawn.
template <class T>
class Entities {
 public:
  class Iterator {
   public:
    Iterator(const retcon_entities& all, std::uint32_t index) : all_(all), index_(index) {
      skip_free();
    }
    Entity<T> operator*() const { return Entities(all_).at(static_cast<std::int32_t>(index_)); }
    Iterator& operator++() {
      ++index_;
      skip_free();
      return *this;
    }
    bool operator==(const Iterator& other) const { return index_ == other.index_; }

   private:
    void skip_free() {
      while (index_ < all_.count && all_.slots[index_].entity == 0) ++index_;
    }
    retcon_entities all_;
    std::uint32_t index_;
  };

  explicit Entities(const retcon_entities& all) : all_(all) {}

  [[nodiscard]] Iterator begin() const { return {all_, 0}; }
  [[nodiscard]] Iterator end() const { return {all_, all_.count}; }

 private:
  template <bool>
  friend class BasicWorld;

  [[nodiscard]] Entity<T> at(std::int32_t slot) const {
    if (slot < 0) return {};
    return {all_.slots + slot, static_cast<T*>(all_.data) + slot};
  }
  retcon_entities all_;
};

// The entities of one state, as a World that a step may change or as a View. It is valid during the
// callback that is given it, or until the next update. A type that the game did not declare has no
// entities, and none can be spawned.
template <bool Writable>
class BasicWorld {
  template <class T>
  using Access = std::conditional_t<Writable, T, const T>;

 public:
  BasicWorld(Access<retcon_world>* world, const detail::TypeKeys& keys)
      : world_(world), keys_(&keys) {}

  // A World can be passed wherever a View is wanted.
  operator BasicWorld<false>() const requires Writable { return {world_, *keys_}; }

  // For a loop over all of that type.
  template <class T>
  [[nodiscard]] Entities<Access<T>> each() const {
    return Entities<Access<T>>(retcon_world_entities(world_, index_of<T>()));
  }

  // No entity, if that one is gone or of another type.
  template <class T>
  [[nodiscard]] Entity<Access<T>> find(EntityId id) const {
    return each<T>().at(retcon_world_find(world_, index_of<T>(), id));
  }

  // For types of which there is one, such as a score board.
  template <class T>
  [[nodiscard]] Entity<Access<T>> first() const {
    for (auto entity : each<T>()) return entity;
    return {};
  }

  // The first that `player` controls.
  template <class T>
  [[nodiscard]] Entity<Access<T>> controlled_by(int player) const {
    for (auto entity : each<T>()) {
      if (entity.controller() == player) return entity;
    }
    return {};
  }

  // What a shot has hit, if that is a T. None if it missed, or was blocked or refused.
  template <class T>
  [[nodiscard]] Entity<Access<T>> victim(const Receipt& receipt) const {
    return find<T>(receipt.hit() ? receipt.entity : 0);
  }

  // This world as it is, for hit tests. They never touch what `player` controls.
  [[nodiscard]] Moment now(int player = no_player) const {
    return {world_, keys_->entities, {RETCON_MOMENT_NOW, player, {}}};
  }
  // This world as that player saw it when it pulled a trigger or fired a shot.
  [[nodiscard]] Moment seen_by(int player) const {
    return {world_, keys_->entities, {RETCON_MOMENT_SEEN, player, {}}};
  }
  // On a server, this world as it was.
  [[nodiscard]] Moment at(ViewTime time, int player = no_player) const {
    return {world_, keys_->entities, {RETCON_MOMENT_PAST, player, time}};
  }

  // Returns no entity when the type is at its capacity, or there is no such player.
  template <class T>
  Entity<T> spawn(const T& value, int controller = no_player) requires Writable {
    const std::int32_t slot = retcon_world_spawn(world_, index_of<T>(), controller);
    const Entity<T> entity = each<T>().at(slot);
    if (entity) *entity = value;
    return entity;
  }

  // Returns false if it was already gone.
  bool despawn(EntityId id) requires Writable { return retcon_world_despawn(world_, id); }
  // The same, by its handle.
  template <class T>
  bool despawn(Entity<T> entity) requires Writable {
    return despawn(entity.id());
  }

  // Gives an entity to a player, or to no_player. The server is then its authority.
  bool set_controller(EntityId id, int player) requires Writable {
    return retcon_world_set_controller(world_, id, player, false);
  }
  // The same, by its handle.
  template <class T>
  bool set_controller(Entity<T> entity, int player) requires Writable {
    return set_controller(entity.id(), player);
  }

  // Gives it to a player whose machine then decides its predicted fields. Its type must be
  // delegable.
  bool delegate(EntityId id, int player) requires Writable {
    return retcon_world_set_controller(world_, id, player, true);
  }
  // The same, by its handle.
  template <class T>
  bool delegate(Entity<T> entity, int player) requires Writable {
    return delegate(entity.id(), player);
  }

  // Returns false if T is no effect, or this tick has had as many as its rules allow.
  template <class T>
  bool emit(const T& effect, Cause cause = {}) requires Writable {
    return retcon_world_emit(world_, detail::index_of<T>(keys_->effects), &effect,
                             {cause.entity, cause.player});
  }

  // This tick's. One that the step neither accepts nor rejects is rejected.
  template <class T>
  [[nodiscard]] Requests<T> requests() const requires Writable {
    return {world_, detail::index_of<T>(keys_->requests)};
  }

 private:
  template <class T>
  [[nodiscard]] std::uint32_t index_of() const {
    return detail::index_of<T>(keys_->entities);
  }

  Access<retcon_world>* world_;
  const detail::TypeKeys* keys_;
};

using World = BasicWorld<true>;
using View = BasicWorld<false>;

// One tick's inputs, and who is there. It is valid during the step.
template <class Input>
class Step {
 public:
  explicit Step(retcon_step* step) : step_(step) {}

  [[nodiscard]] Tick tick() const { return step_->tick; }
  // Present or not.
  [[nodiscard]] int players() const { return step_->players; }
  // False for one who has yet to join, has left or does not exist.
  [[nodiscard]] bool present(int player) const {
    return player >= 0 && player < players() && step_->present[player];
  }
  // This is the first tick with that player.
  [[nodiscard]] bool joined(int player) const { return present(player) && !was_present(player); }
  // This is the first tick without that player.
  [[nodiscard]] bool left(int player) const { return !present(player) && was_present(player); }

  // All zero for a player who is absent, and for no_player.
  [[nodiscard]] Input input(int player) const {
    Input value;
    if (present(player)) {
      const auto* inputs = static_cast<const std::byte*>(step_->inputs);
      std::memcpy(&value, inputs + static_cast<std::size_t>(player) * step_->input_stride,
                  sizeof value);
    } else {
      std::memset(static_cast<void*>(&value), 0, sizeof value);
    }
    return value;
  }

  // That of the entity's controller.
  template <class T>
  [[nodiscard]] Input input(Entity<T> entity) const {
    return input(entity.controller());
  }

  // Spawns `make(player)` for each player who joins in this tick, if the type has room, and
  // despawns those of that type whose controller has left. Call it in every step.
  template <std::invocable<int> Make>
  void seat(World& world, Make make) const {
    for (auto entity : world.each<std::invoke_result_t<Make, int>>()) {
      if (left(entity.controller())) world.despawn(entity);
    }
    for (int player = 0; player < players(); ++player) {
      if (joined(player)) world.spawn(make(player), player);
    }
  }

  // Gives each T whose controller has left to no_player, as for a vehicle. Call it in every step.
  template <class T>
  void vacate(World& world) const {
    for (auto entity : world.each<T>()) {
      if (left(entity.controller())) world.set_controller(entity, no_player);
    }
  }

  // Makes this tick the last, once it is final. A rollback takes it back; a client has no say.
  void end_match() { step_->ends_match = true; }

 private:
  [[nodiscard]] bool was_present(int player) const {
    return player >= 0 && player < players() && step_->was_present[player];
  }

  retcon_step* step_;
};

}  // namespace retcon
