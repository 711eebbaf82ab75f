// The reductions that every binding offers. Op in reduce.go is the same, for Go.
#ifndef GOBENCH_REDUCE_H
#define GOBENCH_REDUCE_H

enum { GB_SUM, GB_MIN, GB_MAX };

#endif
