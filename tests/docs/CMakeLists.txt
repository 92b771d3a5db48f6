# Every C and C++ sample in the manual is a whole program, and every TOML one a scenario or a
# room server's file.
find_package(Python3 REQUIRED COMPONENTS Interpreter)

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/docs/*.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages} extract.py)
execute_process(
  COMMAND ${Python3_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/extract.py ${CMAKE_CURRENT_BINARY_DIR}
    ${pages}
  OUTPUT_VARIABLE samples COMMAND_ERROR_IS_FATAL ANY)

function(add_sample_program name source)
  add_executable(${name} ${source})
  retcon_compile_options(${name})
  target_compile_options(${name} PRIVATE -O0 $<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions -fno-rtti>)
  target_link_libraries(${name} PRIVATE retcon::fixed retcon::secure retcon::testkit retcon::udp ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

add_sample_program(docs-samples ${CMAKE_CURRENT_BINARY_DIR}/all.cpp retcon::rooms)

foreach(sample IN LISTS samples)
  cmake_path(GET sample STEM name)
  if(name MATCHES "^rooms" AND sample MATCHES "toml$")
    configure_file(${PROJECT_SOURCE_DIR}/deploy/arena.toml arena.toml COPYONLY)
    add_test(NAME Docs.${name} COMMAND retcon_tool serve --check ${sample})
  elseif(sample MATCHES "toml$")
    add_test(NAME Docs.${name} COMMAND retcon_tool sim ${sample})
  elseif(sample MATCHES "cpp$")
    list(APPEND cpp_samples ${sample})
    # The README's program needs a second process and fixed ports, as examples/quickstart does.
    if(NOT name MATCHES "^readme")
      add_test(NAME Docs.${name} COMMAND docs-samples ${name})
    endif()
  elseif(RETCON_GGPO OR NOT name MATCHES "^ggpo")
    add_sample_program(docs-${name} ${sample} $<TARGET_NAME_IF_EXISTS:retcon::ggpo>)
    add_test(NAME Docs.${name} COMMAND docs-${name})
  endif()
endforeach()

add_test(NAME Docs.EachSampleCompilesAlone
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compile_alone.py ${cpp_samples})
add_test(NAME Docs.ReferenceIsCurrent COMMAND ${PROJECT_SOURCE_DIR}/scripts/reference --check)
add_test(NAME Docs.Links COMMAND Python3::Interpreter -B -m unittest links_test
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties(Docs.EachSampleCompilesAlone Docs.ReferenceIsCurrent Docs.Links PROPERTIES
  LABELS unsanitized)

add_test(NAME Layers.CheckFindsEachKindOfFault
  COMMAND Python3::Interpreter -B -m unittest layers_test
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
