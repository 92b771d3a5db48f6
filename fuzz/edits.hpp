// Changes to honest bytes, as a script dictates them.
#pragma once

#include "target.hpp"

namespace retcon::fuzz {

// Most often near a power of two, where the limits are.
std::uint64_t edgy_number(Script& script);

// For fields that are packed in bits. It may splice in a part of `donor`.
void edit_bits(Octets& bytes, const Octets& donor, Script& script);
// For fields of whole bytes.
void edit_bytes(Octets& bytes, Script& script);

}  // namespace retcon::fuzz
