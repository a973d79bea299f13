# Runs CHECK, the build's check of includes, on a small layer that it writes in WORK.
cmake_minimum_required(VERSION 3.25)

# Gives a sound layer one more file with one include. FAULT is the complaint, or "" for none.
function(expect file include fault)
  file(REMOVE_RECURSE ${WORK})
  foreach(header top.h low/low.h low/inner/inner.h high/high.h)
    file(WRITE ${WORK}/${header} "#include <stdio.h>\n")
  endforeach()
  file(WRITE ${WORK}/${file} "#include \"${include}\" // a remark\n")
  execute_process(COMMAND ${CMAKE_COMMAND} -DROOT=${WORK} -DPREFIX=layer/
                          "-DORDER=. low low/inner high" -P ${CHECK}
                  RESULT_VARIABLE failed ERROR_VARIABLE said)
  if((fault AND NOT (failed AND said MATCHES "/${file}: ${fault}")) OR (failed AND NOT fault))
    message(SEND_ERROR "${file} with ${include}: expected '${fault}', but got '${said}'")
  endif()
endfunction()

expect(high/a.c layer/low/inner/inner.h "")
expect(low/a.c layer/low/low.h "")
expect(low/a.c layer/top.h "")
expect(low/a.c other/high/high.h "")
expect(main.c layer/high/high.h "")
expect(low/a.c layer/high/high.h "includes \"layer/high/high.h\"")
expect(low/a.h layer/low/inner/inner.h "includes \"layer/low/inner/inner.h\"")
expect(low/a.c ../high/high.h "includes \"../high/high.h\"")
expect(a.c layer/low/low.h "includes \"layer/low/low.h\"")
expect(new/a.c layer/top.h "its folder is not in the order")
