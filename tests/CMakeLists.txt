if(GPULINT_FUZZERS)
  add_subdirectory(fuzz)
endif()
if(NOT GPULINT_TESTS)
  return()
endif()

find_package(doctest 2.4 REQUIRED)

# The first python3 on PATH is often a version manager's, which does not see the system's packages.
function(find_python result)
  string(REPLACE ":" ";" folders "$ENV{PATH}")
  foreach(folder IN LISTS folders ITEMS /usr/bin)
    execute_process(COMMAND ${folder}/python3 -c "import jsonschema, yaml" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      set(${result} ${folder}/python3 CACHE FILEPATH "A Python 3 that has yaml and jsonschema" FORCE)
      return()
    endif()
  endforeach()
  message(FATAL_ERROR "The tests need a python3 with yaml and jsonschema (Debian: python3-yaml python3-jsonschema)")
endfunction()

if(NOT EXISTS "${GPULINT_PYTHON}")
  find_python(GPULINT_PYTHON)
endif()

# A sanitizer's usual exit status is 1, which the tests would take for findings.
set(environment
    GPULINT=$<TARGET_FILE:gpulint>
    GPULINT_SANITIZE=${GPULINT_SANITIZE}
    PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}
    ASAN_OPTIONS=exitcode=99
    TSAN_OPTIONS=exitcode=99
    UBSAN_OPTIONS=exitcode=99:print_stacktrace=1)

function(add_labelled_test name label)
  add_test(NAME ${name} COMMAND ${ARGN} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  set_tests_properties(${name} PROPERTIES LABELS ${label} ENVIRONMENT "${environment}" SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# Each test file keeps its helpers in a namespace of its own name. Optimising them would cost more time than it saves.
file(GLOB unit_sources CONFIGURE_DEPENDS unit/*_test.cpp)
add_executable(unit_tests unit/main.cpp ${unit_sources})
group_sources(unit_tests ${unit_sources})
target_compile_options(unit_tests PRIVATE -O0)
target_link_libraries(unit_tests PRIVATE gpulint_cli gpulint_kyverno doctest::doctest)
add_labelled_test(unit unit unit_tests)

# A program that lets tests/real ask one layer directly. It is put beside gpulint, where the tests look for it.
function(add_test_tool name layer)
  add_executable(${name} tools/${name}.cpp)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE gpulint_${layer})
endfunction()

add_test_tool(ask_kyverno kyverno)
add_test_tool(eval_cel cel)
add_test_tool(eval_terraform terraform)
add_test_tool(print_objects deploy)

add_labelled_test(acceptance acceptance ${GPULINT_PYTHON} tests/acceptance/run $<TARGET_FILE:gpulint>)

foreach(label e2e real)
  file(GLOB paths CONFIGURE_DEPENDS ${label}/test_*.py)
  foreach(path IN LISTS paths)
    get_filename_component(name ${path} NAME_WE)
    string(REGEX REPLACE "^test_" "${label}/" name ${name})
    add_labelled_test(${name} ${label} ${GPULINT_PYTHON} tests/run_file.py ${path})
  endforeach()
endforeach()
