find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(SDL2 REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(libretro_example REQUIRED IMPORTED_TARGET libxxhash stb)
find_path(RETCON_LIBRETRO_INCLUDE_DIR libretro.h PATH_SUFFIXES libretro-common REQUIRED)

add_executable(retcon-libretro
  emulator.cpp main.cpp offline.cpp online.cpp picture.cpp settings.cpp window.cpp)
retcon_compile_options(retcon-libretro)
retcon_optimise_lightly(retcon-libretro)
target_include_directories(retcon-libretro SYSTEM PRIVATE ${RETCON_LIBRETRO_INCLUDE_DIR})
target_link_libraries(retcon-libretro PRIVATE
  retcon::udp CLI11::CLI11 fmt::fmt SDL2::SDL2 PkgConfig::libretro_example ${CMAKE_DL_LIBS})
