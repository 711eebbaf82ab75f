// The header of the test library. LAYOUT picks gaspi_config_t: 11, 14 or 16 for those of GPI-2 1.1, 1.4
// and 1.6, or 20 for one that no release has. Fields that gobench does not touch are only padded out.
#include <stddef.h>
#include <stdint.h>

#ifndef LAYOUT
#define LAYOUT 20
#endif

typedef unsigned short gaspi_rank_t;
typedef enum { GASPI_OP_MIN, GASPI_OP_MAX, GASPI_OP_SUM } gaspi_operation_t;
enum { GASPI_SUCCESS, GASPI_TIMEOUT, GASPI_GROUP_ALL = 0, GASPI_TYPE_DOUBLE = 3, GASPI_TYPE_ULONG = 5 };
#define GASPI_BLOCK (~0UL)
#define GASPI_TEST 0UL

#if LAYOUT == 11
typedef struct {
	int logger, sn_port, net_info, netdev_id, mtu, port_check, user_net, network, queue_depth, queue_num;
	uint64_t others[5], last;
} gaspi_config_t;
#define IB(config) (config)
_Static_assert(sizeof(gaspi_config_t) == 88, "");
#else
typedef struct {
	int logger, sn_port, net_info, user_net, sn_persistent;
	uint64_t sn_timeout;
#if LAYOUT == 20
	uint64_t newcomer;
#endif
	struct {
		int network_type;
		struct {
			struct { int netdev_id, mtu, port_check; } ib;
			int tcp_port;
#if LAYOUT >= 16
			int ofi[3];
#endif
		} params;
	} dev_config;
	int network, queue_size_max, queue_num;
	uint64_t others[7], last;
} gaspi_config_t;
#define IB(config) (config).dev_config.params.ib
_Static_assert(sizeof(gaspi_config_t) == (LAYOUT == 14 ? 128 : LAYOUT == 16 ? 144 : 152), "");
#endif

int gaspi_version(float *version);
char *gaspi_error_str(int code);
int gaspi_config_get(gaspi_config_t *config);
int gaspi_config_set(gaspi_config_t config);
int gaspi_proc_init(unsigned long timeout);
int gaspi_proc_term(unsigned long timeout);
int gaspi_proc_rank(gaspi_rank_t *rank);
int gaspi_proc_num(gaspi_rank_t *size);
int gaspi_proc_kill(gaspi_rank_t rank, unsigned long timeout);
int gaspi_barrier(unsigned char group, unsigned long timeout);
int gaspi_allreduce_elem_max(unsigned *elements);
int gaspi_allreduce(void *mine, void *all, unsigned n, gaspi_operation_t op, int type, unsigned char group, unsigned long timeout);
