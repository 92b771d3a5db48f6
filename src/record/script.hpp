// How one tick stands in a recording: a hash of its result, who was there, their inputs, and on a
// server its transcript. It depends on no other tick.
#pragma once

#include "requests/docket.hpp"
#include "timeline/step_inputs.hpp"
#include "timeline/transcript.hpp"

namespace retcon::core {

std::uint64_t max_script_bytes(const InputLayout& layout, int players);
// `test_bytes` is for the step's own tests of the past.
std::uint64_t max_transcript_bytes(const Schema& schema, int players, int shots_per_second,
                                   std::uint64_t test_bytes);

void write_script(ByteWriter& writer, const InputLayout& layout, const retcon_step& step,
                  std::uint32_t hash, Bytes transcript);
// Returns the transcript.
Bytes read_script(ByteReader& reader, const InputLayout& layout, const StepInputs& inputs);
std::uint32_t hash_in(Bytes script);
// All but the hash.
inline Bytes given_in(Bytes script) {
  return script.subspan(std::min(script.size(), sizeof(std::uint32_t)));
}

// Each writes these to the transcript, or takes them from it, whichever that is open for.

// The requests that a step is given.
void transcribe_requests(Transcript& transcript, const Schema& schema, Docket& docket, int players);
// The fields that the authorities of delegated entities have decided.
void transcribe_delegated(Transcript& transcript, Transcript::Item item, const Schema& schema,
                          const World& world);

}  // namespace retcon::core
