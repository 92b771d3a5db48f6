find_package(tl-expected REQUIRED)
find_path(RETCON_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(RETCON_HIGHWAY_INCLUDE_DIR hwy/highway.h REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS */*.cpp)
retcon_add_library(retcon ${sources})
set_target_properties(retcon_retcon PROPERTIES OUTPUT_NAME retcon)
# One translation unit lets calls between layers be inlined, with no link-time optimisation for
# users' linkers to support. It is also several times quicker to compile.
set_target_properties(retcon_retcon PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_include_directories(retcon_retcon PRIVATE .)
target_include_directories(retcon_retcon SYSTEM PRIVATE ${RETCON_XXHASH_INCLUDE_DIR}
  ${RETCON_HIGHWAY_INCLUDE_DIR})
target_link_libraries(retcon_retcon PUBLIC tl::expected PRIVATE retcon::zstd)
if(NOT MSVC)
  target_compile_options(retcon_retcon PRIVATE -fno-exceptions -fno-rtti
    $<$<NOT:$<BOOL:${EMSCRIPTEN}>>:-fno-semantic-interposition>
    # The hot loops run once or twice, so a vector version is all overhead.
    -fno-tree-vectorize)
endif()

if(RETCON_FIXED)
  add_library(retcon_fixed INTERFACE)
  add_library(retcon::fixed ALIAS retcon_fixed)
  set_target_properties(retcon_fixed PROPERTIES EXPORT_NAME fixed)
  target_link_libraries(retcon_fixed INTERFACE retcon::retcon retcon::fixmath)
  install(TARGETS retcon_fixed EXPORT retcon-targets)
endif()
