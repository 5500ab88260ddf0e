"""What `pytest --nbval` needs to judge the notebooks."""

import os

# Kernels inherit this. On a slow machine a progress bar would appear, and count as a changed output.
os.environ["TQDM_DISABLE"] = "1"
