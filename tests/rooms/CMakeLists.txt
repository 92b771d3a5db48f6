retcon_add_test(rooms_test SOURCES host_test.cpp LIBRARIES retcon::rooms retcon::udp)

find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
foreach(suite agones config serve)
  add_test(NAME Rooms.${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Rooms.${suite} PROPERTIES
    ENVIRONMENT "RETCON=$<TARGET_FILE:retcon_tool>" TIMEOUT 300)
endforeach()
