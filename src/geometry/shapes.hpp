#pragma once

#include "retcon/collision.h"
#include "retcon/vector.hpp"

namespace retcon::core {

// Within the limits that collision.h states. A NaN never is.
bool is_valid_number(double value);
bool is_valid(Vec3 vector);
bool is_valid(Quat rotation);
bool is_valid(const retcon_shape& shape);
// Why it is not valid, or null.
const char* fault_of(const retcon_shape& shape);

// How far the shape reaches from its centre.
double reach_of(const retcon_shape& shape);
// How far it reaches along each axis of the world.
Vec3 half_extent_of(const retcon_shape& shape);

// retcon_shape_cast, for arguments that are valid.
bool cast_shape(const retcon_shape& moving, Vec3 path, const retcon_shape& target,
                retcon_contact& contact);

}  // namespace retcon::core
