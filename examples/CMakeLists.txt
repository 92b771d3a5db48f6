add_subdirectory(bullet)
add_subdirectory(libretro)
add_subdirectory(quickstart)
