# What find_package(profconv) reads. It defines the target profconv::profconv.
include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/targets.cmake)

# A program with the built-in registry uses the whole archive, and so gets each verb however it is referred to.
if(NOT TARGET profconv::profconv)
  add_library(profconv::profconv INTERFACE IMPORTED)
  target_link_libraries(profconv::profconv INTERFACE "$<LINK_LIBRARY:WHOLE_ARCHIVE,profconv::archive>")
endif()
