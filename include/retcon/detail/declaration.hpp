// What a Game has declared. Nothing in `detail` is public.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "retcon/field.hpp"
#include "retcon/regions.hpp"
#include "retcon/rules.hpp"
#include "retcon/task.hpp"
#include "retcon/world.hpp"

namespace retcon::detail {

struct EntityData {
  std::string name;
  std::uint32_t size = 0;
  std::uint32_t capacity = 0;
  std::vector<FieldData> fields;
  Rules rules;
};

template <class TypeRules>
struct PayloadData {
  std::string name;
  std::uint32_t size = 0;
  std::vector<FieldData> fields;
  TypeRules rules;
};

// A callback for each of some entity types.
template <class Signature>
class ByType {
 public:
  using Call = std::function<Signature>;

  void set(TypeKey key, Call call) {
    std::erase_if(calls_, [=](const auto& old) { return old.first == key; });
    calls_.emplace_back(key, std::move(call));
  }
  // Null if that type has none.
  [[nodiscard]] const Call* of(TypeKey key) const {
    const auto found = std::ranges::find(calls_, key, &std::pair<TypeKey, Call>::first);
    return found != calls_.end() ? &found->second : nullptr;
  }
  [[nodiscard]] bool are_among(const std::vector<TypeKey>& keys) const {
    return std::ranges::all_of(
        calls_, [&](const auto& call) { return std::ranges::count(keys, call.first) > 0; });
  }

 private:
  std::vector<std::pair<TypeKey, Call>> calls_;
};

struct RegionData {
  std::string name;
  void* data = nullptr;
  std::size_t size = 0;
  Region kind = Region::portable;
  RegionRules rules;
};

struct Declaration {
  std::string name;
  std::uint32_t version = 0;
  std::uint64_t settings = 0;
  TypeKey input_key = nullptr;
  std::uint32_t input_size = 0;
  std::vector<FieldData> input_fields;
  TypeKeys keys;
  std::vector<EntityData> entities;
  std::vector<PayloadData<EffectRules>> effects;
  std::vector<PayloadData<RequestRules>> requests;
  int requests_per_second = 0;
  std::vector<RegionData> regions;
  // Its copies share this, and so their state outside the entities.
  std::shared_ptr<std::atomic<int>> matches = std::make_shared<std::atomic<int>>();
  bool opaque = false;
  std::size_t opaque_capacity = 0;

  std::function<void(World&, int)> setup;
  std::function<void(World&, Tick)> inherit;
  std::function<void(World&, retcon_step*)> step;
  std::function<void(Save&)> save;
  std::function<void(std::span<const std::byte>)> load;
  std::function<void(void*)> release;
  std::function<std::uint64_t()> hash;
  std::function<void(int, Tick, void*)> sample;
  std::function<void(int, int, void*)> guess;
  std::function<void(const View&, retcon_step, std::uint64_t)> confirmed;
  std::function<void(const View&, Tick)> received;
  std::function<void(World&, const Shot&)> shot;
  std::function<std::optional<Contact>(const Shape&, Vec3, const Shape&)> collider;
  std::function<std::optional<Contact>(const Shape&, Vec3)> map;
  ByType<bool(const View&, int, const retcon_entities&, std::uint32_t)> filters;
  ByType<void(const void*, void*)> constraints;
  ByType<void(const void*, Shapes&)> shapes;
};

template <class Types>
std::string check_distinct(const char* kind, const std::vector<TypeKey>& keys, const Types& types) {
  for (std::size_t later = 0; later < keys.size(); ++later) {
    for (std::size_t earlier = 0; earlier < later; ++earlier) {
      if (keys[earlier] != keys[later]) continue;
      return kind + (" '" + types[later].name) + "' has the same struct as '" +
             types[earlier].name + "'";
    }
  }
  return {};
}

// Types are found by their structs, which the C API cannot check. Empty if all is well.
inline std::string check_structs(const Declaration& declared) {
  const std::vector<TypeKey>& keys = declared.keys.entities;
  for (const auto& [name, is_declared] : {std::pair("visible", declared.filters.are_among(keys)),
                                          {"constrain", declared.constraints.are_among(keys)},
                                          {"shapes", declared.shapes.are_among(keys)}}) {
    if (is_declared) continue;
    return std::string("`") + name + "` names a struct that is not declared as an entity";
  }
  std::string fault = check_distinct("entity", keys, declared.entities);
  if (fault.empty()) fault = check_distinct("effect", declared.keys.effects, declared.effects);
  return fault.empty() ? check_distinct("request", declared.keys.requests, declared.requests)
                       : fault;
}

}  // namespace retcon::detail
