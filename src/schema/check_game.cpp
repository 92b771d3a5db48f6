#include "schema/check_game.hpp"

#include <cinttypes>
#include <cstring>

#include "base/sized_struct.hpp"
#include "schema/check_field.hpp"
#include "schema/field_codec.hpp"
#include "schema/payloads.hpp"
#include "schema/scalar.hpp"

namespace retcon::core {
namespace {

bool is_name(const char* name) {
  return name != nullptr && *name != '\0' && std::strlen(name) <= RETCON_MAX_NAME_BYTES;
}

// `last` is the struct's last member in its first release.
template <class T, class Member>
Message check_list(const char* what, const T* items, std::uint32_t count, std::uint32_t limit,
                   Member T::*last) {
  if (count > limit) return Message("%u %s are more than the limit of %u", count, what, limit);
  if (count > 0 && items == nullptr) return Message("%u %s are declared but NULL", count, what);
  if (count > 0 && !reaches(items, last)) {
    return Message("struct_size is not set in the %s", what);
  }
  for (std::uint32_t i = 0; i < count; ++i) {
    const char* name = read_sized(items, i).name;
    if (!is_name(name)) {
      return Message("number %u of the %s needs a name of 1 to %d bytes", i, what,
                     RETCON_MAX_NAME_BYTES);
    }
    for (std::uint32_t earlier = 0; earlier < i; ++earlier) {
      if (std::strcmp(name, read_sized(items, earlier).name) == 0) {
        return Message("two %s are named '%s'", what, name);
      }
    }
  }
  return {};
}

bool overlap(std::uint64_t a, std::uint64_t a_size, std::uint64_t b, std::uint64_t b_size) {
  return a < b + b_size && b < a + a_size;
}

Message check_fields(const char* owner, const retcon_field* fields, std::uint32_t count,
                     std::uint32_t struct_size, Owner kind) {
  const Message what("fields of %s", owner);
  if (Message fault =
          check_list(what.c_str(), fields, count, RETCON_MAX_FIELDS, &retcon_field::rate_of);
      !fault.empty()) {
    return fault;
  }
  if (count == 0 && kind <= Owner::entity) return Message("%s has no fields", owner);
  for (std::uint32_t i = 0; i < count; ++i) {
    const retcon_field field = read_field(fields, i);
    const Message name("field '%s' of %s", field.name, owner);
    if (size_of(field.scalar) == 0) return Message("%s has an unknown scalar type", name.c_str());
    if (field.offset + size_of(field) > struct_size) {
      return Message("%s reaches past the struct's %u bytes", name.c_str(), struct_size);
    }
    if (const Message fault = check_encoding(field, kind); !fault.empty()) {
      return Message("%s %s", name.c_str(), fault.c_str());
    }
    for (std::uint32_t earlier = 0; earlier < i; ++earlier) {
      const retcon_field other = read_field(fields, earlier);
      if (overlap(field.offset, size_of(field), other.offset, size_of(other))) {
        return Message("%s overlaps '%s'", name.c_str(), other.name);
      }
    }
  }
  return {};
}

Message check_input(const retcon_game& game, const Setting& setting) {
  if (setting.served &&
      std::uint64_t{game.input_size} * setting.most_players_on_a_client >
          RETCON_MAX_CLIENT_INPUT_BYTES &&
      game.input_size <= RETCON_MAX_INPUT_BYTES) {
    return Message(
        "%d players on one client have inputs of %u bytes each, and the limit for all is %d",
        setting.most_players_on_a_client, game.input_size, RETCON_MAX_CLIENT_INPUT_BYTES);
  }
  const Message fault =
      check_range("the input's size in bytes", game.input_size, 1, RETCON_MAX_INPUT_BYTES);
  if (!fault.empty()) return fault;
  return check_fields("the input", game.input_fields, game.input_field_count, game.input_size,
                      Owner::input);
}

// One entity always travels in one packet. A lane's header takes up to 3 bits, and a field's one.
Message check_encoded_size(const retcon_entity_type& type) {
  std::uint64_t bits = 0;
  for (std::uint32_t i = 0; i < type.field_count; ++i) {
    const FieldCodec codec(read_field(type.fields, i), FieldCodec::Floats::any);
    for (std::uint32_t lane = 0; lane < codec.lanes(); ++lane) bits += 3 + codec.lane_bits(lane);
    ++bits;
  }
  if (bits <= std::uint64_t{8} * RETCON_MAX_REPLICATED_ENTITY_BYTES) return {};
  return Message("its fields can take %" PRIu64 " bytes in a snapshot, and the limit is %d",
                 (bits + 7) / 8, RETCON_MAX_REPLICATED_ENTITY_BYTES);
}

Message check_entity_type(const retcon_entity_type& type, const retcon_game& game,
                          const Setting& setting) {
  const Message owner("entity '%s'", type.name);
  Message fault = check_range(Message("the capacity of %s", owner.c_str()).c_str(), type.capacity,
                              1, RETCON_MAX_ENTITIES_PER_TYPE);
  if (fault.empty()) {
    fault = check_fields(owner.c_str(), type.fields, type.field_count, type.size, Owner::entity);
  }
  if (!fault.empty()) return fault;
  fault = check_rules(type, game, setting);
  if (fault.empty() && setting.served) fault = check_encoded_size(type);
  if (!fault.empty()) return Message("%s: %s", owner.c_str(), fault.c_str());
  return check_range(Message("the capacity of %s for all players", owner.c_str()).c_str(),
                     static_cast<std::int64_t>(slots_of(type, setting.players)), 1,
                     RETCON_MAX_ENTITIES_PER_TYPE);
}

Message check_entity_types(const retcon_game& game, const Setting& setting) {
  Message fault = check_list("entity types", game.entity_types, game.entity_type_count,
                             RETCON_MAX_ENTITY_TYPES, &retcon_entity_type::rules);
  for (std::uint32_t i = 0; fault.empty() && i < game.entity_type_count; ++i) {
    fault = check_entity_type(read_sized(game.entity_types, i), game, setting);
  }
  return fault;
}

template <class Type>
Message check_payload(const char* kind, const Type& type, Owner owner,
                      std::initializer_list<NamedRange> ranges) {
  const Message name("%s '%s'", kind, type.name);
  if (const Message fault = check_ranges(ranges); !fault.empty())
    return Message("%s: %s", name.c_str(), fault.c_str());
  return check_fields(name.c_str(), type.fields, type.field_count, type.size, owner);
}

Message check_effect_types(const retcon_game& game, const Setting& setting) {
  Message fault = check_list("effect types", game.effect_types, game.effect_type_count,
                             RETCON_MAX_EFFECT_TYPES, &retcon_effect_type::flags);
  for (std::uint32_t i = 0; fault.empty() && i < game.effect_type_count; ++i) {
    const retcon_effect_type type = read_effect_type(game, i, setting.players);
    fault =
        check_payload("effect", type, Owner::effect,
                      {{"its size in bytes", type.size, 1, RETCON_MAX_EFFECT_BYTES},
                       {"policy", type.policy, RETCON_POLICY_CANCELLABLE, RETCON_POLICY_CONFIRMED},
                       {"slack_ticks", type.slack_ticks, 0, RETCON_MAX_SLACK_TICKS},
                       {"fade_ms", type.fade_ms, 0, RETCON_MAX_TIMEOUT_MS},
                       {"per_tick", type.per_tick, 1, RETCON_MAX_EFFECTS},
                       {"flags", type.flags, 0, 2 * RETCON_EFFECT_UNPREDICTED - 1}});
  }
  return fault;
}

Message check_request_types(const retcon_game& game) {
  Message fault = check_list("request types", game.request_types, game.request_type_count,
                             RETCON_MAX_REQUEST_TYPES, &retcon_request_type::flags);
  for (std::uint32_t i = 0; fault.empty() && i < game.request_type_count; ++i) {
    const retcon_request_type type = read_request_type(game, i);
    fault = check_payload("request", type, Owner::request,
                          {{"its size in bytes", type.size, 1, RETCON_MAX_REQUEST_BYTES},
                           {"cooldown_ms", type.cooldown_ms, 0, RETCON_MAX_TIMEOUT_MS},
                           {"timeout_ms", type.timeout_ms, 1, RETCON_MAX_TIMEOUT_MS},
                           {"flags", type.flags, 0, RETCON_REQUEST_UNPREDICTED}});
    if (fault.empty() && encoded_bits(type) > 8 * RETCON_MAX_REQUEST_BYTES) {
      return Message(
          "the fields of request '%s' take %d bits at their precision, and the limit is %d",
          type.name, encoded_bits(type), 8 * RETCON_MAX_REQUEST_BYTES);
    }
  }
  return fault.empty() ? check_range("requests_per_second", requests_per_second_of(game), 1,
                                     RETCON_MAX_REQUESTS_PER_SECOND)
                       : fault;
}

Message check_regions(const retcon_game& game) {
  if (Message fault = check_list("regions", game.regions, game.region_count, RETCON_MAX_REGIONS,
                                 &retcon_region::change_bytes_per_tick);
      !fault.empty()) {
    return fault;
  }
  for (std::uint32_t i = 0; i < game.region_count; ++i) {
    const retcon_region region = read_sized(game.regions, i);
    if (region.data == nullptr || region.size == 0) {
      return Message("region '%s' has no memory", region.name);
    }
    if (region.flags > RETCON_REGION_LOCAL) {
      return Message("region '%s' has an unknown flag", region.name);
    }
    if (region.flags == RETCON_REGION_LOCAL && game.hash == nullptr) {
      return Message("region '%s' is local, so the game must supply a hash", region.name);
    }
    if (overlap(reinterpret_cast<std::uintptr_t>(region.data), region.size,
                reinterpret_cast<std::uintptr_t>(region.changes), sizeof(retcon_changes))) {
      return Message("region '%s' holds its own `changes`, which must not roll back", region.name);
    }
    for (std::uint32_t earlier = 0; earlier < i; ++earlier) {
      const retcon_region other = read_sized(game.regions, earlier);
      if (overlap(reinterpret_cast<std::uintptr_t>(region.data), region.size,
                  reinterpret_cast<std::uintptr_t>(other.data), other.size)) {
        return Message("region '%s' overlaps '%s'", region.name, other.name);
      }
      if (region.changes != nullptr && region.changes == other.changes) {
        return Message("region '%s' needs `changes` of its own, not those of '%s'", region.name,
                       other.name);
      }
    }
  }
  return {};
}

Message check_opaque(const retcon_game& game) {
  const bool has_callbacks = game.save != nullptr || game.load != nullptr;
  if (!game.opaque) {
    if (has_callbacks || game.opaque_capacity > 0) {
      return Message("save, load and opaque_capacity need `opaque` to be set");
    }
    return {};
  }
  if (game.step != nullptr && (game.save == nullptr || game.load == nullptr)) {
    return Message("opaque state needs save and load callbacks, as the step is a callback");
  }
  if (game.step == nullptr && has_callbacks) {
    return Message("save and load callbacks need a step callback");
  }
  if (game.opaque_capacity == 0 && game.release == nullptr) {
    return Message("opaque state needs a capacity, or a release callback for the game's own saves");
  }
  return {};
}

Message check_state_size(const retcon_game& game, const Setting& setting) {
  // Each part is capped first, so that the sum cannot wrap.
  const auto capped = [](std::uint64_t size) { return std::min(size, std::uint64_t{1} << 52); };
  std::uint64_t total = capped(game.opaque_capacity);
  for (std::uint32_t i = 0; i < game.entity_type_count; ++i) {
    const retcon_entity_type type = read_sized(game.entity_types, i);
    total += (type.size + std::uint64_t{sizeof(retcon_slot)}) * slots_of(type, setting.players);
  }
  for (std::uint32_t i = 0; i < game.region_count; ++i) {
    total += capped(read_sized(game.regions, i).size);
  }
  if (total > RETCON_MAX_STATE_BYTES) {
    return Message("the state's %" PRIu64 " bytes are more than the limit of %d", total,
                   RETCON_MAX_STATE_BYTES);
  }
  if (setting.served && game.entity_type_count == 0) {
    return Message("a server sends only declared entities, and the game has none");
  }
  if (total == 0 && !game.opaque) {
    return Message("the game has no state: declare an entity, a region or opaque state");
  }
  return {};
}

}  // namespace

Message check_game(const retcon_game& game, const Setting& setting) {
  if (!is_name(game.name)) {
    return Message("the game needs a name of 1 to %d bytes", RETCON_MAX_NAME_BYTES);
  }
  Message fault = check_input(game, setting);
  if (fault.empty()) fault = check_entity_types(game, setting);
  if (fault.empty()) fault = check_effect_types(game, setting);
  if (fault.empty()) fault = check_request_types(game);
  if (fault.empty()) fault = check_regions(game);
  if (fault.empty()) fault = check_opaque(game);
  return fault.empty() ? check_state_size(game, setting) : fault;
}

}  // namespace retcon::core
