package families

import _ "gobench/internal/spatter"
