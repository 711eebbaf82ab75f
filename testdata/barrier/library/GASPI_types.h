// A site build takes the presence of this header for a gaspi_config_t of GPI-2 1.4 or later.
