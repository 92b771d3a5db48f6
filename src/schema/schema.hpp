#pragma once

#include <cstring>
#include <span>

#include "base/memory.hpp"
#include "schema/field_codec.hpp"
#include "schema/rules.hpp"

namespace retcon::core {

// A game's fields and rules, with all that was left open filled in.
class Schema {
 public:
  struct Field {
    void copy(const std::byte* from, std::byte* to) const {
      std::memcpy(to + codec.offset(), from + codec.offset(), codec.size_bytes());
    }

    const char* name;
    FieldCodec codec;
    bool predicted;
    bool controller_only;
    double tolerance;
    double snap_threshold;
    std::uint32_t number;  // among all that telemetry is kept for
  };

  struct Type {
    // Copies the fields that are predicted, or the others.
    void copy_fields(bool predicted, const std::byte* from, std::byte* to) const {
      for (const Field& field : fields) {
        if (field.predicted == predicted) field.copy(from, to);
      }
    }

    const char* name;
    retcon_rules rules;
    std::span<Field> fields;
    const Field* position;  // or null
    bool settles;           // some field does
    std::uint32_t number;   // for telemetry of spawns and despawns
  };

  Schema(const retcon_game& game, const Setting& setting, Memory& memory);

  [[nodiscard]] std::span<const Type> types() const { return types_; }
  [[nodiscard]] const Type& input() const { return input_; }
  [[nodiscard]] std::uint32_t numbers() const { return numbers_; }
  // Whether any type does.
  [[nodiscard]] bool settles() const { return settles_; }
  [[nodiscard]] bool predicts() const { return widest_prediction_ != RETCON_PREDICT_NONE; }
  [[nodiscard]] bool predicts_others() const { return widest_prediction_ == RETCON_PREDICT_ALL; }

 private:
  Type describe(const retcon_entity_type& type, const Setting& setting, FieldCodec::Floats floats,
                Memory& memory);

  std::span<Type> types_;
  Type input_{};
  std::uint32_t numbers_ = 0;
  bool settles_ = false;
  retcon_prediction widest_prediction_ = RETCON_PREDICT_NONE;
};

}  // namespace retcon::core
