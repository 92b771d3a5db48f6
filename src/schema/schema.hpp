#pragma once

#include <algorithm>
#include <cstring>
#include <span>

#include "base/memory.hpp"
#include "retcon/effects.h"
#include "retcon/requests.h"
#include "schema/field_codec.hpp"
#include "schema/rules.hpp"
#include "wire/bytes.hpp"

namespace retcon::core {

// A game's fields and rules, with all that was left open filled in.
class Schema {
 public:
  struct Field {
    void copy(const std::byte* from, std::byte* to) const {
      std::memcpy(to + codec.offset(), from + codec.offset(), codec.size_bytes());
    }

    // Takes the field's bytes from a file. What is in range is kept to the bit.
    void adopt(const void* bytes, std::byte* owner) const;
    void write(ByteWriter& writer, const std::byte* owner) const {
      writer.bytes(owner + codec.offset(), codec.size_bytes());
    }
    void read(ByteReader& reader, std::byte* owner) const {
      if (const Bytes bytes = reader.take(codec.size_bytes()); reader.ok())
        adopt(bytes.data(), owner);
    }

    [[nodiscard]] bool is(std::uint32_t any_of) const { return (flags & any_of) != 0; }

    const char* name;
    FieldCodec codec;
    std::uint32_t flags;  // with those that others imply
    bool predicted;
    bool controller_only;
    double tolerance;
    double snap_threshold;
    std::uint32_t number;  // among all that telemetry is kept for
    const Field* rate = nullptr;
  };

  struct Type {
    // Copies the fields that are predicted, or the others.
    void copy_fields(bool predicted, const std::byte* from, std::byte* to) const {
      for (const Field& field : fields) {
        if (field.predicted == predicted) field.copy(from, to);
      }
    }

    [[nodiscard]] bool has(std::uint32_t any_of) const { return (field_flags & any_of) != 0; }
    [[nodiscard]] bool blends() const { return smooth_numbers > 0; }
    [[nodiscard]] bool can_be_hidden() const { return rules.filtered || rules.visible_within > 0; }
    [[nodiscard]] bool is_hittable() const { return rules.hit_radius > 0; }

    const char* name;
    retcon_rules rules;
    std::span<Field> fields;
    const Field* position;  // these two may be null
    const Field* orientation;
    bool settles;          // some field does
    std::uint32_t number;  // for telemetry of spawns and despawns
    std::uint32_t field_flags;
    std::uint32_t smooth_numbers;  // in all the fields that a view blends
    std::uint32_t size;
    std::uint32_t slots;
    std::uint32_t first_slot;  // among those of all types

    bool is_rewound;  // by hit tests on this machine
    bool adapts_delay;
    Fine delay;
    Fine extrapolation_window;
    Fine compensation_window;
    Fine max_rewind;
  };

  // An effect's or a request's struct is described as an entity's is.
  struct Payload : Type {
    [[nodiscard]] bool is(std::uint32_t any_of) const { return (flags & any_of) != 0; }

    std::uint32_t flags;
  };

  struct Effect : Payload {
    retcon_policy policy;
    int slack_ticks;
    int fade_ms;
    int per_tick;
  };

  struct Request : Payload {
    int cooldown_ms;
    Tick timeout_ticks;
  };

  Schema(const retcon_game& game, const Setting& setting, Memory& memory);

  [[nodiscard]] std::span<const Type> types() const { return types_; }
  [[nodiscard]] std::span<const Effect> effects() const { return effects_; }
  [[nodiscard]] std::span<const Request> requests() const { return requests_; }
  [[nodiscard]] int requests_per_second() const { return requests_per_second_; }
  [[nodiscard]] const Type& input() const { return input_; }
  [[nodiscard]] std::uint32_t numbers() const { return numbers_; }
  [[nodiscard]] std::uint32_t slots() const { return slots_; }
  [[nodiscard]] std::size_t largest_entity_bytes() const { return largest_entity_bytes_; }
  [[nodiscard]] int tick_rate() const { return tick_rate_; }
  [[nodiscard]] double seconds(Fine time) const {
    return static_cast<double>(time) / static_cast<double>(fine_per_tick * tick_rate_);
  }
  [[nodiscard]] Tick ticks_covering(std::int64_t ms) const {
    return (std::max<std::int64_t>(ms, 0) * tick_rate_ + 999) / 1000;
  }
  // Whether any type does.
  [[nodiscard]] bool settles() const { return settles_; }
  [[nodiscard]] bool blends() const { return any(&Type::blends); }
  [[nodiscard]] bool delegates() const { return delegates_; }
  [[nodiscard]] bool rewinds() const { return any(&Type::is_rewound); }
  // Something can be shot at, if only the map.
  [[nodiscard]] bool has_shots() const { return has_shots_; }
  // Inputs say what their players see.
  [[nodiscard]] bool has_sights() const { return has_sights_; }
  [[nodiscard]] bool has_aiming() const { return has_shots_ || has_sights_; }
  [[nodiscard]] bool predicts() const { return widest_prediction_ != RETCON_PREDICT_NONE; }
  [[nodiscard]] bool predicts_others() const { return widest_prediction_ == RETCON_PREDICT_ALL; }

 private:
  Type describe(const retcon_entity_type& type, const Setting& setting, FieldCodec::Floats floats,
                Memory& memory);
  void describe_payloads(const retcon_game& game, const Setting& setting, Memory& memory);
  template <class Test>
  [[nodiscard]] bool any(Test test) const {
    return std::ranges::any_of(types_, test);
  }

  std::span<Type> types_;
  std::span<Effect> effects_;
  std::span<Request> requests_;
  int requests_per_second_ = 0;
  Type input_{};
  std::uint32_t numbers_ = 0;
  std::uint32_t slots_ = 0;
  std::size_t largest_entity_bytes_ = 0;
  int tick_rate_;
  bool has_shots_ = false;
  bool has_sights_ = false;
  bool settles_ = false;
  bool delegates_ = false;
  retcon_prediction widest_prediction_ = RETCON_PREDICT_NONE;
};

}  // namespace retcon::core
