find_package(tl-expected REQUIRED)
find_path(RETCON_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

retcon_add_library(retcon
  abi/abi.cpp)
set_target_properties(retcon_retcon PROPERTIES OUTPUT_NAME retcon)
target_include_directories(retcon_retcon PRIVATE .)
target_include_directories(retcon_retcon SYSTEM PRIVATE ${RETCON_XXHASH_INCLUDE_DIR})
target_link_libraries(retcon_retcon PUBLIC tl::expected)
if(NOT MSVC)
  target_compile_options(retcon_retcon PRIVATE -fno-exceptions -fno-rtti -fno-semantic-interposition)
endif()
