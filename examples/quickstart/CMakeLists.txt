add_executable(quickstart quickstart.cpp)
add_executable(quickstart-c quickstart.c)
set_target_properties(quickstart-c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)

foreach(program quickstart quickstart-c)
  retcon_compile_options(${program})
  retcon_optimise_lightly(${program})
  target_link_libraries(${program} PRIVATE retcon::udp)
endforeach()
