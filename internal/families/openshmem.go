package families

import _ "gobench/internal/openshmem"
