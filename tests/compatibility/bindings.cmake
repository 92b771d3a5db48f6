find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
set(built ${PROJECT_BINARY_DIR}/bindings)
set(bindings ${PROJECT_SOURCE_DIR}/bindings)

# CSharp.Build compiles the first. The npm package's build compiles the last, and its linter checks
# the types of that.
add_test(NAME Compatibility.CSharp COMMAND ${built}/csharp/dotnet/compatibility)
add_test(NAME Compatibility.Python
  COMMAND ${built}/python/venv/bin/python -B ${CMAKE_CURRENT_LIST_DIR}/python/release_1_0.py)
add_test(NAME Compatibility.TypeScript
  COMMAND ${built}/typescript/node/bin/node ${built}/typescript/out/compatibility/release-1.0.js)

foreach(language csharp python typescript)
  add_test(NAME Compatibility.Names.${language} COMMAND Python3::Interpreter -B
    ${bindings}/tools/api.py --build ${PROJECT_BINARY_DIR} ${language})
endforeach()
add_test(NAME Compatibility.Names.FindsBreaks
  COMMAND Python3::Interpreter -B ${bindings}/tools/api_test.py)
set_tests_properties(Compatibility.Names.FindsBreaks PROPERTIES
  ENVIRONMENT PYTHONPATH=${bindings}/python/tools)

set_tests_properties(Compatibility.CSharp Compatibility.Names.csharp PROPERTIES
  FIXTURES_REQUIRED csharp)
set_tests_properties(Compatibility.Python PROPERTIES FIXTURES_REQUIRED python)
