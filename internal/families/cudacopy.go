package families

import _ "gobench/internal/cudacopy"
