find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_executable(foreign_game foreign_game.cpp)
retcon_compile_options(foreign_game)
target_compile_options(foreign_game PRIVATE -O0)
target_link_libraries(foreign_game PRIVATE retcon::testkit)
set_target_properties(foreign_game PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

foreach(suite check congestion effects events frames play refusals replay report secure server shots sim
    soak tracks workloads)
  add_test(NAME Tool.${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Tool.${suite} PROPERTIES
    ENVIRONMENT "RETCON=$<TARGET_FILE:retcon_tool>;FOREIGN_GAME=$<TARGET_FILE:foreign_game>"
    TIMEOUT 600)
endforeach()
