# One library for each layer. Its include path holds a link to its own folder and nothing else, so an include that
# runs against the order of the layers does not compile.
# A designated initializer that leaves members to their defaults is meant, so the warning about that is off.
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
  # GCC 12 reports overlapping copies and overflows inside std::string that cannot happen (GCC bug 105329), and takes
  # the payload of an empty std::optional for uninitialised (GCC bug 80635).
  add_compile_options(-Wno-restrict -Wno-stringop-overflow -Wno-maybe-uninitialized)
  # In a unity file every source counts as a header, in which this warns of any use of an anonymous namespace.
  add_compile_options(-Wno-subobject-linkage)
  # GCC 13 takes a reference from any call with a temporary argument for dangling (GCC bug 107532).
  add_compile_options($<$<VERSION_GREATER_EQUAL:$<CXX_COMPILER_VERSION>,13>:-Wno-dangling-reference>)
  # Collecting its garbage only past 600 MB makes GCC about 6% quicker.
  add_compile_options(--param=ggc-min-heapsize=600000)
endif()
if(GPULINT_WERROR)
  add_compile_options(-Werror)
endif()
if(GPULINT_SANITIZE)
  add_compile_options(-fsanitize=${GPULINT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_compile_definitions(_GLIBCXX_ASSERTIONS)
  add_link_options(-fsanitize=${GPULINT_SANITIZE})
endif()
if(GPULINT_FUZZERS)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

# A unity build parses the headers once for several sources. The groups are kept to about this many bytes of source,
# so that an edit to one file costs about 20 seconds. 0 makes one group of each layer, for one-off builds. Any two
# sources of a layer may meet in a group, so names in their anonymous namespaces must differ.
set(GPULINT_UNITY_BYTES 80000 CACHE STRING "How many bytes of source are compiled together")

function(group_sources target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  set(group 0)
  set(filled 0)
  foreach(source IN LISTS ARGN)
    file(SIZE ${source} size)
    math(EXPR filled "${filled} + ${size}")
    if(GPULINT_UNITY_BYTES GREATER 0 AND filled GREATER GPULINT_UNITY_BYTES)
      math(EXPR group "${group} + 1")
      set(filled ${size})
    endif()
    # clang's static analyzer looks into the files that a unity file includes only if it has this in its name.
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP UnifiedSource${group})
  endforeach()
endfunction()

# A layer needs only the headers of those below it, so Make need not finish one before it starts the next.
set(CMAKE_OPTIMIZE_DEPENDENCIES ON)

# add_layer(NAME [ON LAYER...] [LIBRARIES TARGET...] [FOLDER PATH])
function(add_layer name)
  cmake_parse_arguments(LAYER "" "FOLDER" "ON;LIBRARIES" ${ARGN})
  if(NOT LAYER_FOLDER)
    set(LAYER_FOLDER linter/${name})
  endif()
  set(folder ${PROJECT_SOURCE_DIR}/${LAYER_FOLDER})
  set(include_path ${PROJECT_BINARY_DIR}/layers/${name})
  file(MAKE_DIRECTORY ${include_path})
  file(CREATE_LINK ${folder} ${include_path}/${name} SYMBOLIC)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(TRANSFORM LAYER_ON PREPEND gpulint_)

  add_library(gpulint_${name} STATIC ${sources})
  group_sources(gpulint_${name} ${sources})
  target_include_directories(gpulint_${name} PUBLIC ${include_path})
  target_link_libraries(gpulint_${name} PUBLIC ${LAYER_ON} fmt::fmt-header-only PRIVATE ${LAYER_LIBRARIES})
  # The first layer compiles the standard headers once for all.
  if(LAYER_ON)
    target_precompile_headers(gpulint_${name} REUSE_FROM gpulint_source)
  else()
    target_precompile_headers(gpulint_${name} PRIVATE <algorithm> <array> <deque> <functional> <map> <memory> <mutex>
                              <optional> <set> <span> <stdexcept> <string> <tuple> <vector> <fmt/format.h>)
  endif()
endfunction()

# optimise_layers(FLAG LAYER...): the level of optimisation in a release build.
function(optimise_layers flag)
  foreach(layer IN LISTS ARGN)
    target_compile_options(gpulint_${layer} PRIVATE $<$<CONFIG:Release>:${flag}>)
  endforeach()
endfunction()
