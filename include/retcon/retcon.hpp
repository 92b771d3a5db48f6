// Retcon's typed C++20 API. It needs neither exceptions nor RTTI.
#pragma once

#include "retcon/game.hpp"
#include "retcon/heap.hpp"
#include "retcon/match.hpp"
#include "retcon/motion.hpp"
#include "retcon/portable.hpp"
