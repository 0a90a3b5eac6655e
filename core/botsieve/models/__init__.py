"""Models that score clicks and users, with their evaluation and explanations."""

import os

# XGBoost's threads spin while they wait. Beside another busy process, such as the console, that
# makes training several times slower. OpenMP reads this once, when XGBoost is imported.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
