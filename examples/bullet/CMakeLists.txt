find_package(PkgConfig REQUIRED)
pkg_check_modules(bullet_example REQUIRED IMPORTED_TARGET bullet-float64)

add_executable(retcon-bullet main.cpp)
retcon_compile_options(retcon-bullet)
retcon_optimise_lightly(retcon-bullet)
target_link_libraries(retcon-bullet PRIVATE retcon::testkit PkgConfig::bullet_example)

if(RETCON_TESTS)
  add_test(NAME Bullet.AgreesWithTheBuiltInCollider COMMAND retcon-bullet)
  set_tests_properties(Bullet.AgreesWithTheBuiltInCollider PROPERTIES TIMEOUT 300)
endif()
