"""The compiled core that every tree kernel runs on. Read graph, roles, rules and sweep, in that order."""
