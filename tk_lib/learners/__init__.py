"""The estimators that learn from a kernel's values.

`TreeClassifier` (classifier.py) checks its data (examples.py) and hands it to training.py. That chooses the
settings (search.py, folds.py), solves (svm.py) on matrices or tiles (tiles.py), and fits the probabilities
(calibration.py). perceptron.py and nystroem.py stand alone.
"""
