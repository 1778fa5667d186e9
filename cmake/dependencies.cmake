find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(Boost REQUIRED)
find_package(BZip2 REQUIRED)
find_package(simdjson REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(package zlib libzstd liblzma libdeflate libisal libxxhash libdw libelf re2 ncursesw)
  pkg_check_modules(${package} REQUIRED QUIET IMPORTED_TARGET ${package})
  # re2.pc asks for -std=c++11.
  set_target_properties(PkgConfig::${package} PROPERTIES INTERFACE_COMPILE_OPTIONS "")
endforeach()
find_library(UNISTRING_LIBRARY unistring REQUIRED)

# libbfd has no stable ABI, so it is linked statically.
find_library(BFD_LIBRARY libbfd.a REQUIRED)
find_library(SFRAME_LIBRARY libsframe.a REQUIRED)
find_library(IBERTY_LIBRARY libiberty.a REQUIRED)
