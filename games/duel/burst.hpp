// The one move that a player asks for, and may be refused.
#pragma once

#include "duel/state.hpp"
#include "retcon/match.hpp"

namespace duel {

inline constexpr int burst_cost = 30;  // of power
inline constexpr int burst_cooldown_ms = 5000;

// Why the step rejects a Burst.
enum class Refusal { not_fighting, no_power, stunned, airborne };

// Does nothing while one is pending or cooling down. All else is for the step to judge.
retcon::Result<> ask_for_burst(retcon::Match& match, int player);

// Accepts or rejects each of this tick's.
void answer_bursts(retcon::World& world);

}  // namespace duel
