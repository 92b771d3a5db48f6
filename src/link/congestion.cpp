#include "link/congestion.hpp"
