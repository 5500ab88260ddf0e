"""The machinery of exercises: their cells, the student version, and the feedback of checks."""
