// The course of a match: rounds that begin, are fought and are won.
#pragma once

#include "duel/duel.hpp"

namespace duel {

void set_up_match(retcon::World& world);
void step_match(retcon::World& world, retcon::Step<Input>& step, const Settings& settings);

}  // namespace duel
