// Fills in the table of functions: from the loaded library, or from the one that a site links in.
#include <dlfcn.h>

#include "binding.h"

struct gb_shmem_library gb_shmem;

static int maker;

#define PASS(name, result, params)
#ifdef GB_SITE_SHMEM
#define BIND(name, result, params) sh.name = shmem_##name;
#else
#define BIND(name, result, params) \
	if (!(sh.name = (result(*) params)dlsym(RTLD_DEFAULT, "shmem_" #name))) \
		return "shmem_" #name;
#endif

const char *gb_shmem_bind(int whose) {
	maker = whose;
#define FUNCTION BIND
#define UNTIL_14 PASS
#define SINCE_15 PASS
#include "functions.h"
#undef FUNCTION
#undef UNTIL_14
#undef SINCE_15
	return NULL;
}

#define FUNCTION PASS
#define QUOTE(word) #word
#define NAME_OF(macro) QUOTE(macro)

static const char *bind_teams(void) {
#if defined GB_SITE_SHMEM && !GB_SITE_TEAMS
	return "the 1.5 declarations in the shmem.h that gobench was built with";
#else
#define UNTIL_14 PASS
#define SINCE_15 BIND
#include "functions.h"
#undef UNTIL_14
#undef SINCE_15
#ifdef GB_SITE_SHMEM
	sh.world = SHMEM_TEAM_WORLD;
	sh.signal_add = SHMEM_SIGNAL_ADD;
#else
	sh.signal_add = maker == GB_OPENMPI ? GB_OPENMPI_SIGNAL_ADD : GB_SANDIA_SIGNAL_ADD;
	const char *name = maker == GB_OPENMPI ? NAME_OF(GB_OPENMPI_TEAM_WORLD) : NAME_OF(GB_SANDIA_TEAM_WORLD);
	gb_team *world = dlsym(RTLD_DEFAULT, name);
	if (!world)
		return name;
	sh.world = *world;
#endif
	return NULL;
#endif
}

static const char *bind_sets(void) {
#if GB_SITE_TEAMS // such a header may have dropped the active sets
	return "the teams that its shmem.h promises";
#else
#define UNTIL_14 BIND
#define SINCE_15 PASS
#include "functions.h"
	return NULL;
#endif
}

const char *gb_shmem_bind_version(long *sync_value) {
#ifdef GB_SITE_SHMEM
	*sync_value = SHMEM_SYNC_VALUE;
#else
	*sync_value = maker == GB_OPENMPI ? GB_OPENMPI_SYNC_VALUE : GB_SANDIA_SYNC_VALUE;
#endif
	return sh.teams ? bind_teams() : bind_sets();
}

const char *gb_shmem_release(void) { return dlsym(RTLD_DEFAULT, "oshmem_version_string"); }
