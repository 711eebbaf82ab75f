package families

import _ "gobench/internal/mpisweep"
