package families

import _ "gobench/internal/cluster"
