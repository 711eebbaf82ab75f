package families

import _ "gobench/internal/gather" // gather, gather_md and gather_trace
