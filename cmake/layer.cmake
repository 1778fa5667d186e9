# Makes the library profconv_NAME from the sources below the current folder.
#
# A layer sees only its own headers and those of the layers it links: its include folder holds a link to its
# own sources and nothing else. That keeps readers, transforms and writers from depending on each other.
function(profconv_layer name)
  file(GLOB_RECURSE sources RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS *.cc)
  # These belong to executables.
  list(FILTER sources EXCLUDE REGEX "^(main\\.cc$|manual/)")
  add_library(profconv_${name} OBJECT ${sources})
  set(headers ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/${name} SYMBOLIC)
  target_include_directories(profconv_${name} PUBLIC $<BUILD_INTERFACE:${headers}>)
endfunction()
