// The part of GASPI.h that the binding uses, with each function as a pointer to be resolved at run
// time. It is the same in every release from 1.1.1 to 1.6.0.

typedef unsigned short gaspi_rank_t;
typedef int gaspi_operation_t;

enum { GASPI_SUCCESS = 0, GASPI_TIMEOUT = 1, GASPI_GROUP_ALL = 0 };
enum { GASPI_OP_MIN = 0, GASPI_OP_MAX = 1, GASPI_OP_SUM = 2 };
enum { GASPI_TYPE_DOUBLE = 3, GASPI_TYPE_ULONG = 5 };
#define GASPI_BLOCK (~0UL)
#define GASPI_TEST 0UL

// gaspi_config_set is cast to its type where it is called, since that depends on the release.
#define FUNCTIONS(F) \
	F(int, gaspi_version, (float *)) \
	F(char *, gaspi_error_str, (int)) \
	F(int, gaspi_config_get, (void *)) \
	F(void, gaspi_config_set, (void)) \
	F(int, gaspi_proc_init, (unsigned long)) \
	F(int, gaspi_proc_term, (unsigned long)) \
	F(int, gaspi_proc_rank, (gaspi_rank_t *)) \
	F(int, gaspi_proc_num, (gaspi_rank_t *)) \
	F(int, gaspi_proc_kill, (gaspi_rank_t, unsigned long)) \
	F(int, gaspi_barrier, (unsigned char, unsigned long)) \
	F(int, gaspi_allreduce_elem_max, (unsigned *)) \
	F(int, gaspi_allreduce, (void *, void *, unsigned, gaspi_operation_t, int, unsigned char, unsigned long))

#define DECLARE(result, name, params) static result(*name) params;
FUNCTIONS(DECLARE)
#undef DECLARE
