repo:
  namespace: nekadj
  api: v2.0
