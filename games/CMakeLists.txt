add_subdirectory(mixer)
add_subdirectory(window)
add_subdirectory(duel)
