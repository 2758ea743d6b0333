"""How good predictions are: functions on arrays.

A `Scored` holds what a fixed rule said of a cohort: `Predictions` for two classes, and a class in
`outcomes` for each other outcome. `summary.measures` turns it into a table of estimates with 95%
intervals. `held_out.HeldOut` does the same for cross-validation.
"""
