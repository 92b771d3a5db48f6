find_package(PkgConfig REQUIRED)
pkg_check_modules(physics_engines REQUIRED IMPORTED_TARGET box2d bullet libxxhash)

add_library(retcon_physics_example STATIC
  box2d_yard.cpp bullet_yard.cpp comparison.cpp simulation.cpp)
retcon_compile_options(retcon_physics_example)
set_target_properties(retcon_physics_example PROPERTIES UNITY_BUILD ON)
target_include_directories(retcon_physics_example PUBLIC ..)
target_link_libraries(retcon_physics_example
  PUBLIC retcon::testkit PRIVATE PkgConfig::physics_engines)

add_executable(retcon-physics main.cpp)
retcon_compile_options(retcon-physics)
retcon_optimise_lightly(retcon-physics)
target_link_libraries(retcon-physics PRIVATE retcon_physics_example)
