"""The compiled core that every kernel runs on. Read graph, layout, rules and sweep, in that order."""
