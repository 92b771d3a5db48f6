#include "duel/app/program.hpp"
#include "window/command_line.hpp"

int main(int argc, char** argv) {
  window::Launch launch;
  int rounds = 0;
  const window::Usage usage = {
      .program = "duel",
      .description =
          "A fighting game on Retcon. With no subcommand, you play a bot across a simulated bad "
          "link.",
      .default_address = "127.0.0.1:7460",
      .top_skill = duel::Bot::top_skill,
      .numbers = {{"--rounds", "End when a player has won this many rounds", &rounds, 1, 99}},
      .fault = [&] {
        const bool ends = launch.ticks > 0 || (rounds > 0 && launch.skill > 0);
        const bool endless = launch.role == window::Launch::Role::local && launch.headless && !ends;
        return endless ? "--headless needs --ticks, or --rounds and bots that fight" : "";
      }};
  if (const auto status = parse_command_line(argc, argv, usage, launch)) return *status;
  duel::Program program(launch, rounds);
  return run(launch, program);
}
