find_package(tl-expected REQUIRED)
find_path(RETCON_XXHASH_INCLUDE_DIR xxhash.h REQUIRED)

retcon_add_library(retcon
  base/hash.cpp
  base/memory.cpp
  base/message.cpp
  geometry/box_casts.cpp
  geometry/box_tree.cpp
  geometry/curve.cpp
  geometry/extrapolator.cpp
  geometry/portable.cpp
  geometry/round_casts.cpp
  geometry/scenery.cpp
  geometry/shapes.cpp
  schema/check_field.cpp
  schema/check_game.cpp
  schema/entity_layout.cpp
  schema/field_codec.cpp
  schema/fingerprint.cpp
  schema/input_layout.cpp
  schema/payloads.cpp
  schema/rules.cpp
  schema/schema.cpp
  link/congestion.cpp
  link/greeting.cpp
  link/link.cpp
  link/mail.cpp
  link/queue_gauge.cpp
  pacing/playback_clock.cpp
  pacing/steering.cpp
  timeline/field_log.cpp
  timeline/history.cpp
  timeline/input_table.cpp
  timeline/local_inputs.cpp
  timeline/shared_inputs.cpp
  timeline/world.cpp
  replicate/audit.cpp
  replicate/input_codec.cpp
  replicate/input_run.cpp
  replicate/input_stream.cpp
  replicate/input_uplink.cpp
  replicate/packet.cpp
  replicate/roster.cpp
  snapshot/block_codec.cpp
  snapshot/budget.cpp
  snapshot/captures.cpp
  snapshot/encoder.cpp
  snapshot/feed.cpp
  snapshot/interest.cpp
  snapshot/packer.cpp
  snapshot/residues.cpp
  snapshot/sheets.cpp
  snapshot/triage.cpp
  snapshot/unpacker.cpp
  predict/attendance.cpp
  predict/consensus.cpp
  predict/delegation.cpp
  predict/prediction.cpp
  predict/replica.cpp
  predict/selection.cpp
  view/blend.cpp
  view/fades.cpp
  view/glide.cpp
  view/playback.cpp
  view/sampler.cpp
  view/screen.cpp
  rewind/eras.cpp
  rewind/flight.cpp
  rewind/hindsight.cpp
  rewind/referee.cpp
  rewind/slips.cpp
  rewind/umpire.cpp
  rewind/volley.cpp
  effects/herald.cpp
  effects/ledger.cpp
  effects/tidings.cpp
  requests/clerk.cpp
  requests/docket.cpp
  requests/outbox.cpp
  requests/petitioner.cpp
  requests/pipeline.cpp
  requests/riders.cpp
  match/client.cpp
  match/client_shots.cpp
  match/client_ticks.cpp
  match/config.cpp
  match/create.cpp
  match/match.cpp
  match/match_life.cpp
  match/match_requests.cpp
  match/match_traffic.cpp
  match/match_view.cpp
  match/peer.cpp
  match/player.cpp
  match/relay.cpp
  match/served.cpp
  match/served_shots.cpp
  match/server.cpp
  match/server_shots.cpp
  match/server_ticks.cpp
  match/server_traffic.cpp
  match/spectator.cpp
  match/stepper.cpp
  match/switchboard.cpp
  abi/collision_abi.cpp
  abi/effects_abi.cpp
  abi/hits_abi.cpp
  abi/match_abi.cpp
  abi/motion_abi.cpp
  abi/requests_abi.cpp
  abi/world_abi.cpp)
set_target_properties(retcon_retcon PROPERTIES OUTPUT_NAME retcon)
if(NOT CMAKE_BUILD_TYPE STREQUAL Debug)
  # One translation unit lets calls between layers be inlined, with no link-time optimisation for
  # users' linkers to support.
  set_target_properties(retcon_retcon PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
else()
  # So that some build finds a file that lacks an include.
  set_target_properties(retcon_retcon PROPERTIES UNITY_BUILD OFF)
endif()
target_include_directories(retcon_retcon PRIVATE .)
target_include_directories(retcon_retcon SYSTEM PRIVATE ${RETCON_XXHASH_INCLUDE_DIR})
target_link_libraries(retcon_retcon PUBLIC tl::expected)
if(NOT MSVC)
  target_compile_options(retcon_retcon PRIVATE -fno-exceptions -fno-rtti -fno-semantic-interposition
    # The hot loops run once or twice, so a vector version is all overhead.
    -fno-tree-vectorize)
endif()
