"""scikit-learn classifiers that join terms, solver and rule."""
