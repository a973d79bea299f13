# Keeps the includes between the subfolders of a source tree pointing one way. It lives with the
# checkpoint library, which must also build alone.

# nekadj_include_order(TARGET ROOT PREFIX FOLDER...) declares the subfolders of ROOT from the lowest
# to the highest, with "." for the files in ROOT itself. A file may include headers of its own folder
# and of earlier ones, and main.c may include any. PREFIX is what an include has before the folder,
# such as "io/". Otherwise TARGET fails to build.
function(nekadj_include_order target root prefix)
  file(GLOB_RECURSE files CONFIGURE_DEPENDS ${root}/*.[ch])
  set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/CheckIncludeOrder.cmake)
  set(stamp ${CMAKE_CURRENT_BINARY_DIR}/${target}.include-order)
  list(JOIN ARGN " " order)
  add_custom_command(OUTPUT ${stamp}
                     COMMAND ${CMAKE_COMMAND} -DROOT=${root} -DPREFIX=${prefix} -DORDER=${order}
                             -P ${script}
                     COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
                     DEPENDS ${files} ${script} ${CMAKE_CURRENT_LIST_FILE}
                     COMMENT "Checking the order of includes in ${target}" VERBATIM)
  target_sources(${target} PRIVATE ${stamp})
endfunction()
