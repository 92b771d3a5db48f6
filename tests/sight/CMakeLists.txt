# What a view shows, and what a shot hits.
retcon_add_test(sight_test
  SOURCES
    chaos_test.cpp
    display_test.cpp
    forgery_test.cpp
    gallery.cpp
    hit_test.cpp
    refusal_test.cpp
  LIBRARIES retcon::testkit)
target_include_directories(sight_test SYSTEM PRIVATE ${RETCON_XXHASH_INCLUDE_DIR})
