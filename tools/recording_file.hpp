// A recording on disk, and the notes from which its game is declared again.
#pragma once

#include <optional>
#include <string>

#include "retcon/recording.hpp"
#include "scenario.hpp"

namespace retcon::tool {

// Throws UsageError if the file cannot be read, and BadRecording if it is not a sound recording.
// It says on stderr if the recording was cut off.
Recording open_recording(const std::string& path);

// The part of a scenario that decides what a step does. A machine's planted bug is left out: it is
// a fault of that machine, which a run without it then shows.
std::string notes_of(const Scenario& scenario);

// Throws BadRecording if the game is not one of the tool's, or its notes make no sense.
Scenario scenario_of(const Recording& recording, const std::string& path);

// Loads the file of `tracks`: the one given, or else the noted one, or one of its name beside the
// recording. Throws UsageError.
void load_noted_files(Scenario& scenario, const std::optional<std::string>& given);

}  // namespace retcon::tool
