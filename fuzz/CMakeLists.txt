if(NOT CMAKE_CXX_COMPILER_ID MATCHES Clang OR NOT RETCON_PROGRAMS)
  message(FATAL_ERROR "RETCON_FUZZ needs Clang and RETCON_PROGRAMS.")
endif()
find_package(fmt REQUIRED)

# Counters alone cost the tests little, so they and the fuzzers share one build of each library.
set(counters -fsanitize-coverage=inline-8bit-counters,pc-table)
foreach(library retcon secure udp tracks)
  target_compile_options(retcon_${library} PRIVATE ${counters})
endforeach()
set(text_parsers ../rooms/endpoint.cpp ../tools/toml_text.cpp)
set_source_files_properties(${text_parsers} PROPERTIES COMPILE_OPTIONS ${counters})

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(retcon_fuzz ${sources} ${text_parsers})
retcon_compile_options(retcon_fuzz)
target_include_directories(retcon_fuzz SYSTEM PRIVATE ${RETCON_XXHASH_INCLUDE_DIR})
# The linter is of another version of Clang, and has no headers of its own for the sanitizers.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-resource-dir
  OUTPUT_VARIABLE resources OUTPUT_STRIP_TRAILING_WHITESPACE)
target_compile_options(retcon_fuzz PRIVATE -idirafter${resources}/include)
target_compile_definitions(retcon_fuzz PRIVATE
  SECURE_SAMPLES="${PROJECT_SOURCE_DIR}/tests/compatibility/samples/")
target_link_libraries(retcon_fuzz PRIVATE retcon::secure retcon::udp retcon_tracks retcon::sodium
  retcon::zstd fmt::fmt)
target_link_options(retcon_fuzz PRIVATE -fsanitize=fuzzer LINKER:--wrap=getaddrinfo)
