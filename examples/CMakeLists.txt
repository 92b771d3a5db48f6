add_subdirectory(libretro)
