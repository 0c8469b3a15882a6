language: c
sanitizers:
  - address
  - undefined
  - memory
