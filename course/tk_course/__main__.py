"""`python -m tk_course` is `tk`, for where the scripts' folder is not on the PATH."""

from .cli import main

raise SystemExit(main())
