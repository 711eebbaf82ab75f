package families

import _ "gobench/internal/node"
