# Somebody else's project, with no C++ in it.
cmake_minimum_required(VERSION 3.25)
project(c_game LANGUAGES C)

find_package(retcon 1.0 REQUIRED)

add_executable(game game.c)
set_target_properties(game PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(game PRIVATE retcon::retcon retcon::udp)

add_executable(ggpo_game ../../ggpo/abi_test.c)
target_link_libraries(ggpo_game PRIVATE retcon::ggpo)
