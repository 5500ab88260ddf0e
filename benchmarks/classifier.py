"""The accuracy of TreeClassifier with no arguments on the real data sets. Needs the downloaded data.

python benchmarks/classifier.py
"""

import numpy as np
from sklearn.model_selection import StratifiedKFold, cross_val_score

import tk_data
from tk_lib import TreeClassifier

for dataset in (tk_data.questions, tk_data.inex2005):
    model = TreeClassifier().fit(*dataset("train"))
    print(f"{dataset.__name__}: {model.score(*dataset('test')):.1%} with {model.best_params_}")

splits = [StratifiedKFold(5, shuffle=True, random_state=seed) for seed in range(10)]
scores = [cross_val_score(TreeClassifier(), *tk_data.libreoffice(), cv=cv).mean() for cv in splits]
print(f"libreoffice: {np.mean(scores):.1%} ({min(scores):.1%} to {max(scores):.1%})")
