"""The propositional baselines of the thesis: Naive Bayes and k-nearest neighbours."""
