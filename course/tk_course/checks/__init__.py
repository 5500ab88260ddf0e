"""The checks of the exercises, one module a lesson. They hold answers: solve first, read afterwards."""
