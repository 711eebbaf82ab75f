// An address of the test driver's memory has a bit set that no mapping has, so any access by the host faults.
#define HIDDEN (1ULL << 52)

static inline int is_hidden(unsigned long long p) { return p >> 48 == HIDDEN >> 48; }

static inline char *reveal(unsigned long long p) { return (char *)(is_hidden(p) ? p ^ HIDDEN : p); }
