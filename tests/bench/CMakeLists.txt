find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

add_test(NAME Bench.guard COMMAND Python3::Interpreter -B -m unittest test_guard
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(Bench.guard PROPERTIES
  ENVIRONMENT "PROGRAMS=$<TARGET_FILE_DIR:retcon_tool>" LABELS unsanitized TIMEOUT 300)
