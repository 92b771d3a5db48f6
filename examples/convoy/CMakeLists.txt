add_executable(convoy online.cpp)
add_executable(convoy-offline offline.cpp)
target_link_libraries(convoy PRIVATE retcon::testkit retcon::udp)

foreach(program convoy convoy-offline)
  retcon_compile_options(${program})
  # It spends its time waiting.
  target_compile_options(${program} PRIVATE -O0)
endforeach()

if(RETCON_TESTS)
  add_test(NAME Convoy.IsDrivenSmoothlyAndShotAtOnABadLink COMMAND convoy)
  set_tests_properties(Convoy.IsDrivenSmoothlyAndShotAtOnABadLink PROPERTIES TIMEOUT 300)
endif()
