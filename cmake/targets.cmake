# The language level and warnings of everything that this project compiles.
function(retcon_compile_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  set_target_properties(${target} PROPERTIES CXX_EXTENSIONS OFF)
  if(NOT MSVC)
    # Fused multiply-add would make floats differ between processors.
    target_compile_options(${target} PRIVATE -ffp-contract=off -Wall -Wextra -Wpedantic -Wshadow
      -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
      # In a unity build GCC takes each source for a header.
      $<$<COMPILE_LANG_AND_ID:CXX,GNU>:$<$<BOOL:${CMAKE_UNITY_BUILD}>:-Wno-subobject-linkage>>
      $<$<BOOL:${RETCON_WERROR}>:-Werror>)
    if(CMAKE_SIZEOF_VOID_P EQUAL 4)
      # Ticks have 64 bits, and index rings whose sizes are checked when a match is created.
      target_compile_options(${target} PRIVATE -Wno-conversion)
    endif()
  endif()
endfunction()

# A library that users link as retcon::<name>.
function(retcon_add_library name)
  add_library(retcon_${name} ${ARGN})
  add_library(retcon::${name} ALIAS retcon_${name})
  retcon_compile_options(retcon_${name})
  set_target_properties(retcon_${name} PROPERTIES EXPORT_NAME ${name} POSITION_INDEPENDENT_CODE ON)
  target_include_directories(retcon_${name} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
    # Users compile these files one by one, so some build of ours must.
    set_target_properties(retcon_${name} PROPERTIES UNITY_BUILD OFF)
  endif()
  install(TARGETS retcon_${name} EXPORT retcon-targets)
endfunction()

# For code whose time goes in other libraries, and that no benchmark measures.
function(retcon_optimise_lightly target)
  if(NOT MSVC)
    target_compile_options(${target} PRIVATE $<IF:$<CONFIG:Debug>,-O0,-O1>)
  endif()
endfunction()

# A GoogleTest program: retcon_add_test(name SOURCES ... LIBRARIES ...).
function(retcon_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  retcon_compile_options(${name})
  target_link_libraries(${name} PRIVATE GTest::gtest_main ${arg_LIBRARIES})
  # Optimising the assertions takes longer than running them.
  target_compile_options(${name} PRIVATE -O0)
  if(TARGET retcon_test_headers)
    target_compile_options(${name} PRIVATE -pthread)
    target_precompile_headers(${name} REUSE_FROM retcon_test_headers)
  endif()
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
endfunction()
