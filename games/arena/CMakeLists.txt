# The rules and the bots, with no window.
add_library(retcon_arena_game STATIC
  arena.cpp bot.cpp director.cpp kill_cam.cpp pulse.cpp rules.cpp shot_log.cpp weapons.cpp)
retcon_compile_options(retcon_arena_game)
target_include_directories(retcon_arena_game PUBLIC ..)
target_link_libraries(retcon_arena_game PUBLIC retcon::retcon)

add_executable(arena
  app/main.cpp art/backdrop.cpp art/fireworks.cpp art/hud.cpp art/inset.cpp art/scene.cpp
  art/sprites.cpp art/verdicts.cpp)
retcon_compile_options(arena)
retcon_optimise_lightly(arena)
target_link_libraries(arena PRIVATE retcon_arena_game retcon_window)
