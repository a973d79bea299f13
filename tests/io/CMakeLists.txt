include(output.cmake OPTIONAL)
