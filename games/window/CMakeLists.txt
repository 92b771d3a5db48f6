find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(WINDOW REQUIRED IMPORTED_TARGET cairo fontconfig imgui sdl2)

# What every windowed game needs, and nothing of any one game.
add_library(retcon_window STATIC
  canvas.cpp chronicle.cpp command_line.cpp controls.cpp fonts.cpp gui.cpp mixer.cpp notice.cpp
  overlay.cpp program.cpp recording_file.cpp replay.cpp screen.cpp simulated_connection.cpp
  sound.cpp speaker.cpp theatre.cpp time_bar.cpp udp_connection.cpp window.cpp)
retcon_compile_options(retcon_window)
retcon_optimise_lightly(retcon_window)
target_include_directories(retcon_window PUBLIC ..)
target_link_libraries(retcon_window
  PUBLIC retcon::retcon retcon::testkit PkgConfig::WINDOW fmt::fmt PRIVATE retcon::udp CLI11::CLI11)
