#pragma once

#include "base/message.hpp"

namespace retcon::core {

// What a match's options contribute to its game's rules.
struct Setting {
  int players;
  int tick_rate;
  int max_prediction_ticks;
  bool served;
  int most_players_on_a_client;
};

retcon_rules default_rules();
retcon_rules declared_rules(const retcon_entity_type& type);
// With nothing left as RETCON_AUTO.
retcon_rules resolve_rules(const retcon_entity_type& type, const Setting& setting);
// Hit tests rewind it. What all predict is drawn about where the server then has it, so is not.
inline bool is_compensated(const retcon_rules& rules) {
  return rules.compensation_window_ms > 0 && rules.prediction != RETCON_PREDICT_ALL;
}
// How many entities of that type there can be at once.
std::uint64_t slots_of(const retcon_entity_type& type, int players);

// Returns the first mistake, or nothing. The type's fields have passed their own checks.
Message check_rules(const retcon_entity_type& type, const retcon_game& game,
                    const Setting& setting);

}  // namespace retcon::core
