add_subdirectory(libretro)
add_subdirectory(quickstart)
