//go:build site_mpi

// Any implementation, through its own header and compiler wrapper.
#include <mpi.h>
#define GB_ABI gb_mpi_site
#define GB_SITE
#include "binding.h"
