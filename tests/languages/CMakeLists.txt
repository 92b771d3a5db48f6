find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(built ${PROJECT_BINARY_DIR}/bindings)
add_test(NAME Crossplay.FourLanguages
  COMMAND Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/crossplay_test.py $<TARGET_FILE:tanks>
    ${built}/csharp/dotnet/tanks ${built}/python/tanks ${built}/typescript/tanks)
set_tests_properties(Crossplay.FourLanguages PROPERTIES FIXTURES_REQUIRED "csharp;python" TIMEOUT 300)
