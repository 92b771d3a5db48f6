if(RETCON_BINDINGS)
  file(GLOB packages CONFIGURE_DEPENDS csharp/CMakeLists.txt python/CMakeLists.txt
    typescript/CMakeLists.txt)
  foreach(list IN LISTS packages)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endif()
