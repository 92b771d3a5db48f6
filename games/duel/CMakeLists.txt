find_library(FIXMATH_LIBRARY NAMES libfixmath fixmath REQUIRED)

# The rules and the bots, with no window.
add_library(retcon_duel_game STATIC blind_bot.cpp combat.cpp duel.cpp fighter.cpp rounds.cpp)
retcon_compile_options(retcon_duel_game)
target_include_directories(retcon_duel_game PUBLIC ..)
target_link_libraries(retcon_duel_game PUBLIC retcon::retcon ${FIXMATH_LIBRARY})
