add_executable(tanks-c main.c tanks.c)
retcon_compile_options(tanks-c)
set_target_properties(tanks-c PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF)
target_link_libraries(tanks-c PRIVATE retcon::testkit)
