retcon_add_test(physics_test SOURCES engine_test.cpp heap_test.cpp LIBRARIES retcon_physics_example)
set_target_properties(physics_test PROPERTIES UNITY_BUILD ON)

foreach(engine box2d bullet)
  add_test(NAME Physics.${engine}.EqualsAnOfflineRunAfter3600Ticks COMMAND retcon-physics ${engine})
  set_tests_properties(Physics.${engine}.EqualsAnOfflineRunAfter3600Ticks
    PROPERTIES LABELS unsanitized TIMEOUT 300)
endforeach()
