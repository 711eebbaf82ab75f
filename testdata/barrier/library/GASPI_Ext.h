// A site build includes this header. The test library declares everything in GASPI.h.
