find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(suite congestion effects events frames play refusals server shots sim tracks workloads)
  add_test(NAME Tool.${suite} COMMAND Python3::Interpreter -B -m unittest test_${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(Tool.${suite} PROPERTIES
    ENVIRONMENT RETCON=$<TARGET_FILE:retcon_tool> TIMEOUT 600)
endforeach()
