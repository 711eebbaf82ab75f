package families

import _ "gobench/internal/barrier" // barrier, barrier_nb and gaspi_config
