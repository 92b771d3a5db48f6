if(RETCON_BINDINGS)
  include(bindings.cmake OPTIONAL)
endif()
