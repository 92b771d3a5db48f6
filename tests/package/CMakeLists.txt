find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

foreach(case find_package find_package_from_c fetch_content only_headers_of_what_is_built)
  add_test(NAME Package.${case}
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/package_test.py
      ${CMAKE_COMMAND} ${PROJECT_BINARY_DIR} Package.test_${case})
  set_tests_properties(Package.${case} PROPERTIES LABELS unsanitized TIMEOUT 600 ENVIRONMENT
    "CC=${CMAKE_C_COMPILER};CXX=${CMAKE_CXX_COMPILER};CMAKE_GENERATOR=${CMAKE_GENERATOR}")
endforeach()
