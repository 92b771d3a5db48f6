# What a view shows, and what a shot hits.
retcon_add_test(sight_test
  SOURCES
    chaos_test.cpp
    continuity_test.cpp
    extrapolation_test.cpp
    forgery_test.cpp
    gallery.cpp
    hit_test.cpp
    interpolation_test.cpp
    past_test.cpp
    receipt_test.cpp
    refusal_test.cpp
    seen_pose_test.cpp
    stepped_view_test.cpp
  LIBRARIES retcon::testkit)
target_include_directories(sight_test SYSTEM PRIVATE ${RETCON_XXHASH_INCLUDE_DIR})
