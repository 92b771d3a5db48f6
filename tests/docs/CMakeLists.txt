# Every C and C++ sample in the manual is a whole program, and every TOML one a scenario or a
# room server's file.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} extract.py)
execute_process(
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/extract.py ${CMAKE_CURRENT_BINARY_DIR}
    ${pages}
  OUTPUT_VARIABLE samples COMMAND_ERROR_IS_FATAL ANY)

foreach(sample IN LISTS samples)
  cmake_path(GET sample STEM name)
  if(name MATCHES "^rooms" AND sample MATCHES "toml$")
    configure_file(${PROJECT_SOURCE_DIR}/deploy/arena.toml arena.toml COPYONLY)
    add_test(NAME Docs.${name} COMMAND retcon_tool serve --check ${sample})
    continue()
  elseif(sample MATCHES "toml$")
    add_test(NAME Docs.${name} COMMAND retcon_tool sim ${sample})
    continue()
  endif()
  if(name MATCHES "^ggpo" AND NOT RETCON_GGPO)
    continue()
  endif()
  add_executable(docs-${name} ${sample})
  retcon_compile_options(docs-${name})
  target_compile_options(docs-${name} PRIVATE -O0
    $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti>)
  target_link_libraries(docs-${name} PRIVATE retcon::fixed retcon::secure retcon::testkit retcon::udp)
  if(name MATCHES "^rooms")
    target_link_libraries(docs-${name} PRIVATE retcon::rooms)
  elseif(name MATCHES "^ggpo" AND sample MATCHES "c$")
    target_link_libraries(docs-${name} PRIVATE retcon::ggpo)
  endif()
  set_target_properties(docs-${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  # One of the builds precompiles only what the sample includes, and so finds one that lacks an include.
  set(precompiled "")
  file(STRINGS ${sample} includes_all REGEX "^#include .retcon/retcon[.]hpp")
  if(CMAKE_BUILD_TYPE STREQUAL Debug AND CMAKE_CXX_COMPILER_ID STREQUAL Clang AND sample MATCHES "cpp$")
    set(precompiled <retcon/retcon.hpp> <retcon/testkit/simulator.hpp>)
  elseif(CMAKE_UNITY_BUILD AND includes_all AND NOT name MATCHES "^rooms")
    set(precompiled <retcon/retcon.hpp>)
  endif()
  if(precompiled AND first_sample)
    target_precompile_headers(docs-${name} REUSE_FROM ${first_sample})
  elseif(precompiled)
    set(first_sample docs-${name})
    target_precompile_headers(docs-${name} PRIVATE ${precompiled})
  endif()
  # The README's program needs a second process and fixed ports, as examples/quickstart does.
  if(NOT name MATCHES "^readme")
    add_test(NAME Docs.${name} COMMAND docs-${name})
  endif()
endforeach()

add_test(NAME Layers.CheckFindsEachKindOfFault
  COMMAND Python3::Interpreter -B -m unittest layers_test
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
