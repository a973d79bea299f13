nekadj_test(error RANKS 3)
nekadj_test(hash)
nekadj_test(parallel RANKS 1 3)
nekadj_test(pool)
