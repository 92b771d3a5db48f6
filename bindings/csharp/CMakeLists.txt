if(NOT RETCON_TESTS)
  return()
endif()
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)

set(here ${CMAKE_CURRENT_SOURCE_DIR})
set(built ${CMAKE_CURRENT_BINARY_DIR})

# Installs the .NET SDK, makes the Unity package, and from it builds RUNTIME/{tanks,tests}.
add_test(NAME CSharp.Build
  COMMAND Python3::Interpreter -B ${here}/tools/build_programs.py $<TARGET_FILE:retcon_shared>
    ${built})
set_tests_properties(CSharp.Build PROPERTIES FIXTURES_SETUP csharp TIMEOUT 900)

add_test(NAME CSharp.DotNet COMMAND ${built}/dotnet/tests)
add_test(NAME CSharp.Mono COMMAND ${built}/mono/tests)
add_test(NAME CSharp.MonoFullAot
  COMMAND Python3::Interpreter -B ${here}/tests/full_aot.py ${built}/mono)
add_test(NAME CSharp.Package
  COMMAND Python3::Interpreter -B ${here}/tests/unity_package_test.py ${built} $<TARGET_FILE:tanks>
    ${PROJECT_VERSION})
set_tests_properties(CSharp.DotNet CSharp.Mono CSharp.MonoFullAot CSharp.Package PROPERTIES
  FIXTURES_REQUIRED csharp TIMEOUT 600 ENVIRONMENT PYTHONPATH=${here}/tools)
