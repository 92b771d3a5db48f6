find_library(FIXMATH_LIBRARY NAMES libfixmath fixmath REQUIRED)

# The rules and the bots, with no window.
add_library(retcon_duel_game STATIC
  blind_bot.cpp bot.cpp burst.cpp combat.cpp duel.cpp fighter.cpp rounds.cpp)
retcon_compile_options(retcon_duel_game)
target_include_directories(retcon_duel_game PUBLIC ..)
target_link_libraries(retcon_duel_game PUBLIC retcon::retcon ${FIXMATH_LIBRARY})

# The program without its entry point, for the tests to link too.
add_library(retcon_duel_app STATIC
  app/keymap.cpp app/program.cpp app/soundtrack.cpp
  art/backdrop.cpp art/burst_button.cpp art/effects.cpp art/figure.cpp art/hud.cpp art/pose.cpp
  art/scene.cpp)
retcon_compile_options(retcon_duel_app)
retcon_optimise_lightly(retcon_duel_app)
target_link_libraries(retcon_duel_app PUBLIC retcon_duel_game retcon_window)

add_executable(duel app/main.cpp)
retcon_compile_options(duel)
target_link_libraries(duel PRIVATE retcon_duel_app)
